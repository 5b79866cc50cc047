#pragma once
#include "perfhist/timeline.hpp"
#include "write/base/output.hpp"

namespace PERFHIST_NAMESPACE::write {

/// For a timeline that `is_of_levels`, below its first line.
void print_levels(Output& out, const Timeline& timeline, const Evsel& event);

}  // namespace PERFHIST_NAMESPACE::write
