#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <optional>
#include <vector>

#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A decaying evlist counts in 1024ths, so that a stack seen once fades like any other.
inline constexpr std::int64_t kDecayScale = 1024;

/// One decay of one table, in two steps. Only the constructor can throw, and it leaves at most empty rows.
class TableDecay {
 public:
  /// Makes the stub of each row that is about to fade.
  TableDecay(Store& store, RowTable& rows) : rows_(rows), least_period_(least_period_to_stay(rows)) {
    SparseVector<std::optional<RowId>, LocationId> latest_stubs;  // By leaf.
    for (const RowId id : rows.ids()) {
      const RowRecord& row = rows[id];
      if (row.weight == Weight{} || !has_faded(decayed(row.weight))) continue;
      if (const RowId later{to_index(id) + 16}; to_index(later) < rows.size())
        prefetch_line(store.tables().stacks[rows[later].stack]);
      const Stack stack = store.tables().stack(row.stack);
      // A branch or block has no callers to lose, so it is its own stub.
      const bool is_whole = stack.kind == StackKind::branch || stack.kind == StackKind::block;
      if (is_whole) {
        folds_.push_back({id, id});
        continue;
      }
      std::optional<RowId>& stub = latest_stubs[stack.ids[0]];
      if (!stub || rows[*stub].context != row.context)
        stub = rows.intern(store, row.context, store.intern(Stack{StackKind::stub, stack.ids.first(1)}));
      folds_.push_back({id, *stub});
      if (*stub != id) rows.extras().reserve(*stub, for_stub(id));
    }
    if (rows.size() > 0) rows.extras().reserve_residues(RowId{rows.size() - 1});
  }

  void commit() {
    RowExtras& extras = rows_.extras();
    for (const RowId id : rows_.ids()) {
      const Weight old = rows_[id].weight;
      rows_.set(id, decayed(old));
      extras.decay(id, {rounded_off(old.count), rounded_off(old.period)});
    }
    for (const auto [row, stub] : folds_) {
      if (row == stub) continue;
      const Weight weight = rows_[row].weight;
      extras.add(stub, for_stub(row));
      drop(row);
      rows_.set(stub, rows_[stub].weight + weight);
    }
    for (const Fold& fold : folds_) {
      if (has_faded(rows_[fold.stub].weight)) drop(fold.stub);
    }
    for (const RowId id : rows_.ids()) extras.drop_faded_buckets(id);
  }

 private:
  /// A 16th of a sample, or of one unit of the period.
  static constexpr std::uint64_t kLeastAmount = kDecayScale / 16;

  struct Fold {
    RowId row, stub;
  };

  static Weight decayed(const Weight& weight) {
    const auto seven_eighths = [](std::int64_t value) { return value / 8 * 7 + value % 8 * 7 / 8; };
    return {seven_eighths(weight.count), seven_eighths(weight.period)};
  }

  static double rounded_off(std::int64_t value) { return static_cast<double>(value % 8 * 7 % 8) / 8; }

  /// Of the rows with a negligible count, the smallest may fade, up to a 1024th of the table's period in all.
  /// Equal rows fade together or not at all, so the order of rows does not matter.
  static std::uint64_t least_period_to_stay(const RowTable& rows) {
    const std::uint64_t allowance = magnitude(rows.magnitudes().period) / 1024;
    std::vector<std::uint64_t> periods;
    for (const RowId id : rows.ids()) {
      const Weight next = decayed(rows[id].weight);
      if (magnitude(next.count) < kLeastAmount && next.period != 0) periods.push_back(magnitude(next.period));
    }
    // It halves the range that holds the first period to pass the allowance, which is cheaper than to sort.
    std::uint64_t sum = 0;
    for (auto low = periods.begin(), high = periods.end(); low != high;) {
      const auto middle = low + (high - low) / 2;
      std::nth_element(low, middle, high);
      const std::uint64_t before = std::accumulate(low, middle, sum);
      if (before > allowance) {
        high = middle;
      } else if (before + *middle > allowance) {
        return std::max(*middle, kLeastAmount);
      } else {
        sum = before + *middle;
        low = middle + 1;
      }
    }
    return std::max(allowance + 1, kLeastAmount);
  }

  bool has_faded(const Weight& weight) const {
    return magnitude(weight.count) < kLeastAmount && magnitude(weight.period) < least_period_;
  }

  /// A stub has no branches, so it takes no sums.
  Extras for_stub(RowId row) const {
    Extras extras = rows_.extras().of(row);
    extras.sums = {};
    return extras;
  }

  void drop(RowId row) {
    rows_.set(row, {});
    rows_.extras().clear(row);
  }

  RowTable& rows_;
  std::uint64_t least_period_;
  std::vector<Fold> folds_;
};

}  // namespace PERFHIST_NAMESPACE::detail
