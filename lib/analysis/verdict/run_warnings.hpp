#pragma once
#include "analysis/verdict/run_table.hpp"
#include "perfhist/report_options.hpp"
#include "perfhist/warning.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Warns of what would make a verdict miss a regression: a run far below its side's others, or a large
/// object that the other side lacks.
void warn_of_odd_runs(const RunTable& table, Audience audience, const Warn& warn);

}  // namespace PERFHIST_NAMESPACE::analysis
