#pragma once
#include <span>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Student's two-sample test, with a pooled variance.
struct TTest {
  double base_mean = 0;
  double new_mean = 0;
  double p_greater = 1;  ///< One-sided: the chance of so large a gain if the true means are equal.
  double margin = 0;     ///< Half the 95% confidence interval of the difference.

  double difference() const { return new_mean - base_mean; }
};

/// With fewer than three values in all, only the means are computed.
TTest t_test(std::span<const double> base, std::span<const double> changed);

}  // namespace PERFHIST_NAMESPACE::report
