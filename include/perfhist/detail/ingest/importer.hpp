#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "perfhist/detail/store/retention.hpp"
#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Copies stacks and contexts, with all that they refer to, from one store to another. Merge and replay use
/// it, and so does freeing memory, which moves the live rows to a new store.
class Importer {
 public:
  /// With `keep_symbols`, resolved locations stay resolved.
  Importer(const Store& from, Store& into, const Retention& retention, bool keep_symbols);
  StackId stack(StackId id);
  ContextId context(ContextId id);

  /// Calls `visit(row, stack)` for each of `rows`, in order, with its stack in the new store. It is faster
  /// than one by one.
  template <typename Visit>
  void for_each_stack(const RowTable& table, std::span<const RowId> rows, const Visit& visit) {
    for (std::array<StackId, kAtOnce> some{}; !rows.empty();) {
      const std::size_t size = std::min(rows.size(), some.size());
      for (std::size_t index = 0; index < size; ++index) some[index] = table[rows[index]].stack;
      stacks(std::span(some).first(size));
      for (std::size_t index = 0; index < size; ++index) visit(rows[index], some[index]);
      rows = rows.subspan(size);
    }
  }

  LocationId location(LocationId id) {
    return locations_[to_index(id)] != kNoId ? locations_[to_index(id)] : add_location(id);
  }

 private:
  static constexpr std::size_t kAtOnce = 32;

  StringId string(StringId id) { return into_.intern(tables_.strings[id]); }

  /// Imports up to `kAtOnce`, in place, so that their waits for memory overlap.
  void stacks(std::span<StackId> ids);
  /// Appends the ids that the stack has in the new store to `ids_`, and returns its kind there.
  StackKind translate(StackId id);
  SourceId source(SourceId id);
  LocationId add_location(LocationId id);
  LabelSetId labels(LabelSetId id);

  const Store& from_;
  const Tables& tables_;
  Store& into_;
  Retention retention_;
  bool keep_symbols_;
  // The new id of each old one, once it has been imported.
  std::vector<SourceId> sources_;
  std::vector<LocationId> locations_;
  std::vector<ContextId> contexts_;
  std::vector<LocationId> ids_;
  std::vector<LabelId> label_ids_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/importer.ipp"
#endif
