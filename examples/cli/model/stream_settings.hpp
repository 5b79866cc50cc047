#pragma once
#include <optional>

#include "base/errors.hpp"
#include "model/profile.hpp"
#include "model/view_settings.hpp"

namespace cli {

/// What a stream is, and how many are shown.
struct StreamSettings {
  std::uint32_t max_streams = 5;
  std::optional<std::uint32_t> frame_key;
  bool branch_stack = true;

  /// Throws UsageError if no profile could satisfy `view`.
  Needs needs(const ViewSettings& view) const {
    if (view.parent && !view.exclude_other)
      throw UsageError("--parent selects streams only together with -x");
    const Needs kept{PH_DIM_CALLCHAIN | view.needs() |
                     dimension_of(branch_stack ? PH_TABLE_HISTORIES : PH_TABLE_SAMPLES)};
    reject_before_reading(kept, [&](Evlist& evlist) { EvlistStreams(evlist, max_streams, opts(view, 0)); });
    return kept;
  }

  /// Where there are branches, a stream is a branch history.
  ph_view_opts opts(const ViewSettings& view, std::uint32_t recorded) const {
    if (branch_stack && (recorded & PH_EVSEL_BRANCHES) != 0)
      return view.opts(frame_key.value_or(PH_BY_SRCLINE), recorded, PH_TABLE_HISTORIES);
    return view.opts(frame_key.value_or(PH_BY_FUNCTION), recorded);
  }
};

}  // namespace cli
