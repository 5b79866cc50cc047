#pragma once
#include "analysis/base/pairing.hpp"
#include "analysis/verdict/run_table.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Warns of what would make a verdict miss a regression: a run that is unlike its side's others, or a large
/// object that the other side lacks.
void tell_doubts(const RunTable& table, const Warn& warn);

}  // namespace PERFHIST_NAMESPACE::analysis
