#include "analysis/timeline/segments.hpp"

#include <cmath>

namespace PERFHIST_NAMESPACE::timeline {

std::span<const Segment> TopSegments::within(double factor) const {
  const auto is_weaker = [&](const Segment& each) { return each.score * factor < best_[0].score; };
  return {best_.begin(), std::ranges::find_if(best_, is_weaker)};
}

std::span<const Segment> TopSegments::outliers() const {
  // The highest scores of mere noise lie much closer together than this factor.
  constexpr double kMinGap = 3;
  for (std::size_t count = 1; count <= best_.size() && count < kCapacity; ++count) {
    if (count == best_.size() || best_[count - 1].score >= kMinGap * best_[count].score)
      return std::span(best_).first(count);
  }
  return {};
}

void TopSegments::insert(const Segment& segment) {
  const auto same =
      std::ranges::find_if(best_, [&](const Segment& each) { return each.coincides_with(segment); });
  if (same != best_.end() && same->score >= segment.score) return;
  if (same != best_.end()) best_.erase(same);
  if (best_.size() == kCapacity) best_.pop_back();
  best_.insert(std::ranges::find_if(best_, [&](const Segment& each) { return each.score < segment.score; }),
               segment);
  least_ = best_.size() == kCapacity ? best_.back().score : 0;
}

std::vector<Segment> in_time_order(std::span<const Segment> segments) {
  std::vector<Segment> sorted(segments.begin(), segments.end());
  std::ranges::sort(sorted, {}, &Segment::start);
  return sorted;
}

bool are_periodic(std::span<const Segment> segments, double duration) {
  constexpr std::size_t kMinRepeats = 3;  // It takes two steps to see that they are even.
  constexpr double kMinCoverage = 0.7;    // Of the run, which leaves room for starting up and shutting down.
  constexpr double kJitterDivisor = 5;    // A timer on a busy machine can be off by its step over this.
  if (segments.size() < kMinRepeats) return false;
  const std::vector<Segment> sorted = in_time_order(segments);
  const double step = static_cast<double>(sorted.back().start - sorted.front().start) /
                      static_cast<double>(sorted.size() - 1);
  const auto is_uneven = [&](const Segment& a, const Segment& b) {
    return std::abs(static_cast<double>(b.start - a.start) - step) > step / kJitterDivisor;
  };
  return step * static_cast<double>(sorted.size()) >= kMinCoverage * duration &&
         std::ranges::adjacent_find(sorted, is_uneven) == sorted.end();
}

}  // namespace PERFHIST_NAMESPACE::timeline
