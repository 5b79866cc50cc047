#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "analysis/timeline/activity.hpp"
#include "analysis/timeline/segments.hpp"
#include "perfhist/detail/base/buckets.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// In nanoseconds. The scheduler causes shorter ones in any program.
inline constexpr double kShortestSpike = 20e6, kShortestStall = 50e6;

/// The time series in which spikes are sought: one of each thread's samples, which has the thread's number,
/// and last a combined one of all running threads.
class SeriesSet {
 public:
  using Item = Activity::Item;
  /// Indexes into the activity's items, in time order.
  using Items = std::span<const std::uint32_t>;

  SeriesSet(const Activity& activity, bool is_in_nanoseconds);

  const Activity& activity() const { return activity_; }
  std::uint32_t size() const { return combined_ + 1; }
  std::uint32_t combined() const { return combined_; }
  double duration() const { return static_cast<double>(activity_.end() - activity_.start()); }
  /// The period that one thread gains in each nanosecond that it runs.
  double thread_rate() const { return thread_rate_; }
  /// An amount that is within the sampling noise.
  double noise() const { return noise_; }

  Items items(std::uint32_t series) const {
    return series == combined_ ? combined_items_[0] : items_[series];
  }
  /// Those that start in the segment.
  Items items(const Segment& segment) const;
  const Item& item(std::uint32_t index) const { return activity_.items()[index]; }
  const Activity::Row& row_of(std::uint32_t index) const { return activity_.rows()[item(index).row]; }

  /// Calls `visit(at, row)` for each of `items`. Their rows lie all over memory, so it prefetches a row, its
  /// list and the list's functions, each one step after what points to it.
  template <typename Visit>
  void for_each_row(Items items, const Visit& visit) const {
    constexpr std::size_t kStep = 8;  // Visiting this many takes about as long as a cache miss.
    for (std::size_t at = 0; at < items.size(); ++at) {
      if (at + 3 * kStep < items.size()) {
        prefetch_line(&row_of(items[at + 3 * kStep]));
        activity_.prefetch_list(row_of(items[at + 2 * kStep]));
        prefetch_span(activity_.functions_of(row_of(items[at + kStep])));
      }
      visit(at, row_of(items[at]));
    }
  }

  /// The items that the function is on the stack of.
  std::vector<std::uint32_t> with_function(Items items, std::uint32_t function) const;
  /// The sum of the items' periods; with a function, of those that it is on the stack of.
  double amount_of(Items items, std::uint32_t function = kNone) const;
  /// The sum of the series' periods in one state that the function is on the stack of.
  double total_of(std::uint32_t series, std::uint32_t function, ThreadState state) const;
  /// By function: the sum of the series' periods that it is on the stack of.
  std::vector<double> totals_by_function(std::uint32_t series) const;

 private:
  void estimate_thread_rate();

  const Activity& activity_;
  std::uint32_t combined_;
  double thread_rate_ = 1, noise_ = 0;
  Buckets rows_, combined_rows_, items_, combined_items_;
};

}  // namespace PERFHIST_NAMESPACE::timeline
