#pragma once
#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The time of a sample that sums others and so has none. No window holds it.
inline constexpr std::uint64_t kUntimed = UINT64_MAX;

/// The last nanosecond of a sample. If its event `has_spans`, it lasts for its period.
inline std::uint64_t last_moment(std::uint64_t time, const Weight& weight, bool has_spans) {
  if (!has_spans || weight.period <= 0) return time;
  return time + std::min(static_cast<std::uint64_t>(weight.period) - 1, kUntimed - 1 - time);
}

/// A set of moments. Reading and the time log both cut samples with it, so they agree.
class TimeWindows {
 public:
  using Window = std::pair<std::uint64_t, std::uint64_t>;  ///< Both ends are inclusive.

  TimeWindows() = default;
  explicit TimeWindows(std::vector<Window> windows);

  bool has_gaps() const { return windows_.size() > 1; }
  /// There must be a window.
  std::uint64_t first() const { return windows_.front().first; }

  bool overlaps(std::uint64_t first, std::uint64_t last) const {
    const auto window = first_to_reach(first);
    return window != windows_.end() && window->first <= last;
  }

  /// Calls `visit(time, weight)` for each part of a sample that lies in a window. The count of a span goes
  /// with its start, so that windows that tile a run sum to the whole.
  template <typename Visit>
  void for_each_part(std::uint64_t time, const Weight& weight, bool has_spans, const Visit& visit) const {
    const std::uint64_t last = last_moment(time, weight, has_spans);
    for (auto window = first_to_reach(time); window != windows_.end() && window->first <= last; ++window) {
      const std::uint64_t start = std::max(time, window->first), end = std::min(last, window->second);
      const bool is_whole = start == time && end == last;
      visit(start,
            is_whole ? weight
                     : Weight{start == time ? weight.count : 0, static_cast<std::int64_t>(end - start + 1)});
    }
  }

 private:
  std::vector<Window>::const_iterator first_to_reach(std::uint64_t time) const {
    return std::partition_point(windows_.begin(), windows_.end(),
                                [&](const Window& each) { return each.second < time; });
  }

  std::vector<Window> windows_;  // Ascending, with gaps between them.
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/time_windows.ipp"
#endif
