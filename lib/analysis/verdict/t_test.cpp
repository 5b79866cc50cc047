#include "analysis/verdict/t_test.hpp"

#include <cmath>
#include <numbers>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// The chance that Student's t is above `t`. For whole degrees of freedom it is a finite series in the angle.
double upper_tail(double t, std::size_t freedom) {
  const double angle = std::atan(t / std::sqrt(static_cast<double>(freedom)));
  const double cosine = std::cos(angle);
  const bool is_odd = freedom % 2 == 1;
  double sum = 0, term = is_odd ? cosine : 1;
  for (std::size_t power = freedom % 2; power + 2 <= freedom; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  const double within =
      is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
  return std::max(0.0, (1 - within) / 2);
}

double critical_value(double tail, std::size_t freedom) {
  double low = 0, high = 1000;
  while (high - low > 1e-9) {
    const double middle = (low + high) / 2;
    (upper_tail(middle, freedom) > tail ? low : high) = middle;
  }
  return low;
}

double squares_about(std::span<const double> values, double mean) {
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

}  // namespace

double TTest::p_greater() const {
  return freedom == 0 || difference() == 0 ? 0.5 : upper_tail(difference() / error(), freedom);
}

double TTest::margin() const { return freedom == 0 ? 0 : critical_value(0.025, freedom) * error(); }

TTest t_test(const Series& series) {
  const auto& [base, changed] = series;
  TTest test{mean_of(base), mean_of(changed)};
  test.nr_runs = 2 / (1 / static_cast<double>(base.size()) + 1 / static_cast<double>(changed.size()));
  test.freedom = base.size() + changed.size() - 2;
  if (test.freedom == 0) return test;
  test.variance = (squares_about(base, test.base_mean) + squares_about(changed, test.new_mean)) /
                  static_cast<double>(test.freedom);
  return test;
}

}  // namespace PERFHIST_NAMESPACE::analysis
