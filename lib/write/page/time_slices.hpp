#pragma once
#include <cstdint>
#include <optional>
#include <utility>

#include "perfhist/row.hpp"
#include "perfhist/timeline.hpp"
#include "write/page/scope.hpp"

namespace PERFHIST_NAMESPACE::write {

/// How a page cuts an event's time, for the strip and for choosing a range. Slices are numbered from 1, and 0
/// has the samples whose time is not known.
class TimeSlices {
 public:
  /// Nothing unless the page shows one profile, over one stretch of time, whose log has the samples shown.
  static std::optional<TimeSlices> of(const PageEvent& event);

  /// Calls `visit(slice, weight)` for the parts of a row, which sum to it.
  template <typename Visit>
  void cut(const Row& row, const Visit& visit) const {
    Weight untimed = row.weight;
    const auto add_part = [&](std::uint64_t offset, std::int64_t count, std::int64_t period) {
      const Weight scaled{count * row.scale, period * row.scale};
      untimed = untimed - scaled;
      visit(slice_at(offset), scaled);
    };
    for (const TimedSample& sample : row.samples) {
      std::uint64_t offset = sample.time - timeline_.start;
      auto [count, period] = sample.weight;
      while (has_spans_ && period > 0 && static_cast<std::uint64_t>(period) > length_ - offset % length_) {
        const std::uint64_t part = length_ - offset % length_;
        add_part(offset, std::exchange(count, 0), static_cast<std::int64_t>(part));
        offset += part;
        period -= static_cast<std::int64_t>(part);
      }
      add_part(offset, count, period);
    }
    if (untimed != Weight()) visit(0, untimed);
  }

  std::uint32_t size() const { return slice_at(timeline_.end - timeline_.start - 1); }
  /// Makes one slice of each two.
  void halve() { length_ *= 2; }

  /// Does the slow part of `write` ahead. Another thread may cut rows and halve slices meanwhile.
  void prepare_spikes() const { find_spikes(timeline_); }
  /// Writes the member "time".
  void write(Json& json) const;

 private:
  TimeSlices(Timeline timeline, const Evsel& event);

  /// `offset` counts from the start of the timeline.
  std::uint32_t slice_at(std::uint64_t offset) const {
    return static_cast<std::uint32_t>(offset / length_ + 1);
  }

  Timeline timeline_;
  bool has_spans_;
  std::uint64_t length_;
};

}  // namespace PERFHIST_NAMESPACE::write
