// Freeing memory. The store only grows, so what is still needed moves to a new store.
#pragma once
#include <algorithm>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/ingest/importer.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Replaces the store by one with what is pinned, and each row table by `carry(rows, importer, new_store)`.
/// Changes nothing if it throws.
template <typename Carry>
void renew_store(EvlistState& state, const Carry& carry) {
  Store store;
  Importer importer(state.store, store, state.retention, true);
  const std::vector<RowTable*> tables = state.writer.tables();
  std::vector<RowTable> new_tables;
  new_tables.reserve(tables.size());
  for (const RowTable* rows : tables) new_tables.push_back(carry(*rows, importer, store));
  Pins pins = state.pins.moved(importer);
  std::size_t nr_rows = 0;
  for (const RowTable& rows : new_tables) nr_rows += rows.size();
  FingerprintCache<RowId> known_rows = state.repeats.rows.renewed(nr_rows);
  FingerprintCache<LocationId> known_frames = state.repeats.frames.renewed(store.tables().locations.size());

  for (std::size_t index = 0; index < tables.size(); ++index) *tables[index] = std::move(new_tables[index]);
  state.pins = std::move(pins);
  state.store = std::move(store);
  state.repeats.rows = std::move(known_rows);
  state.repeats.frames = std::move(known_frames);
  state.interner.forget_ids();
  state.count_other_bytes();
  state.writer.forget_ids();
  state.resolver.forget_ids();
}

/// By table of samples and row: where the row moves to. Until it has, 0 marks a row that the time log names.
using LoggedRows = std::map<const RowTable*, std::vector<RowId>>;

inline LoggedRows logged_rows(EvlistState& state) {
  LoggedRows logged;
  for (std::uint32_t event = 0; event < state.writer.nr_events() && !state.writer.log().empty(); ++event) {
    const RowTable& rows = state.writer.event(event)[Table::samples];
    std::vector<RowId>& marks = logged[&rows] = std::vector<RowId>(rows.size(), kNoId);
    state.writer.log().for_each(event, [&](const LoggedSample& sample) { marks[to_index(sample.row)] = {}; });
  }
  return logged;
}

/// Near the cap, drops the oldest of the log, so that the faded rows that it names leave room for new ones.
/// History that names only live rows stays, as dropping it would free no row.
inline void drop_old_history(EvlistState& state) {
  // It starts early, because an index that doubles takes much of the room at once.
  constexpr double kTooFull = 0.75, kWanted = 0.625;
  TimeLog& log = state.writer.log();
  const double fullness = log.empty() ? 0 : state.writer.budget().fullness();
  if (fullness <= kTooFull) return;

  std::size_t nr_rows = state.pins.size(), nr_live = nr_rows;
  for (const RowTable* rows : state.writer.tables()) {
    nr_rows += rows->size();
    nr_live += rows->nr_live();
  }
  std::vector<std::uint64_t> ends;  // For each faded row that the log names, just after its last sample.
  for (std::uint32_t event = 0; event < state.writer.nr_events(); ++event) {
    const RowTable& rows = state.writer.event(event)[Table::samples];
    std::vector<std::uint64_t> by_row(rows.size());
    log.for_each(event, [&](const LoggedSample& sample) {
      std::uint64_t& end = by_row[to_index(sample.row)];
      if (rows[sample.row].weight == Weight{}) end = std::max(end, sample.time + 1);
    });
    std::erase(by_row, 0);
    ends.insert(ends.end(), by_row.begin(), by_row.end());
  }
  // All rows are taken to cost the same. If that frees too little, the next decay goes on.
  const auto nr_wanted = static_cast<std::size_t>(static_cast<double>(nr_rows) * kWanted / fullness);
  const std::size_t nr_spared = nr_wanted - std::min(nr_wanted, nr_live);
  if (ends.size() <= nr_spared) return;
  const auto last_to_go = ends.end() - static_cast<std::ptrdiff_t>(nr_spared) - 1;
  std::nth_element(ends.begin(), last_to_go, ends.end());
  log.drop_until(*last_to_go - 1);
  state.writer.spans()->follow(log);
}

/// Frees what only faded rows and released ids held, once those are a 16th of all rows and ids. A faded row
/// stays, empty, for as long as the time log names it.
inline void collect_garbage(EvlistState& state) {
  drop_old_history(state);
  LoggedRows logged = logged_rows(state);
  std::size_t live = state.pins.size(), gone = state.pins.nr_released();
  for (const RowTable* rows : state.writer.tables()) {
    std::size_t nr_needed = rows->nr_live();
    const std::vector<RowId>& marks = logged[rows];
    for (std::uint32_t row = 0; row < marks.size(); ++row)
      nr_needed += marks[row] != kNoId && (*rows)[RowId{row}].weight == Weight{};
    live += nr_needed;
    gone += rows->size() - nr_needed;
  }
  if (gone == 0 || gone * 16 < live + gone) return;
  renew_store(state, [&](const RowTable& rows, Importer& importer, Store& store) {
    RowTable kept;
    std::vector<RowId>& marks = logged.at(&rows);
    const auto is_logged = [&](RowId id) { return !marks.empty() && marks[to_index(id)] != kNoId; };
    std::vector<RowId> needed;
    for (const RowId id : rows.ids()) {
      if (rows[id].weight != Weight{} || is_logged(id)) needed.push_back(id);
    }
    store.reserve_stacks(std::min(needed.size(), state.store.nr_stacks()));
    importer.for_each_stack(rows, needed, [&](RowId id, StackId stack) {
      const RowRecord& row = rows[id];
      const RowId moved = kept.intern(store, importer.context(row.context), stack);
      if (is_logged(id)) marks[to_index(id)] = moved;
      kept.set(moved, row.weight);
      const Extras extras = rows.extras().of(id);
      kept.extras().reserve(moved, extras);
      kept.extras().add(moved, extras);
    });
    return kept;
  });
  state.writer.log().move_rows([&](std::uint32_t event, RowId row) {
    return logged.at(&state.writer.event(event)[Table::samples])[to_index(row)];
  });
}

/// Drops all rows, the time log and its spans. The names of their locations stay, as the next samples will
/// probably need them again.
inline void drop_rows(EvlistState& state) {
  renew_store(state, [&](const RowTable& rows, Importer& importer, Store&) {
    for (const RowId id : rows.ids()) {
      for (const LocationId location : state.store.tables().stack(rows[id].stack).locations()) {
        if (state.store.is_resolved(location)) importer.location(location);
      }
    }
    return RowTable();
  });
  // A span that ends after the last sample may be waiting for its own.
  const TimeLog& log = state.writer.log();
  if (state.writer.has_span_log())
    state.writer.spans()->clear_until(log.empty() ? UINT64_MAX : log.newest() + 2);
  state.writer.log().clear();
  state.writer.reset_scale();
  state.info.time = state.info.duration = 0;
  state.gaps = {.lost_before_reset = state.writer.lost_samples()};
}

}  // namespace PERFHIST_NAMESPACE::detail
