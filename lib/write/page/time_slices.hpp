#pragma once
#include <optional>

#include "perfhist/timeline.hpp"
#include "write/page/scope.hpp"

namespace PERFHIST_NAMESPACE::write {

/// How a page cuts an event's time, for the strip and for choosing a range. Slices are numbered from 1, and 0
/// has the samples whose time is not known.
class TimeSlices {
 public:
  /// Nothing unless the page shows one profile whose time log has what its figures are made of.
  static std::optional<TimeSlices> of(const PageEvent& event);

  /// Calls `visit(slice, count, period)` for the parts of a row, which sum to it.
  template <typename Visit>
  void cut(const Row& row, const Visit& visit) const {
    std::int64_t count_left = row.count, period_left = row.period;
    const auto give = [&](std::uint64_t offset, std::int64_t count, std::int64_t period) {
      count_left -= count * row.scale;
      period_left -= period * row.scale;
      visit(static_cast<std::uint32_t>(offset / length_ + 1), count * row.scale, period * row.scale);
    };
    for (const ph_timed_sample& sample : std::span(row.samples, row.nr_samples)) {
      std::uint64_t offset = sample.time - timeline_.info().start;
      std::int64_t count = sample.count, period = sample.period;
      while (has_spans_ && period > 0 && static_cast<std::uint64_t>(period) > length_ - offset % length_) {
        const std::uint64_t part = length_ - offset % length_;
        give(offset, std::exchange(count, 0), static_cast<std::int64_t>(part));
        offset += part;
        period -= static_cast<std::int64_t>(part);
      }
      give(offset, count, period);
    }
    if (count_left != 0 || period_left != 0) visit(0, count_left, period_left);
  }

  std::uint32_t size() const {
    return static_cast<std::uint32_t>((timeline_.info().end - timeline_.info().start - 1) / length_ + 1);
  }
  /// Makes one slice of each two.
  void halve() { length_ *= 2; }

  /// Does the slow part of `write` ahead. Another thread may cut rows and halve slices meanwhile.
  void find_spikes() const { timeline_.nr_spikes(); }
  /// Writes the member "time".
  void write(Json& json) const;

 private:
  TimeSlices(Timeline timeline, const ph_evsel_info& event);

  Timeline timeline_;
  bool has_spans_;
  std::uint64_t length_;
};

}  // namespace PERFHIST_NAMESPACE::write
