// The rows of an event as they would be if only the samples of some windows of time had been added.
#pragma once
#include <string>
#include <vector>

#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Fails unless the log has every sample from `first` on.
inline Status check_logged(const EvlistState& state, std::uint64_t first, std::string_view user) {
  PERFHIST_TRY(state.retention.require(dimension::time_log, user));
  const TimeLog& log = state.writer.log();
  if (!log.empty() && log.newest() == 0) return {ErrorCode::not_kept, "the samples have no times"};
  if (first >= log.logged_from()) return {};
  return {ErrorCode::not_kept, "the window starts at " + std::to_string(first) +
                                   " ns, but the time log has dropped the samples before " +
                                   std::to_string(log.logged_from()) + " ns"};
}

/// Calls `visit(const LoggedSample&)` for the parts of the event's samples that lie in the windows.
template <typename Visit>
void for_each_logged(const EvlistState& state, const EvselRows& event, const TimeWindows& windows,
                     const Visit& visit) {
  state.writer.log().for_each(event.index, [&](const LoggedSample& sample) {
    windows.for_each_part(
        sample.time, sample.weight, event.traits.has_spans,
        [&](std::uint64_t time, const Weight& part) { visit(LoggedSample{time, sample.row, part}); });
  });
}

/// Both members go by the ids of the event's own rows, and count in the evlist's scale.
struct WindowRows {
  std::vector<Weight> weights;
  RowExtras extras;
};

inline Result<WindowRows> rows_in_windows(const EvlistState& state, const EvselRows& event,
                                          const TimeWindows& windows) {
  WindowRows rows{std::vector<Weight>(event[Table::samples].size()), {}};
  const bool keeps_distributions = state.retention.keeps(dimension::distributions);
  // The log does not decay, so its sums can pass those of the rows.
  const auto most = static_cast<std::uint64_t>(INT64_MAX / state.writer.scale());
  std::uint64_t count = 0, period = 0;
  bool fits = true;
  for_each_logged(state, event, windows, [&](const LoggedSample& sample) {
    fits = fits && magnitude(sample.weight.count) <= most - count &&
           magnitude(sample.weight.period) <= most - period;
    if (!fits) return;
    count += magnitude(sample.weight.count);
    period += magnitude(sample.weight.period);
    rows.weights[to_index(sample.row)] +=
        {sample.weight.count * state.writer.scale(), sample.weight.period * state.writer.scale()};
    if (!keeps_distributions || sample.weight.count <= 0) return;
    const Bucket bucket = bucket_of(sample.weight);
    rows.extras.reserve(sample.row, {.buckets = {&bucket, 1}});
    rows.extras.add(sample.row, {.buckets = {&bucket, 1}});
  });
  if (!fits) return total_overflows();
  return rows;
}

}  // namespace PERFHIST_NAMESPACE::detail
