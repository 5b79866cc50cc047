#pragma once
#include "analysis/base/pairing.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Tells how to leave out threads that only wait, if they are most of the wall time and no filter is set.
void warn_of_idle_threads(const ShownProfile& profile, const ViewOptions& view, const Warn& warn);

}  // namespace PERFHIST_NAMESPACE::write
