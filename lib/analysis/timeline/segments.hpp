// Finds the segments of time in which an amount comes faster than some rate, and ranks them.
#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// An interval of time in one series of samples.
struct Segment {
  double length() const { return static_cast<double>(end - start); }
  double overlap(const Segment& other) const {
    const std::uint64_t from = std::max(start, other.start), until = std::min(end, other.end);
    return from < until ? static_cast<double>(until - from) : 0;
  }
  /// Whether they share at least half of the longer one.
  bool coincides_with(const Segment& other) const {
    return overlap(other) > 0 && 2 * overlap(other) >= std::max(length(), other.length());
  }

  double score = 0;  ///< Its amount, less what the rate allows for its length.
  std::uint64_t start = 0, end = 0;
  std::uint32_t series = 0;
  double usual_rate = 0;  ///< The amount for each nanosecond of the whole run.
};

/// Kadane's scan for the maximum-sum subarray, in continuous time: a CUSUM of amounts, less `rate` for each
/// nanosecond. Whenever the sum has fallen to half of its peak, the segment that reached the peak goes to
/// `emit`, and the scan starts again. So one peak hides no other.
class MaxSumScan {
 public:
  /// A fall of up to `noise` ends no segment, unless it is all of the sum.
  explicit MaxSumScan(double rate = 0, double noise = 0) : rate_(rate), noise_(noise) {}

  /// Amounts must come in the order of their starts.
  template <typename Emit>
  [[gnu::always_inline]] void add(std::uint64_t start, std::uint64_t end, double amount, const Emit& emit) {
    if (start > now_) sum_ -= rate_ * length_of(start - std::exchange(now_, start));
    if (sum_ <= std::max(0.0, std::min(best_ / 2, best_ - noise_))) {
      finish(emit);
      sum_ = 0;
      start_ = start;
    }
    if (end > now_) sum_ -= rate_ * length_of(end - std::exchange(now_, end));
    sum_ += amount;
    if (sum_ > best_) {
      best_ = sum_;
      best_end_ = now_;
    }
  }

  template <typename Emit>
  [[gnu::always_inline]] void finish(const Emit& emit) {
    if (best_ > 0) emit(Segment{std::exchange(best_, 0), start_, best_end_});
  }

 private:
  /// A signed number converts in one instruction.
  static double length_of(std::uint64_t time) {
    return static_cast<double>(static_cast<std::int64_t>(time & INT64_MAX));
  }

  double rate_, noise_, sum_ = 0, best_ = 0;
  std::uint64_t now_ = 0, start_ = 0, best_end_ = 0;
};

/// The segments with the highest scores, best first. Of those that coincide, in several series, one stays.
class TopSegments {
 public:
  bool would_take(const Segment& segment) const { return segment.score > least_; }
  void add(const Segment& segment) {
    if (would_take(segment)) insert(segment);
  }

  /// Those whose score is within this factor of the best.
  std::span<const Segment> within(double factor) const;
  /// Those above the first large gap between scores, which may be none.
  std::span<const Segment> outliers() const;

 private:
  /// What happens this often is routine, and no spike.
  static constexpr std::size_t kCapacity = 16;

  [[gnu::noinline]] void insert(const Segment& segment);

  double least_ = 0;
  std::vector<Segment> best_;
};

std::vector<Segment> in_time_order(std::span<const Segment> segments);

/// Whether they come at even steps through most of `duration`.
bool are_periodic(std::span<const Segment> segments, double duration);

}  // namespace PERFHIST_NAMESPACE::timeline
