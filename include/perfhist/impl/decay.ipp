#pragma once
#include <new>
#include <vector>

#include "perfhist/decay.hpp"
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/table_decay.hpp"
#include "perfhist/detail/evlist/upkeep.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Status decay(Evlist& evlist) {
  detail::EvlistState& state = detail::Access::state(evlist);
  PERFHIST_TRY(state.writer.rescale(detail::kDecayScale));
  std::vector<detail::TableDecay> decays;
  for (detail::RowTable* rows : state.writer.tables()) decays.emplace_back(state.store, *rows);
  for (detail::TableDecay& table : decays) table.commit();
  try {
    detail::collect_garbage(state);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next decay tries again.
  }
  return {};
}

PERFHIST_FUNCTION void reset(Evlist& evlist) { detail::drop_rows(detail::Access::state(evlist)); }

}  // namespace PERFHIST_NAMESPACE
