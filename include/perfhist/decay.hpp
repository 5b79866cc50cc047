#pragma once
// Forgetting, for an evlist that lives long.
#include <cstdint>
#include <new>
#include <vector>

#include "perfhist/detail/upkeep.hpp"
#include "perfhist/evlist.hpp"

namespace perfhist {
namespace detail {

/// A decaying evlist counts in 1024ths, so that a stack seen once fades like any other.
inline constexpr std::int64_t kDecayScale = 1024;

inline Weight decayed(const Weight& weight) {
  const auto seven_eighths = [](std::int64_t value) { return value / 8 * 7 + value % 8 * 7 / 8; };
  return {seven_eighths(weight.count), seven_eighths(weight.period)};
}

/// A row whose counts cancel, as allocations and frees may, goes by its period.
inline bool has_faded(const Weight& weight) {
  return magnitude(weight.count != 0 ? weight.count : weight.period) < kDecayScale / 16;
}

struct Fold {
  std::uint32_t row, stub;
};

/// Makes the stub of each row that is about to fade. This is all of a decay that can throw.
inline std::vector<Fold> plan_folds(Store& store, RowTable& rows) {
  std::vector<Fold> folds;
  for (std::uint32_t id = 0, end = rows.size(); id < end; ++id) {
    const RowRecord& row = rows[id];
    if (row.weight == Weight{} || !has_faded(decayed(row.weight))) continue;
    const List stack = store.tables().list(row.stack);
    // A branch or block has no callers to lose, so it is its own stub.
    const bool is_whole = stack.kind == ListKind::branch || stack.kind == ListKind::block;
    folds.push_back({id, is_whole ? id
                                  : rows.intern(store, row.context,
                                                store.intern(List{ListKind::stub, stack.ids.first(1)}))});
  }
  return folds;
}

inline void decay_rows(RowTable& rows, const std::vector<Fold>& folds) {
  for (std::uint32_t id = 0; id < rows.size(); ++id) {
    rows.set(id, decayed(rows[id].weight));
    rows.multiply_sums(id, has_faded(rows[id].weight) ? 0 : 7.0 / 8);
  }
  for (const auto [row, stub] : folds) {
    const Weight weight = rows[row].weight;
    rows.set(row, {});
    rows.set(stub, rows[stub].weight + weight);
  }
  for (const Fold& fold : folds) {
    if (has_faded(rows[fold.stub].weight)) rows.set(fold.stub, {});
  }
}

/// Frees what only gone rows and released ids held, once they are a 16th of all.
inline void collect_garbage(Evlist& evlist) {
  const Pins& pins = Access::state(evlist).pins;
  std::size_t live = pins.size(), gone = pins.nr_released();
  for (const RowTable* rows : row_tables(evlist)) {
    live += rows->nr_live();
    gone += rows->size() - rows->nr_live();
  }
  if (gone == 0 || gone * 16 < live + gone) return;
  renew_store(evlist, [](const RowTable& rows, Importer& importer, Store& store) {
    RowTable kept;
    for (std::uint32_t id = 0; id < rows.size(); ++id) {
      const RowRecord& row = rows[id];
      if (row.weight == Weight{}) continue;
      const ContextId context = importer.context(row.context);
      const std::uint32_t moved = kept.intern(store, context, importer.stack(row.stack));
      kept.set(moved, row.weight);
      kept.add_sums(moved, rows.sums(id), 1);
    }
    return kept;
  });
}

}  // namespace detail

/// Multiplies every row by 7/8, so entries and their callchains fade together. A row under 1/16 of a sample
/// loses its callers and joins a stub of its leaf; a stub that small goes, with all that only it held.
/// From the first call on, the evlist's `scale` is 1024. Decays nothing if it fails or throws.
inline Status decay(Evlist& evlist) {
  PERFHIST_TRY(detail::rescale(evlist, detail::kDecayScale));
  const std::vector<detail::RowTable*> tables = detail::row_tables(evlist);
  std::vector<std::vector<detail::Fold>> folds;
  folds.reserve(tables.size());
  for (detail::RowTable* rows : tables)
    folds.push_back(detail::plan_folds(detail::Access::state(evlist).store, *rows));
  for (std::size_t index = 0; index < tables.size(); ++index)
    detail::decay_rows(*tables[index], folds[index]);
  try {
    detail::collect_garbage(evlist);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next decay tries again.
  }
  return {};
}

/// Empties the rows, and makes the scale 1 again. Events, mappings, interned ids and symbol tables stay, and
/// so do the names of the places that the rows were on. Changes nothing if it throws.
inline void reset(Evlist& evlist) {
  detail::EvlistState& state = detail::Access::state(evlist);
  detail::renew_store(evlist, [&](const detail::RowTable& rows, detail::Importer& importer, detail::Store&) {
    for (std::uint32_t id = 0; id < rows.size(); ++id) {
      for (const detail::LocationId location : state.store.tables().list(rows[id].stack).locations()) {
        if (state.store.is_resolved(location)) importer.location(location);
      }
    }
    return detail::RowTable();
  });
  state.scale = 1;
}

}  // namespace perfhist
