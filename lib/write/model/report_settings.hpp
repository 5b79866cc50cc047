#pragma once
#include <vector>

#include "analysis/base/profile.hpp"
#include "analysis/base/views.hpp"
#include "write/model/call_graph.hpp"

namespace PERFHIST_NAMESPACE::write {

/// A report's options, checked, and with the defaults that suit its kind and what its profiles keep.
struct ReportSettings : ReportOptions {
  /// `kept` are the bits of `dimension` that every profile has. Throws UsageError on a bad option.
  ReportSettings(const ViewOptions& given_view, const ReportOptions& options, bool is_diff,
                 std::uint32_t kept = UINT32_MAX);

  /// The view of streams. Where there are branches, a stream is a branch history.
  ViewOptions streams_view(const Recorded& recorded) const;
  std::uint32_t max_streams() const;
  /// Unless the host takes the warnings, they join those of `evlist`.
  void warn_by_default(Evlist& evlist) {
    if (!warn) warn = [&evlist](std::string_view text) { evlist.add_warning(text); };
  }

  ViewOptions view;
  CallGraph callchain;
  bool json = false;
  bool hides_fixed_keys = true;  ///< A `FixedKey` has no column.
  std::uint32_t jobs = 1;
};

/// A sort key for which the filters allow a single value, so that every row would show the same.
struct FixedKey {
  std::string_view key, value;
};
std::vector<FixedKey> fixed_keys(const ViewOptions& view);

}  // namespace PERFHIST_NAMESPACE::write
