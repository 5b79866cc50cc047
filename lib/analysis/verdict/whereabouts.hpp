// Where a gain lies.
#pragma once
#include "analysis/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// For a verdict whose total has regressed, and whose findings are known.
Whereabouts find_whereabouts(const RunTable& table, const Verdict& verdict);

/// Gives the finding of `function` the call path whose mean period grew most.
void find_path(const RunTable& table, std::size_t function, double pace, Finding& finding);

}  // namespace PERFHIST_NAMESPACE::analysis
