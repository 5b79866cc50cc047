#pragma once
#include <algorithm>
#include <bit>
#include <vector>

#include "perfhist/detail/base/buckets.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"
#include "perfhist/detail/view/selected_row.hpp"
#include "perfhist/detail/view/window_rows.hpp"
#include "perfhist/row.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Turns selected rows into `Row`s. A row that counts in several entries is converted once.
class RowSpeller {
 public:
  RowSpeller(EvlistState& state, const Places& places, FrameKey key)
      : state_(state),
        places_(places),
        resolution_(resolution_of(key)),
        recent_(std::bit_ceil(std::clamp<std::size_t>(places.tables.locations.size(), 1, 8192)),
                {kNoId, {}}) {}

  /// Gives the rows their logged samples.
  void add_times(const EvselRows& event, const TimeWindows& windows) {
    for_each_logged(state_, event, windows, [&](const LoggedSample& sample) { logged_.push_back(sample); });
    logged_by_row_ = Buckets(logged_.size(), event[Table::samples].size(),
                             [&](std::uint32_t index) { return to_index(logged_[index].row); });
  }

  /// Call it before the first row.
  void number_frames() { numbers_frames_ = true; }

  const Row& spell(const SelectedRow& selected, bool is_self) {
    if (row_.number != to_index(selected.id)) {
      fill(selected);
    } else if (numbers_frames_) {
      row_.frames = {};
    }
    row_.is_self = is_self;
    return row_;
  }

 private:
  Frame frame_at(LocationId location) {
    state_.resolver.resolve(location, resolution_);
    return places_.frame(location, resolution_ == Resolution::line);
  }

  void spell_all(std::span<const LocationId> path) {
    for (const LocationId location : path) {
      auto& [known, frame] = recent_[to_index(location) & (recent_.size() - 1)];
      if (known != location) [[unlikely]] {
        frame = frame_at(location);
        known = location;
      }
      frames_.push_back(frame);
    }
  }

  void spell_new(std::span<const LocationId> path) {
    number_of_.resize(state_.store.tables().locations.size(), kNone);
    numbers_.resize(path.size());
    for (std::size_t at = 0; at < path.size(); ++at) {
      std::uint32_t& number = number_of_[to_index(path[at])];
      if (number == kNone) [[unlikely]] {
        frames_.push_back(frame_at(path[at]));
        number = nr_numbered_++;
      }
      numbers_[at] = number;
    }
  }

  void fill(const SelectedRow& selected) {
    const Tables& tables = state_.store.tables();
    frames_.clear();
    numbers_frames_ ? spell_new(selected.path()) : spell_all(selected.path());
    const Residue residue = selected.extras->residue(selected.id);
    row_ = {.number = to_index(selected.id),
            .weight = selected.weight,
            .scale = state_.writer.scale(),
            .time = tables.contexts[selected.context].time,
            .context = tables.context(selected.context, labels_),
            .frames = frames_,
            .exact_count = static_cast<double>(selected.weight.count) + residue.count,
            .exact_period = static_cast<double>(selected.weight.period) + residue.period,
            .frame_numbers = numbers_};
    if (const Distribution* periods = selected.extras->distribution(selected.id))
      row_.distribution += *periods;
    samples_.clear();
    for (const std::uint32_t index : logged_by_row_[to_index(selected.id)])
      samples_.push_back({logged_[index].time, logged_[index].weight});
    row_.samples = samples_;
  }

  EvlistState& state_;
  Places places_;
  Resolution resolution_;
  std::vector<std::pair<LocationId, Frame>> recent_;  // By the low bits of the location.
  bool numbers_frames_ = false;
  std::uint32_t nr_numbered_ = 0;
  std::vector<std::uint32_t> number_of_, numbers_;  // By location, and of the row.
  Row row_{.number = UINT64_MAX};
  std::vector<Frame> frames_;
  std::vector<Label> labels_;
  PagedVector<LoggedSample> logged_;
  Buckets logged_by_row_;
  std::vector<TimedSample> samples_;
};

}  // namespace PERFHIST_NAMESPACE::detail
