#pragma once
// The hottest whole paths of each event.
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/branch_stats.hpp"
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/index_iterator.hpp"
#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/evlist.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

/// One whole path, whichever threads ran it.
class Stream {
 public:
  const Weight& weight() const { return weight_; }
  std::uint32_t nr_frames() const { return static_cast<std::uint32_t>(frames_.size()); }

  /// Leaf first. Only what the frame key compares is filled in. Its texts live as long as the stream.
  Frame frame(std::uint32_t index) const { return names_->frame(frames_[index]); }

  Frame operator[](std::uint32_t index) const { return frame(index); }
  detail::IndexIterator<Stream, Frame> begin() const { return {*this, 0}; }
  detail::IndexIterator<Stream, Frame> end() const { return {*this, nr_frames()}; }

  /// All zeros unless the stream is a branch history.
  BranchStats branch(std::uint32_t index) const {
    return index < branches_.size() ? branches_[index] : BranchStats{};
  }

  /// Of a branch history: the sum of its sources' mean cycles, each rounded down.
  std::uint64_t cycles() const {
    std::uint64_t sum = 0;
    for (const BranchStats& stats : branches_)
      sum += static_cast<std::uint64_t>(std::clamp<double>(stats.cycles, 0, UINT32_MAX));
    return sum;
  }

 private:
  friend struct detail::Access;
  Stream(std::shared_ptr<const detail::StreamNames> names, const detail::WeightedPath& path,
         std::vector<BranchStats> branches)
      : names_(std::move(names)),
        frames_(path.frames.begin(), path.frames.end()),
        branches_(std::move(branches)),
        weight_(path.weight) {}

  std::shared_ptr<const detail::StreamNames> names_;
  std::vector<detail::LocationId> frames_;
  std::vector<BranchStats> branches_;
  Weight weight_;
};

/// The streams of one event. A stream's share is `totals.share(stream.weight().period)`.
struct EvselStreams {
  std::string name = {};
  std::string unit = {};
  Totals totals = {};
  std::uint64_t nr_paths = 0;        ///< Distinct paths, of which the streams are the hottest.
  std::vector<Stream> streams = {};  ///< Hottest first; ties go by the frames' names from the root.
  std::shared_ptr<const detail::AllPaths> internal = {};  ///< Not for hosts.

  auto begin() const { return streams.begin(); }
  auto end() const { return streams.end(); }
};

/// A snapshot: it outlives its evlist, and may be read on any thread.
struct EvlistStreams {
  std::vector<EvselStreams> evsels = {};  ///< One for each evsel, in their order, even if it has no samples.

  auto begin() const { return evsels.begin(); }
  auto end() const { return evsels.end(); }
};

/// Finds the `max_streams` hottest paths of each event. This resolves symbols, which is a write.
PERFHIST_FUNCTION Result<EvlistStreams> create_streams(Evlist& evlist, std::size_t max_streams,
                                                       const ViewOptions& view = {});

}  // namespace PERFHIST_NAMESPACE

#ifdef PERFHIST_WITH_BODIES
#include "perfhist/detail/snapshot/stream_finder.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Result<EvlistStreams> create_streams(Evlist& evlist, std::size_t max_streams,
                                                       const ViewOptions& view) {
  detail::EvlistState& state = detail::Access::state(evlist);
  if (view.table == Table::samples) PERFHIST_TRY(state.retention.require(dimension::callchain, "streams"));
  Result<detail::Selection> selection = detail::Selection::create(state, view, false);
  if (!selection.ok()) return selection.status();

  detail::Preloading preloading(state.max_threads);
  if (view.filters.empty()) state.resolver.preload(detail::resolution_of(view.frame_key), preloading);
  EvlistStreams result;
  const auto names =
      std::make_shared<detail::StreamNames>(detail::StreamNames{{}, {state.store, view}, view.frame_key});
  detail::StreamFinder finder(state, names->naming, view.frame_key);
  Status lack;  // This fails the call only if no event has what the view needs.
  bool any_recorded = false;
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    const Evsel& evsel = evlist.evsel(index);
    const Status recorded = detail::check_recorded(evsel, view.table);
    if (!recorded.ok()) lack = recorded;
    any_recorded |= recorded.ok() && evsel.nr_rows() > 0;

    EvselStreams& found = result.evsels.emplace_back(EvselStreams{evsel.name(), evsel.unit()});
    const Result<Totals> totals =
        selection->for_each(evsel, [&](const detail::SelectedRow& row) { finder.add(row); });
    if (!totals.ok()) return totals.status();
    found.totals = *totals;
    found.nr_paths = finder.settle();
    for (const detail::WeightedPath& path : finder.hottest(max_streams)) {
      found.streams.push_back(detail::Access::make<Stream>(names, path, finder.branches_of(path)));
    }
    found.internal = std::make_shared<const detail::AllPaths>(finder.take_paths(names, found.streams.size()));
  }
  if (!any_recorded) PERFHIST_TRY(lack);
  state.resolver.collect_warnings();
  names->tables = state.store.tables();
  return result;
}

}  // namespace PERFHIST_NAMESPACE
#endif
