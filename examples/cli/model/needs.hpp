// What a command needs of each sample. The evlist drops the rest, which makes reading faster.
#pragma once
#include <functional>

#include "base/library.hpp"
#include "report/model/hists_view.hpp"
#include "report/model/stream_settings.hpp"

namespace cli {

struct Needs {
  std::uint32_t dimensions = 0;    ///< enum ph_dimension
  std::uint64_t time_quantum = 0;  ///< Used only with PH_DIM_TIME.
  bool facts = false;
  bool all_symbols = false;  ///< Every symbol will be needed, so load them while reading.

  ph_evlist_opts evlist_opts() const;
};

/// Tries `create_snapshot` on an empty evlist, so that options that the library rejects, such as a bad
/// pattern, are a UsageError at once and not a failure after a long read.
void reject_before_reading(const Needs& needs, const std::function<void(Evlist&)>& create_snapshot);

/// These two throw UsageError if no profile could satisfy the settings.
Needs hists_needs(const HistsSettings& settings);
Needs stream_needs(const StreamSettings& streams, const ViewSettings& view);

Needs page_needs(const ViewSettings& view);

}  // namespace cli
