#pragma once
// The hottest whole paths of each event.
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/stream_finder.hpp"
#include "perfhist/evlist.hpp"
#include "perfhist/view.hpp"

namespace perfhist {

/// One whole path, whichever threads ran it.
class Stream {
 public:
  const Weight& weight() const { return weight_; }
  std::uint32_t nr_frames() const { return static_cast<std::uint32_t>(frames_.size()); }

  /// Leaf first. Only what the frame key compares is filled in. Its texts live as long as the stream.
  Frame frame(std::uint32_t index) const { return detail::shown_frame(*data_, key_, frames_[index]); }

 private:
  friend struct detail::Access;
  Stream(std::shared_ptr<const detail::Tables> tables, FrameKey key, const detail::WeightedPath& path)
      : data_(std::move(tables)),
        frames_(path.frames.begin(), path.frames.end()),
        weight_(path.weight),
        key_(key) {}

  std::shared_ptr<const detail::Tables> data_;
  std::vector<detail::LocationId> frames_;
  Weight weight_;
  FrameKey key_;
};

/// The streams of one event. A stream's share is `totals.share(stream.weight().period)`.
struct EvselStreams {
  std::string name;
  std::string unit;
  Totals totals;
  std::uint64_t nr_paths = 0;   ///< Distinct paths, of which the streams are the hottest.
  std::vector<Stream> streams;  ///< Hottest first; ties go by the frames' names from the root.
};

/// A snapshot: it outlives its evlist, and may be read on any thread.
struct EvlistStreams {
  std::vector<EvselStreams> evsels;  ///< One for each evsel, in their order, even if it has no samples.
};

/// Finds the `max_streams` hottest paths of each event. This resolves symbols, which is a write.
inline Result<EvlistStreams> create_streams(Evlist& evlist, std::size_t max_streams,
                                            const ViewOptions& view = {}) {
  detail::EvlistState& state = detail::Access::state(evlist);
  PERFHIST_TRY(state.retention.require(dimension::callchain, "streams"));
  Result<detail::Selection> selection = detail::Selection::create(state, view, false);
  if (!selection.ok()) return selection.status();

  EvlistStreams result;
  const auto tables = std::make_shared<detail::Tables>();
  detail::StreamFinder finder(state, view.frame_key);
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    const Evsel& evsel = evlist.evsel(index);
    EvselStreams& found = result.evsels.emplace_back(EvselStreams{evsel.name(), evsel.unit()});
    finder.clear();
    found.totals = selection->for_each(detail::Access::rows(evsel),
                                       [&](const detail::SelectedRow& row) { finder.add(row); });
    found.nr_paths = finder.settle();
    for (const detail::WeightedPath& path : finder.hottest(max_streams)) {
      found.streams.push_back(detail::Access::make<Stream>(tables, view.frame_key, path));
    }
  }
  state.resolver.collect_warnings();
  *tables = state.store.tables();
  return result;
}

}  // namespace perfhist
