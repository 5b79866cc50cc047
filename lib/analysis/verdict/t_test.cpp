#include "analysis/verdict/t_test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

constexpr double kTailOf95Percent = 0.025;

/// The chance that Student's t is above `t`. For whole degrees of freedom it is a finite series in the angle.
double upper_tail(double t, std::size_t degrees) {
  const double angle = std::atan(t / std::sqrt(static_cast<double>(degrees)));
  const double cosine = std::cos(angle);
  const bool is_odd = degrees % 2 == 1;
  double sum = 0, term = is_odd ? cosine : 1;
  for (std::size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
    sum += term;
    term *= cosine * cosine * static_cast<double>(power + 1) / static_cast<double>(power + 2);
  }
  const double within =
      is_odd ? (angle + std::sin(angle) * sum) * 2 / std::numbers::pi : std::sin(angle) * sum;
  return std::max(0.0, (1 - within) / 2);
}

/// Inverts `upper_tail` by bisection.
double critical_value(double tail, std::size_t degrees) {
  constexpr double kAboveAny = 1000;   // The largest, with one degree of freedom, is 12.7.
  constexpr double kTolerance = 1e-9;  // Far below what is printed.
  double low = 0, high = kAboveAny;
  while (high - low > kTolerance) {
    const double middle = (low + high) / 2;
    (upper_tail(middle, degrees) > tail ? low : high) = middle;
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
  return degrees == 0 || difference() == 0 ? 0.5 : upper_tail(difference() / standard_error(), degrees);
}

double TTest::margin() const {
  return degrees == 0 ? 0 : critical_value(kTailOf95Percent, degrees) * standard_error();
}

TTest t_test(const Series& series) {
  const auto& [base, changed] = series;
  TTest test{mean_of(base), mean_of(changed)};
  test.nr_runs = 2 / (1 / static_cast<double>(base.size()) + 1 / static_cast<double>(changed.size()));
  test.degrees = base.size() + changed.size() - 2;
  if (test.degrees == 0) return test;
  test.variance = (squares_about(base, test.base_mean) + squares_about(changed, test.new_mean)) /
                  static_cast<double>(test.degrees);
  return test;
}

}  // namespace PERFHIST_NAMESPACE::analysis
