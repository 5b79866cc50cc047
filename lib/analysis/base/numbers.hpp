#pragma once
#include <cstdint>
#include <string>

#include "analysis/base/errors.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::analysis {

inline std::int64_t saturated_sum(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return !__builtin_add_overflow(a, b, &sum) ? sum : a < 0 ? INT64_MIN : INT64_MAX;
}

inline double percent_of(std::int64_t part, std::int64_t base) {
  return base == 0 ? 0 : 100.0 * static_cast<double>(part) / static_cast<double>(base);
}

/// Throws, naming the option, unless `percent` is from 0 to 100.
inline void check_percentage(double percent, const char* name) {
  const bool is_in_range = percent >= 0 && percent <= 100;  // False for a NaN.
  if (!is_in_range) throw UsageError(std::string(name) + " must be from 0 to 100");
}

/// Rounds a series of decayed figures so that every run of them keeps its sum, to within 1.
class Rounder {
 public:
  explicit Rounder(std::int64_t scale) : scale_(scale) {}

  std::int64_t next(std::int64_t value) {
    const std::int64_t before = unscaled(sum_, scale_);
    return scale_ == 1 ? value : unscaled(sum_ += value, scale_) - before;
  }

 private:
  std::int64_t scale_;
  std::int64_t sum_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::analysis
