#pragma once
#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/table_merge.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"
#include "perfhist/merge.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Status merge(Evlist& into, const Evlist& from) {
  using namespace detail;
  if (&into == &from) return {ErrorCode::invalid, "an evlist cannot be merged into itself"};
  EvlistState& state = Access::state(into);
  const EvlistState& other = Access::state(from);
  PERFHIST_TRY(check_mergeable(state.retention, other.retention));
  PERFHIST_TRY(state.writer.rescale(std::max(into.scale(), from.scale())));

  std::vector<TableMerge> merges;
  TimeLog log;
  const bool keeps_log = state.retention.keeps(dimension::time_log);
  EvselMatcher evsels(into);
  Importer importer(other.store, state.store, state.retention, false);
  for (std::size_t index = 0; index < from.nr_evsels(); ++index) {
    const Evsel& source = from.evsel(index);
    Evsel& evsel = evsels.match(source);
    for (const Table table : kAllTables) {
      if (!state.retention.keeps(dimension_of(table))) continue;
      merges.emplace_back(state.writer, Access::rows(evsel), table, other, Access::rows(source)[table]);
      PERFHIST_TRY(merges.back().reserve(importer, keeps_log && table == Table::samples ? &log : nullptr,
                                         Access::rows(source)));
    }
  }
  state.writer.log().reserve_for(log);
  ProfileInfo info = detail::merged(state.info, other.info);
  state.warnings.add_all(other.warnings);
  state.topology.include(other.topology);
  state.info = std::move(info);
  state.has_read_a_profile |= other.has_read_a_profile;
  for (TableMerge& table : merges) table.commit();
  state.writer.log().take(log, other.writer.log().undropped_from());
  state.writer.budget().trim_log();
  state.writer.add_losses_of(other.writer);
  return {};
}

}  // namespace PERFHIST_NAMESPACE
