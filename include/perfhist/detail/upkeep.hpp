#pragma once
// Changes to all rows of an evlist at once.
#include <cstdint>
#include <utility>
#include <vector>

#include "perfhist/detail/importer.hpp"
#include "perfhist/evlist.hpp"

namespace perfhist::detail {

/// Every row table of the evlist.
inline std::vector<RowTable*> row_tables(Evlist& evlist) {
  std::vector<RowTable*> tables;
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    for (RowTable& rows : Access::tables(evlist.evsel(index))) tables.push_back(&rows);
  }
  return tables;
}

/// Makes the evlist count in units of 1/`scale`, which is a multiple of its own. Changes nothing if it fails.
inline Status rescale(Evlist& evlist, std::int64_t scale) {
  const std::int64_t factor = scale / evlist.scale();
  if (factor == 1) return {};
  const std::vector<RowTable*> tables = row_tables(evlist);
  for (const RowTable* rows : tables) {
    if (Weight magnitudes = rows->magnitudes(); !multiply(magnitudes, factor)) return total_overflows();
  }
  for (RowTable* rows : tables) {
    for (std::uint32_t id = 0; id < rows->size(); ++id) {
      rows->set(id, {(*rows)[id].weight.count * factor, (*rows)[id].weight.period * factor});
      rows->multiply_sums(id, static_cast<double>(factor));
    }
  }
  Access::state(evlist).scale = scale;
  return {};
}

/// Moves what is pinned, and what `carry(rows, importer, new_store)` brings along, to a new store; the rest
/// is freed. That returns the new rows. Changes nothing if it throws.
template <typename Carry>
void renew_store(Evlist& evlist, const Carry& carry) {
  EvlistState& state = Access::state(evlist);
  Store store;
  Importer importer(state.store, store, state.retention, true);
  const std::vector<RowTable*> tables = row_tables(evlist);
  std::vector<RowTable> new_tables;
  new_tables.reserve(tables.size());
  for (const RowTable* rows : tables) new_tables.push_back(carry(*rows, importer, store));
  Pins pins = state.pins.moved([&](Pins::Kind kind, std::uint32_t target) {
    return kind == Pins::Kind::stack ? importer.stack(target) : importer.context(target);
  });

  for (std::size_t index = 0; index < tables.size(); ++index) *tables[index] = std::move(new_tables[index]);
  state.pins = std::move(pins);
  state.store = std::move(store);
  state.ingest.forget_ids();
  state.budget.forget_ids();
}

}  // namespace perfhist::detail
