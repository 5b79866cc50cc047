#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/buckets.hpp"
#include "perfhist/detail/timeline/activity.hpp"
#include "perfhist/detail/timeline/stretches.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// In nanoseconds. Shorter hiccups are the scheduler's, in any program.
inline constexpr double kShortestSpike = 20e6, kShortestStall = 50e6;

/// The series in which spikes are sought: each thread's samples, and last those of all running threads.
class Lanes {
 public:
  using Item = Activity::Item;

  Lanes(const Activity& activity, bool is_in_nanoseconds) : activity_(activity), all_(size() - 1) {
    const auto nr_rows = static_cast<std::uint32_t>(activity.rows().size());
    const auto nr_items = static_cast<std::uint32_t>(activity.items().size());
    std::vector<std::uint32_t> own(nr_rows), shared(nr_rows);
    for (std::uint32_t id = 0; id < nr_rows; ++id) {
      const Activity::Row& row = activity.rows()[id];
      const bool counts =
          !activity.is_idle(activity.threads()[row.thread]) && row.state != ThreadState::unknown;
      own[id] = counts ? row.thread : kNone;
      shared[id] = counts && all_ > 1 && row.state == ThreadState::running ? 0 : kNone;
    }
    const auto items_by = [&](const std::vector<std::uint32_t>& lane_of, std::uint32_t nr_lanes) {
      return Buckets(nr_items, nr_lanes, [&](std::uint32_t index) {
        return activity.items()[index].period > 0 ? lane_of[activity.items()[index].row] : kNone;
      });
    };
    rows_ = Buckets(nr_rows, all_, [&](std::uint32_t row) { return own[row]; });
    shared_rows_ = Buckets(nr_rows, 1, [&](std::uint32_t row) { return shared[row]; });
    items_ = items_by(own, all_);
    shared_items_ = items_by(shared, 1);
    if (!is_in_nanoseconds) measure_pace();
    double total = 0;
    for (const Activity::Row& row : activity.rows()) total += static_cast<double>(row.period);
    noise_ =
        std::max(kShortestSpike * pace_, activity.has_spans() || nr_items == 0 ? 0 : 4 * total / nr_items);
  }

  const Activity& activity() const { return activity_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(activity_.threads().size()) + 1; }
  std::uint32_t all() const { return all_; }
  double duration() const { return static_cast<double>(activity_.end() - activity_.start()); }
  /// The period that a thread gains in each nanosecond that it runs.
  double pace() const { return pace_; }

  /// An amount that is within the scatter of the samples.
  double noise() const { return noise_; }

  /// Indexes into the activity's items.
  std::span<const std::uint32_t> items(std::uint32_t lane) const {
    return lane == all_ ? shared_items_[0] : items_[lane];
  }
  const Item& item(std::uint32_t index) const { return activity_.items()[index]; }

  /// Those that start in the stretch.
  std::span<const std::uint32_t> items(const Stretch& stretch) const {
    const std::span<const std::uint32_t> all = items(stretch.lane);
    const auto from = [&](std::uint64_t time) {
      return std::partition_point(all.begin(), all.end(),
                                  [&](std::uint32_t index) { return item(index).time < time; });
    };
    return {from(stretch.start), from(stretch.end + (activity_.has_spans() ? 0 : 1))};
  }

  const Activity::Row& row_of(std::uint32_t index) const { return activity_.rows()[item(index).row]; }

  /// Calls `visit(at, row)` for each of `items`. Their rows lie all over memory, so it fetches ahead.
  template <typename Visit>
  void for_each_row(std::span<const std::uint32_t> items, const Visit& visit) const {
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (at + 24 < items.size()) {
        prefetch_line(&row_of(items[at + 24]));
        activity_.prefetch_list(row_of(items[at + 16]));
        prefetch_span(activity_.functions_of(row_of(items[at + 8])));
      }
      visit(at, row_of(items[at]));
    }
  }

  /// The items that the function is on the stack of.
  std::vector<std::uint32_t> with_function(std::span<const std::uint32_t> items,
                                           std::uint32_t function) const {
    std::vector<std::uint32_t> found;
    for_each_row(items, [&](std::size_t at, const Activity::Row& row) {
      const std::span<const std::uint32_t> functions = activity_.functions_of(row);
      if (std::ranges::find(functions, function) != functions.end()) found.push_back(items[at]);
    });
    return found;
  }

  /// The sum of the items' periods; with a function, of those that it is on the stack of.
  double amount_of(std::span<const std::uint32_t> items, std::uint32_t function = kNone) const {
    if (function != kNone) return amount_of(with_function(items, function));
    double amount = 0;
    for (const std::uint32_t index : items) amount += static_cast<double>(item(index).period);
    return amount;
  }

  /// Calls `visit(function, period)` for each function of each of the lane's rows.
  template <typename Visit>
  void for_each_share(std::uint32_t lane, const Visit& visit) const {
    for (const std::uint32_t id : lane == all_ ? shared_rows_[0] : rows_[lane]) {
      const Activity::Row& row = activity_.rows()[id];
      if (row.period == 0) continue;
      for (const std::uint32_t function : activity_.functions_of(row)) visit(function, row.period);
    }
  }

 private:
  /// Most samples follow another of their thread without a pause, so the median tells the pace.
  void measure_pace() {
    std::vector<double> paces;
    for (std::uint32_t lane = 0; lane < all_; ++lane) {
      const std::span<const std::uint32_t> own = items(lane);
      for (std::size_t at = 1; at < own.size(); ++at) {
        if (const std::uint64_t step = item(own[at]).time - item(own[at - 1]).time; step != 0)
          paces.push_back(static_cast<double>(item(own[at]).period) / static_cast<double>(step));
      }
    }
    if (paces.empty()) return;
    const auto middle = paces.begin() + static_cast<std::ptrdiff_t>(paces.size() / 2);
    std::nth_element(paces.begin(), middle, paces.end());
    pace_ = *middle;
  }

  const Activity& activity_;
  std::uint32_t all_;
  double pace_ = 1, noise_ = 0;
  Buckets rows_, shared_rows_, items_, shared_items_;
};

}  // namespace PERFHIST_NAMESPACE::detail
