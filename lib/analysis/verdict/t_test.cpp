#include "analysis/verdict/t_test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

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
  constexpr double kAboveAny = 1e6;
  constexpr double kTolerance = 1e-9;  // Far below what is printed.
  double low = 0, high = kAboveAny;
  while (high - low > kTolerance) {
    const double middle = (low + high) / 2;
    (upper_tail(middle, degrees) > tail ? low : high) = middle;
  }
  return low;
}

bool goes_by_ratio(const TTest& test) {
  constexpr double kVagueLogError = 0.2;
  return test.base_mean > 0 && test.new_mean > 0 && test.log_error < kVagueLogError;
}

}  // namespace

double TTest::p_greater() const {
  if (degrees == 0 || difference() == 0) return 0.5;
  return upper_tail(goes_by_ratio(*this) ? std::log(new_mean / base_mean) / log_error : difference() / error,
                    degrees);
}

Interval TTest::interval(double tail) const {
  const double t = degrees == 0 ? 0 : critical_value(tail, degrees);
  if (!goes_by_ratio(*this)) return {difference() - t * error, difference() + t * error};
  const double factor = std::exp(std::min(t * log_error, 100.0));
  return {new_mean / factor - base_mean, new_mean * factor - base_mean};
}

}  // namespace PERFHIST_NAMESPACE::analysis
