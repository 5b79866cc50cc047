#include "model/needs.hpp"

namespace cli {
namespace {

constexpr std::uint32_t kDroppable = PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_CPU | PH_DIM_LABELS |
                                     PH_DIM_CALLCHAIN | PH_DIM_BRANCHES | PH_DIM_HISTORIES | PH_DIM_BLOCKS;

/// The enum ph_dimension that an enum ph_table needs.
std::uint32_t dimension_of(std::uint32_t table) {
  return table == PH_TABLE_SAMPLES ? 0 : std::uint32_t{PH_DIM_BRANCHES} << (table - 1);
}

}  // namespace

ph_evlist_opts Needs::evlist_opts() const {
  return {.sz = sizeof(ph_evlist_opts),
          .drop = kDroppable & ~dimensions,
          .flags = ((dimensions & PH_DIM_DISTRIBUTIONS) != 0 ? std::uint32_t{PH_EVLIST_DISTRIBUTIONS} : 0) |
                   ((dimensions & PH_DIM_TIME_LOG) != 0 ? std::uint32_t{PH_EVLIST_TIME_LOG} : 0),
          .time_quantum = (dimensions & PH_DIM_TIME) != 0 ? time_quantum : 0};
}

void reject_before_reading(const Needs& needs, const std::function<void(Evlist&)>& create_snapshot) {
  Evlist empty(needs.evlist_opts());
  try {
    create_snapshot(empty);
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

Needs hists_needs(const HistsSettings& settings) {
  Needs needs{settings.view.needs(), settings.time_quantum};
  const HistsView plain(settings, PH_EVSEL_CALLCHAINS),
      with_branches(settings, PH_EVSEL_CALLCHAINS | PH_EVSEL_BRANCHES);
  for (const HistsView* view : {&plain, &with_branches}) {
    needs.dimensions |= view->fields().needs | dimension_of(view->table());
    // A stored profile has the innermost function only among its frames.
    if (view->children() || view->callchains() || view->fields().sort.find("srcfunc") != std::string::npos)
      needs.dimensions |= PH_DIM_CALLCHAIN;
  }
  needs.all_symbols = settings.view.filters.filters().empty() && settings.view.inlines != false &&
                      (plain.callchains() || plain.fields().sort.find("symbol") != std::string::npos);
  reject_before_reading(needs, [&](Evlist& evlist) { with_branches.create_hists(evlist.add_evsel()); });
  return needs;
}

Needs stream_needs(const StreamSettings& streams, const ViewSettings& view) {
  if (view.parent && !view.exclude_other) throw UsageError("--parent selects streams only together with -x");
  const Needs needs{PH_DIM_CALLCHAIN | view.needs() |
                    dimension_of(streams.branch_stack ? PH_TABLE_HISTORIES : PH_TABLE_SAMPLES)};
  reject_before_reading(
      needs, [&](Evlist& evlist) { EvlistStreams(evlist, streams.max_streams, streams.opts(view, 0)); });
  return needs;
}

Needs page_needs(const ViewSettings& view) {
  Needs needs{PH_DIM_CALLCHAIN | PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_BLOCKS | view.needs()};
  needs.all_symbols = view.filters.filters().empty() && view.inlines != false;
  return needs;
}

}  // namespace cli
