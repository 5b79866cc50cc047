#pragma once
#include <cmath>
#include <cstddef>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// A confidence interval of a difference.
struct Interval {
  double low = 0, high = 0;
};

/// A t-test of two means. A machine's noise is in proportion to the work, so it goes by their ratio, on a log
/// scale. It goes by their difference if the ratio is vague, as when one side has next to nothing.
struct TTest {
  double base_mean = 0;
  double new_mean = 0;
  double error = 0;             ///< The standard error of the difference.
  double log_error = INFINITY;  ///< That of the ratio's logarithm.
  std::size_t degrees = 0;      ///< Of freedom. With none, only the means are known.

  double difference() const { return new_mean - base_mean; }
  double mean() const { return (base_mean + new_mean) / 2; }
  /// The one-sided p-value: the chance of so large a gain if the true means are equal.
  double p_greater() const;
  /// The true difference is beyond each end with the chance `tail`.
  Interval interval(double tail) const;
};

}  // namespace PERFHIST_NAMESPACE::analysis
