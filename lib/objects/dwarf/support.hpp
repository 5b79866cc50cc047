#pragma once
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

/// Fails in a minimal build, where `read_debug_info` and `read_call_frames` return null.
Status check_support();

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
