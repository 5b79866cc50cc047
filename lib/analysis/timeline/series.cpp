#include "analysis/timeline/series.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::timeline {

SeriesSet::SeriesSet(const Activity& activity, bool is_in_nanoseconds)
    : activity_(activity), combined_(static_cast<std::uint32_t>(activity.threads().size())) {
  const auto nr_rows = static_cast<std::uint32_t>(activity.rows().size());
  const auto nr_items = static_cast<std::uint32_t>(activity.items().size());
  std::vector<std::uint32_t> own(nr_rows), shared(nr_rows);
  for (std::uint32_t id = 0; id < nr_rows; ++id) {
    const Activity::Row& row = activity.rows()[id];
    const bool counts =
        !activity.is_idle(activity.threads()[row.thread]) && row.state != ThreadState::unknown;
    own[id] = counts ? row.thread : kNone;
    shared[id] = counts && combined_ > 1 && row.state == ThreadState::running ? 0 : kNone;
  }
  const auto items_by = [&](const std::vector<std::uint32_t>& series_of, std::uint32_t nr_series) {
    return Buckets(nr_items, nr_series, [&](std::uint32_t index) {
      return activity.items()[index].period > 0 ? series_of[activity.items()[index].row] : kNone;
    });
  };
  rows_ = Buckets(nr_rows, combined_, [&](std::uint32_t row) { return own[row]; });
  combined_rows_ = Buckets(nr_rows, 1, [&](std::uint32_t row) { return shared[row]; });
  items_ = items_by(own, combined_);
  combined_items_ = items_by(shared, 1);
  if (!is_in_nanoseconds) estimate_thread_rate();

  constexpr double kNoiseInSamples = 4;  // A function misses this many by chance. Spans are exact.
  double total = 0;
  for (const Activity::Row& row : activity.rows()) total += static_cast<double>(row.period);
  noise_ = std::max(kShortestSpike * thread_rate_,
                    activity.has_spans() || nr_items == 0 ? 0 : kNoiseInSamples * total / nr_items);
}

SeriesSet::Items SeriesSet::items(const Segment& segment) const {
  const Items all = items(segment.series);
  const auto from = [&](std::uint64_t time) {
    return std::ranges::partition_point(all, [&](std::uint32_t index) { return item(index).time < time; });
  };
  return {from(segment.start), from(segment.end + (activity_.has_spans() ? 0 : 1))};
}

std::vector<std::uint32_t> SeriesSet::with_function(Items items, std::uint32_t function) const {
  std::vector<std::uint32_t> found;
  for_each_row(items, [&](std::size_t at, const Activity::Row& row) {
    if (activity_.has_function(row, function)) found.push_back(items[at]);
  });
  return found;
}

double SeriesSet::amount_of(Items items, std::uint32_t function) const {
  if (function != kNone) return amount_of(with_function(items, function));
  double amount = 0;
  for (const std::uint32_t index : items) amount += static_cast<double>(item(index).period);
  return amount;
}

double SeriesSet::total_of(std::uint32_t series, std::uint32_t function, ThreadState state) const {
  double total = 0;
  for (const std::uint32_t id : series == combined_ ? combined_rows_[0] : rows_[series]) {
    const Activity::Row& row = activity_.rows()[id];
    if (row.state == state && activity_.has_function(row, function)) total += static_cast<double>(row.period);
  }
  return total;
}

std::vector<double> SeriesSet::totals_by_function(std::uint32_t series) const {
  std::vector<double> totals(activity_.nr_functions());
  for (const std::uint32_t id : series == combined_ ? combined_rows_[0] : rows_[series]) {
    const Activity::Row& row = activity_.rows()[id];
    if (row.period == 0) continue;
    for (const std::uint32_t function : activity_.functions_of(row))
      totals[function] += static_cast<double>(row.period);
  }
  return totals;
}

// Most samples follow another of their thread without a pause, so it is the median of period over time.
void SeriesSet::estimate_thread_rate() {
  std::vector<double> rates;
  for (std::uint32_t series = 0; series < combined_; ++series) {
    const Items own = items(series);
    for (std::size_t at = 1; at < own.size(); ++at) {
      if (const std::uint64_t step = item(own[at]).time - item(own[at - 1]).time; step != 0)
        rates.push_back(static_cast<double>(item(own[at]).period) / static_cast<double>(step));
    }
  }
  if (rates.empty()) return;
  const auto middle = rates.begin() + static_cast<std::ptrdiff_t>(rates.size() / 2);
  std::nth_element(rates.begin(), middle, rates.end());
  thread_rate_ = *middle;
}

}  // namespace PERFHIST_NAMESPACE::timeline
