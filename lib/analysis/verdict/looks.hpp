// A group-sequential test. It looks at the runs only now and then, and each look spends a part of the chances
// of error. The parts sum to 1, so those chances hold wherever it stops (Bonferroni's inequality).
#pragma once
#include <cstddef>

#include "perfhist/runs.hpp"

namespace PERFHIST_NAMESPACE::analysis {

struct Look {
  double part = 1;          ///< Of the chances of error.
  std::size_t nr_runs = 0;  ///< That each side must have.
};

/// The look at `nr_runs` a side, or else the next one. They are at 5, 8, 12, 18, 27 and so on. Where the runs
/// end between two, the last takes the place of all that would have come.
inline Look look_at(std::size_t nr_runs, Stopping stopping) {
  if (stopping == Stopping::fixed) return {1, nr_runs};
  constexpr double kEvenness = 4;  // The more, the less goes to the first looks.
  std::size_t at = 5;
  double number = kEvenness;
  for (; at < nr_runs; at += (at + 1) / 2) ++number;
  if (stopping == Stopping::last) return {kEvenness / number, nr_runs};
  return {kEvenness / (number * (number + 1)), at};
}

}  // namespace PERFHIST_NAMESPACE::analysis
