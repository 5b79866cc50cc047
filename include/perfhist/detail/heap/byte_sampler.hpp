#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdint>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Poisson sampling by bytes, as in tcmalloc. Any thread may use it, with no lock.
class ByteSampler {
 public:
  ByteSampler(std::uint64_t interval, std::uint64_t seed)
      : interval_(interval),
        state_(seed != 0 ? mixed(seed)
                         : absl::HashOf(this, std::chrono::steady_clock::now().time_since_epoch().count())) {}

  bool takes_all() const { return interval_ == 1; }
  std::uint64_t interval() const { return interval_; }

  /// For an allocation that is no smaller than the countdown.
  [[gnu::noinline]] bool decide(std::uint64_t& countdown, std::uint64_t size) noexcept {
    if (takes_all()) return true;
    if (countdown == 0) countdown = distance();
    const bool is_sampled = size >= countdown;
    countdown = is_sampled ? distance() : countdown - size;
    return is_sampled;
  }

  /// How many objects and bytes a sampled allocation stands for. `bytes` is 0 unless its host has weighed it.
  Weight weight_of(std::uint64_t size, std::uint64_t bytes) noexcept {
    const auto real_size = static_cast<double>(size);
    if (size == 0 || bytes == size || (bytes == 0 && takes_all()))
      return {1, static_cast<std::int64_t>(std::max(size, bytes))};
    if (bytes != 0)
      return {rounded(static_cast<double>(bytes) / real_size), static_cast<std::int64_t>(bytes)};
    const double chance = -std::expm1(-real_size / static_cast<double>(interval_));
    return {rounded(1 / chance), rounded(real_size / chance)};
  }

 private:
  /// SplitMix64.
  static std::uint64_t mixed(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  /// From 0 to below 1.
  double uniform() {
    return static_cast<double>(mixed(state_.fetch_add(0x9e3779b97f4a7c15, std::memory_order_relaxed)) >> 11) *
           0x1p-53;
  }

  std::uint64_t distance() {
    return 1 + static_cast<std::uint64_t>(-std::log1p(-uniform()) * static_cast<double>(interval_));
  }

  /// Up or down at random, so that the mean stays the same.
  std::int64_t rounded(double value) {
    const double whole = std::floor(value);
    return static_cast<std::int64_t>(whole) + (uniform() < value - whole ? 1 : 0);
  }

  std::uint64_t interval_;
  std::atomic<std::uint64_t> state_;
};

}  // namespace PERFHIST_NAMESPACE::detail
