// The part of a verdict that is about functions.
#pragma once
#include "analysis/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// The chances of error that some tests share, as fractions.
struct Levels {
  double part_of_alpha = 0;  ///< A p-value is divided by it.
  double tail = 0;           ///< Of an interval.
  bool is_decisive = false;  ///< If not, nothing is significant.
};

/// Gives the verdict, which has its total, its findings and moves. Returns the intervals of all that was
/// tested, where a move stands for its functions. Throws if a binary has symbols on one side only.
std::vector<Interval> judge_functions(const RunTable& table, const TrimmedRuns& runs, const Levels& levels,
                                      Verdict& verdict);

}  // namespace PERFHIST_NAMESPACE::analysis
