// Forgetting, for an evlist that lives long.
#pragma once
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

/// Multiplies every row by 7/8, so entries and their callchains fade together. A row whose count and period
/// are both negligible loses its callers and joins a stub of its leaf; a stub that small goes, with all that
/// only it held. A negligible count is under 1/16. Negligible periods are under 1/16, or are the smallest, up
/// to 1/1024 of the event's period in all. From the first call on, the evlist's `scale` is 1024. Decays
/// nothing if it fails or throws.
PERFHIST_FUNCTION Status decay(Evlist& evlist);

/// Empties the rows and the time log, and makes the scale 1 again. Events, mappings and interned ids stay,
/// and so do the symbols of the mappings and of the rows that it empties. Changes nothing if it throws.
PERFHIST_FUNCTION void reset(Evlist& evlist);

}  // namespace PERFHIST_NAMESPACE

#ifdef PERFHIST_WITH_BODIES
#include <new>
#include <vector>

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
#endif
