#pragma once
#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/view/selection.hpp"
#include "perfhist/timeline.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// Sets the slices of a timeline that is not empty.
inline void cut_into(Timeline& timeline, std::uint32_t most_slices) {
  timeline.slice_length = (timeline.end - timeline.start - 1) / most_slices + 1;
  timeline.nr_slices =
      static_cast<std::uint32_t>((timeline.end - timeline.start - 1) / timeline.slice_length + 1);
}

/// The timeline of an event whose samples are changes to a level, as those of `inuse_space` are. `names` gets
/// the evlist's tables, and must outlive the result.
Result<Timeline> timeline_of_levels(Evsel& evsel, detail::Selection& selection, std::uint32_t nr_slices,
                                    detail::StreamNames& names);

}  // namespace PERFHIST_NAMESPACE::timeline
