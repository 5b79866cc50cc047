#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/sparse_vector.hpp"
#include "perfhist/detail/view/window_rows.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Status check_logged(const EvlistState& state, std::uint64_t first, std::string_view user) {
  PERFHIST_TRY(state.retention.require(dimension::time_log, user));
  const TimeLog& log = state.writer.log();
  if (!log.empty() && log.newest() == 0) return {ErrorCode::not_kept, "the samples have no times"};
  if (first >= log.logged_from()) return {};
  return {ErrorCode::not_kept, "the window starts at " + std::to_string(first) +
                                   " ns, but the time log has dropped the samples before " +
                                   std::to_string(log.logged_from()) + " ns"};
}

PERFHIST_FUNCTION Result<WindowRows> rows_in_windows(const EvlistState& state, const EvselRows& event,
                                                     const TimeWindows& windows) {
  WindowRows rows;
  SparseVector<Weight, RowId> weights;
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
    weights[sample.row] +=
        {sample.weight.count * state.writer.scale(), sample.weight.period * state.writer.scale()};
    if (!keeps_distributions || sample.weight.count <= 0) return;
    const Bucket bucket = bucket_of(sample.weight);
    rows.extras.reserve(sample.row, {.buckets = {&bucket, 1}});
    rows.extras.add(sample.row, {.buckets = {&bucket, 1}});
  });
  if (!fits) return total_overflows();
  weights.for_each([&](RowId id, const Weight& weight) {
    if (weight == Weight{}) return;
    rows.ids.push_back(id);
    rows.weights.push_back(weight);
  });
  return rows;
}

}  // namespace PERFHIST_NAMESPACE::detail
