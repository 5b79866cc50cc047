#pragma once
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

/// Fails in a minimal build, where `read_debug_info` returns null.
Status check_support();

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
