#pragma once
// The sums behind `BranchStats`.
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "perfhist/branch_stats.hpp"
#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// What a history's row sums for each of its branches.
enum BranchSum : std::size_t {
  kVisits,
  kRuns,  ///< Like visits, but all trips of a loop that the branch closes count as one.
  kCycles,
  kMispredicts,
  kAborts,
  kLoopTrips,
  kLoopCycles,
  kNrBranchSums
};
using BranchSums = std::array<double, kNrBranchSums>;

/// `kinds_of` packs a branch's `BranchStats::flags` below this bit, and its `types` from this bit up.
inline constexpr unsigned kTypeShift = 16;

inline std::uint32_t kinds_of(const Branch& branch) {
  constexpr std::uint8_t kConditional = 1;
  if (branch.type == 0) return 0;
  std::uint32_t kinds = 1U << (branch.type % 16 + kTypeShift);
  if (branch.type == kConditional)
    kinds |= branch.to > branch.from ? BranchStats::kForward : BranchStats::kBackward;
  if ((branch.from ^ branch.to) >> 21 != 0) return kinds | BranchStats::kCross2M;
  return (branch.from ^ branch.to) >> 12 != 0 ? kinds | BranchStats::kCross4K : kinds;
}

/// The sums at one frame of a chain, or of many chains.
class FrameSums {
 public:
  FrameSums() = default;

  /// `role` is `kSource` or `kTarget`.
  FrameSums(std::uint32_t role, std::span<const double> sums, std::uint32_t kinds)
      : kinds_(role == BranchStats::kTarget ? role | kinds : role) {
    if (role == BranchStats::kTarget) {
      arrivals_ = sums[kVisits];
      sums_[kMispredicts] = sums[kMispredicts];
      sums_[kAborts] = sums[kAborts];
    } else {
      for (const BranchSum sum : {kVisits, kRuns, kCycles, kLoopTrips, kLoopCycles}) sums_[sum] = sums[sum];
    }
  }

  FrameSums& operator+=(const FrameSums& other) {
    for (std::size_t sum = 0; sum < kNrBranchSums; ++sum) sums_[sum] += other.sums_[sum];
    arrivals_ += other.arrivals_;
    kinds_ |= other.kinds_;
    return *this;
  }

  BranchStats means() const {
    // Rounded to six decimals: after a decay a mean of 3 may be 2.9999999, which would be printed as 2.
    const auto mean = [](double sum, double count) {
      return count != 0 ? std::round(sum / count * 1e6) / 1e6 : 0;
    };
    return {.cycles = mean(sums_[kCycles], sums_[kVisits]),
            .iterations = sums_[kLoopTrips] != 0 ? mean(sums_[kVisits], sums_[kRuns]) : 0,
            .iteration_cycles = mean(sums_[kLoopCycles], sums_[kLoopTrips]),
            .predicted = mean(arrivals_ - sums_[kMispredicts], arrivals_),
            .aborted = mean(sums_[kAborts], arrivals_),
            .types = kinds_ >> kTypeShift,
            .flags = kinds_ & ((1U << kTypeShift) - 1)};
  }

 private:
  BranchSums sums_{};
  double arrivals_ = 0;
  std::uint32_t kinds_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
