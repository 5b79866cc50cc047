// Attributes a gain to an object, a caller or a call path.
#pragma once
#include "analysis/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// For a verdict whose total has regressed, and whose findings are known.
Attribution attribute_total(const RunTable& table, const TrimmedRuns& runs, const Verdict& verdict);

/// Gives the finding of `function` the call path whose mean period grew most.
void find_path(const RunTable& table, std::size_t function, Finding& finding);

}  // namespace PERFHIST_NAMESPACE::analysis
