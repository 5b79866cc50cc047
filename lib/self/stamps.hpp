#pragma once
#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::self {

/// From now on, each ring notes the plugins that a sample of this process is in.
void stamp_pushed_samples();

}  // namespace PERFHIST_NAMESPACE::self
