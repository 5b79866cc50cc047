#pragma once
#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>
#include <vector>

#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/evlist/table_merge.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// As `merge`, but for what `from` has lost. `target_of` gives the evsel that each of its events joins, which
/// is another for each, or null to leave it out.
inline Status merge_events(Evlist& into, const Evlist& from,
                           const std::function<Evsel*(const Evsel&)>& target_of) {
  if (&into == &from) return {ErrorCode::invalid, "an evlist cannot be merged into itself"};
  EvlistState& state = Access::state(into);
  const EvlistState& other = Access::state(from);
  PERFHIST_TRY(check_mergeable(state.retention, other.retention));
  PERFHIST_TRY(state.writer.rescale(std::max(into.scale(), from.scale())));

  std::vector<TableMerge> merges;
  TimeLog log;
  const bool keeps_log = state.retention.keeps(dimension::time_log);
  Importer importer(other.store, state.store, state.retention, false);
  for (std::size_t index = 0; index < from.nr_evsels(); ++index) {
    const Evsel& source = from.evsel(index);
    Evsel* const evsel = target_of(source);
    if (evsel == nullptr) continue;
    const std::int64_t factor = unit_ratio(source.unit(), evsel->unit());
    if (factor == 0 || (factor != 1 && state.writer.keeps_single_periods()))
      return units_differ(source.name(), source.unit(), evsel->unit());
    Access::rows(*evsel).traits.include(Access::rows(source).traits);
    for (const Table table : kAllTables) {
      if (!state.retention.keeps(dimension_of(table))) continue;
      merges.emplace_back(state.writer, Access::rows(*evsel), table, other, Access::rows(source)[table],
                          table == Table::samples ? factor : 1);
      PERFHIST_TRY(merges.back().reserve(importer, keeps_log && table == Table::samples ? &log : nullptr,
                                         Access::rows(source)));
    }
  }
  state.writer.log().reserve_for(log);
  include_facts(state, other);
  if (keeps_log && other.writer.has_span_log() && state.retention.keeps(dimension::thread))
    state.writer.spans()->include(other.writer.spans()->snapshot());
  for (TableMerge& table : merges) table.commit();
  state.writer.log().take(log, other.writer.log().undropped_from());
  state.writer.budget().trim_log();
  return {};
}

}  // namespace PERFHIST_NAMESPACE::detail
