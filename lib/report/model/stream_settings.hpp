#pragma once
#include <optional>

#include "report/model/view_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

/// What a stream is, and how many are shown.
struct StreamSettings {
  std::uint32_t max_streams = 5;
  std::optional<std::uint32_t> frame_key;
  bool branch_stack = true;

  /// Where there are branches, a stream is a branch history.
  ph_view_opts opts(const ViewSettings& view, std::uint32_t recorded) const {
    if (branch_stack && (recorded & PH_EVSEL_BRANCHES) != 0)
      return view.opts(frame_key.value_or(PH_BY_SRCLINE), recorded, PH_TABLE_HISTORIES);
    return view.opts(frame_key.value_or(PH_BY_FUNCTION), recorded);
  }
};

}  // namespace PERFHIST_NAMESPACE::report
