// The rows of an event as they would be if only the samples of some windows of time had been added.
#pragma once
#include <cstdint>
#include <string_view>
#include <vector>

#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Fails unless the log has every sample from `first` on.
Status check_logged(const EvlistState& state, std::uint64_t first, std::string_view user);

/// Calls `visit(const LoggedSample&)` for the parts of the event's samples that lie in the windows.
template <typename Visit>
void for_each_logged(const EvlistState& state, const EvselRows& event, const TimeWindows& windows,
                     const Visit& visit) {
  state.writer.log().for_each_near(event.index, windows, [&](const LoggedSample& sample) {
    windows.for_each_part(
        sample.time, sample.weight, event.traits.has_spans,
        [&](std::uint64_t time, const Weight& part) { visit(LoggedSample{time, sample.row, part}); });
  });
}

/// It goes by the ids of the event's own rows, and counts in the evlist's scale.
struct WindowRows {
  std::vector<RowId> ids;       ///< Ascending.
  std::vector<Weight> weights;  ///< For each of `ids`.
  RowExtras extras;
};

Result<WindowRows> rows_in_windows(const EvlistState& state, const EvselRows& event,
                                   const TimeWindows& windows);

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/view/window_rows.ipp"
#endif
