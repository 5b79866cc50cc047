#pragma once
#include <cmath>

#include "analysis/verdict/run_table.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Student's two-sample t-test, with a pooled variance.
struct TTest {
  double base_mean = 0;
  double new_mean = 0;
  double variance = 0;      ///< Of one run.
  std::size_t degrees = 0;  ///< Of freedom. With none, only the means are known.
  double nr_runs = 1;       ///< The harmonic mean of the two sides' numbers.

  double difference() const { return new_mean - base_mean; }
  double mean() const { return (base_mean + new_mean) / 2; }
  double standard_error() const { return std::sqrt(2 * variance / nr_runs); }
  /// The one-sided p-value: the chance of so large a gain if the true means are equal.
  double p_greater() const;
  /// Half the 95% confidence interval of the difference.
  double margin() const;
};

TTest t_test(const Series& series);

}  // namespace PERFHIST_NAMESPACE::analysis
