#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/snapshot/stream_finder.hpp"
#include "perfhist/streams.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Frame Stream::frame(std::uint32_t index) const { return names_->frame(frames_[index]); }

PERFHIST_FUNCTION std::uint64_t Stream::cycles() const {
  std::uint64_t sum = 0;
  for (const BranchStats& stats : branches_)
    sum += static_cast<std::uint64_t>(std::clamp<double>(stats.cycles, 0, UINT32_MAX));
  return sum;
}

PERFHIST_FUNCTION Stream::Stream(std::shared_ptr<const detail::StreamNames> names,
                                 const detail::WeightedPath& path, std::vector<BranchStats> branches)
    : names_(std::move(names)),
      frames_(path.frames.begin(), path.frames.end()),
      branches_(std::move(branches)),
      weight_(path.weight) {}

PERFHIST_FUNCTION Result<EvlistStreams> create_streams(Evlist& evlist, std::size_t max_streams,
                                                       const ViewOptions& view) {
  const auto copy =
      detail::EvlistCopy::with_span_labels(detail::evsels_of(evlist), detail::WantedLabels(view));
  if (!copy.ok()) return copy.status();
  Evlist& shown = *copy ? (*copy)->evlist() : evlist;
  detail::EvlistState& state = detail::Access::state(shown);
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
    const Evsel& evsel = shown.evsel(index);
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
  if (*copy) (*copy)->hand_back_warnings();
  names->tables = state.store.tables();
  return result;
}

}  // namespace PERFHIST_NAMESPACE
