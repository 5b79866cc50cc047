#pragma once
#include <optional>

#include "profile.hpp"
#include "view_flags.hpp"

namespace cli {

/// What a stream is, and how many are shown.
struct StreamFlags {
  std::uint32_t max_streams = 5;
  std::optional<std::uint32_t> frame_key;
  bool branch_stack = true;

  Flags flags() {
    return {
        {"-n,--max-streams", "N", "The N hottest paths of each event (5)",
         [this](const std::string& value) { max_streams = parse_count(value); }},
        {"--by", "KEY",
         "When frames are the same: function, srcline or address\n(function, or srcline for branches)",
         [this](const std::string& value) { frame_key = parse_frame_key(value); }},
        switch_flag("--no-branch-stack", "Use callchains, even if there are branches", branch_stack, false),
    };
  }

  /// Throws UsageError if no profile could satisfy `view`.
  Needs needs(const ViewFlags& view) const {
    if (view.parent && !view.exclude_other)
      throw UsageError("--parent selects streams only together with -x");
    const Needs kept{PH_DIM_CALLCHAIN | view.needs() |
                     dimension_of(branch_stack ? PH_TABLE_HISTORIES : PH_TABLE_SAMPLES)};
    reject_before_reading(kept, [&](Evlist& evlist) { EvlistStreams(evlist, max_streams, opts(view, 0)); });
    return kept;
  }

  /// Where there are branches, a stream is a branch history.
  ph_view_opts opts(const ViewFlags& view, std::uint32_t recorded) const {
    if (branch_stack && (recorded & PH_EVSEL_BRANCHES) != 0)
      return view.opts(frame_key.value_or(PH_BY_SRCLINE), recorded, PH_TABLE_HISTORIES);
    return view.opts(frame_key.value_or(PH_BY_FUNCTION), recorded);
  }
};

}  // namespace cli
