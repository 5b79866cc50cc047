#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A decaying evlist counts in 1024ths, so that a stack seen once fades like any other.
inline constexpr std::int64_t kDecayScale = 1024;

/// One decay of one table, in two steps. Only the constructor can throw, and it leaves at most empty rows.
class TableDecay {
 public:
  /// Makes the stub of each row that is about to fade.
  TableDecay(Store& store, RowTable& rows) : rows_(rows) {
    for (const RowId id : rows.ids()) {
      const RowRecord& row = rows[id];
      if (row.weight == Weight{} || !has_faded(decayed(row.weight))) continue;
      const Stack stack = store.tables().stack(row.stack);
      // A branch or block has no callers to lose, so it is its own stub.
      const bool is_whole = stack.kind == StackKind::branch || stack.kind == StackKind::block;
      folds_.push_back({id, is_whole
                                ? id
                                : rows.intern(store, row.context,
                                              store.intern(Stack{StackKind::stub, stack.ids.first(1)}))});
    }
  }

  void commit() {
    for (const RowId id : rows_.ids()) {
      rows_.set(id, decayed(rows_[id].weight));
      rows_.multiply_sums(id, has_faded(rows_[id].weight) ? 0 : 7.0 / 8);
    }
    for (const auto [row, stub] : folds_) {
      const Weight weight = rows_[row].weight;
      rows_.set(row, {});
      rows_.set(stub, rows_[stub].weight + weight);
    }
    for (const Fold& fold : folds_) {
      if (has_faded(rows_[fold.stub].weight)) rows_.set(fold.stub, {});
    }
  }

 private:
  struct Fold {
    RowId row, stub;
  };

  static Weight decayed(const Weight& weight) {
    const auto seven_eighths = [](std::int64_t value) { return value / 8 * 7 + value % 8 * 7 / 8; };
    return {seven_eighths(weight.count), seven_eighths(weight.period)};
  }

  /// A row whose counts cancel, as allocations and frees may, is judged by its period.
  static bool has_faded(const Weight& weight) {
    return magnitude(weight.count != 0 ? weight.count : weight.period) < kDecayScale / 16;
  }

  RowTable& rows_;
  std::vector<Fold> folds_;
};

}  // namespace PERFHIST_NAMESPACE::detail
