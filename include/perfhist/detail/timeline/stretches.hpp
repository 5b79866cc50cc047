// Finding the stretches of time in which an amount comes faster than some rate, and ranking them.
#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct Stretch {
  double length() const { return static_cast<double>(end - start); }
  double overlap(const Stretch& other) const {
    const std::uint64_t from = std::max(start, other.start), until = std::min(end, other.end);
    return from < until ? static_cast<double>(until - from) : 0;
  }
  /// Whether they are much the same time.
  bool coincides_with(const Stretch& other) const {
    return overlap(other) > 0 && 2 * overlap(other) >= std::max(length(), other.length());
  }

  double score = 0;  ///< Its amount, less what the rate allows for its length.
  std::uint64_t start = 0, end = 0;
  std::uint32_t lane = 0;
  double usual_rate = 0;  ///< The amount for each nanosecond of the whole run.
};

/// Kadane's scan for the best sum, in continuous time. Each time the sum has lost half of its best, the
/// stretch that reached that best goes to `emit`, and the scan starts again. So one peak hides no other.
class Climb {
 public:
  /// A loss of up to `noise` ends no stretch, unless it is all of the sum.
  explicit Climb(double rate = 0, double noise = 0) : rate_(rate), noise_(noise) {}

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
    if (best_ > 0) emit(Stretch{std::exchange(best_, 0), start_, best_end_});
  }

 private:
  /// A signed number converts in one instruction.
  static double length_of(std::uint64_t time) {
    return static_cast<double>(static_cast<std::int64_t>(time & INT64_MAX));
  }

  double rate_, noise_, sum_ = 0, best_ = 0;
  std::uint64_t now_ = 0, start_ = 0, best_end_ = 0;
};

/// The few best stretches of one series, best first. Of those that coincide, in several lanes, one stays.
class BestStretches {
 public:
  bool would_take(const Stretch& stretch) const { return stretch.score > least_; }
  void add(const Stretch& stretch) {
    if (would_take(stretch)) insert(stretch);
  }

  /// Those whose score is within this factor of the best.
  std::span<const Stretch> within(double factor) const {
    return {best_.begin(), std::find_if(best_.begin(), best_.end(), [&](const Stretch& each) {
              return each.score * factor < best_[0].score;
            })};
  }

  /// Those that dwarf all the others, which may be none.
  std::span<const Stretch> outstanding() const {
    constexpr double kDwarfs = 3;
    for (std::size_t count = 1; count <= best_.size() && count < kSize; ++count) {
      if (count == best_.size() || best_[count - 1].score >= kDwarfs * best_[count].score)
        return std::span(best_).first(count);
    }
    return {};
  }

 private:
  static constexpr std::size_t kSize = 16;

  [[gnu::noinline]] void insert(const Stretch& stretch) {
    const auto twin = std::find_if(best_.begin(), best_.end(),
                                   [&](const Stretch& each) { return each.coincides_with(stretch); });
    if (twin != best_.end() && twin->score >= stretch.score) return;
    if (twin != best_.end()) best_.erase(twin);
    if (best_.size() == kSize) best_.pop_back();
    best_.insert(std::find_if(best_.begin(), best_.end(),
                              [&](const Stretch& each) { return each.score < stretch.score; }),
                 stretch);
    least_ = best_.size() == kSize ? best_.back().score : 0;
  }

  double least_ = 0;
  std::vector<Stretch> best_;
};

inline std::vector<Stretch> in_time_order(std::span<const Stretch> stretches) {
  std::vector<Stretch> sorted(stretches.begin(), stretches.end());
  std::sort(sorted.begin(), sorted.end(),
            [](const Stretch& a, const Stretch& b) { return a.start < b.start; });
  return sorted;
}

/// Whether there are at least three, at even steps, that go on through most of `duration`.
inline bool are_periodic(std::span<const Stretch> stretches, double duration) {
  if (stretches.size() < 3) return false;
  const std::vector<Stretch> sorted = in_time_order(stretches);
  const double step = static_cast<double>(sorted.back().start - sorted.front().start) /
                      static_cast<double>(sorted.size() - 1);
  return step * static_cast<double>(sorted.size()) >= 0.7 * duration &&
         std::adjacent_find(sorted.begin(), sorted.end(), [&](const Stretch& a, const Stretch& b) {
           return std::abs(static_cast<double>(b.start - a.start) - step) > step / 5;
         }) == sorted.end();
}

/// How unlikely `amount` is where `expected` is usual: the log-likelihood ratio of Poisson counts.
inline double surprise(double amount, double expected) {
  if (expected <= 0) return 0;
  return (amount > 0 ? amount * std::log(amount / expected) : 0) - (amount - expected);
}

}  // namespace PERFHIST_NAMESPACE::detail
