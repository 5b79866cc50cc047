// The memory cap.
#pragma once
#include <array>
#include <vector>

#include "perfhist/detail/row_table.hpp"
#include "perfhist/view.hpp"

namespace perfhist::detail {

/// Freezes the store for what adds samples, once the evlist holds as much as it may.
class Budget {
 public:
  /// While one lasts, the store is frozen if the budget is spent. Snapshots are made outside any, as their
  /// names must be kept.
  class [[nodiscard]] Scope {
   public:
    explicit Scope(Budget& budget) : store_(budget.store_) {
      if (budget.most_ != 0) [[unlikely]]
        store_.set_frozen(budget.is_spent());
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { store_.set_frozen(false); }

   private:
    Store& store_;
  };

  Budget(Store& store, std::uint64_t most) : store_(store), most_(most) {}

  bool is_capped() const { return most_ != 0; }

  /// Makes room for one `watch`, so that it cannot throw.
  void reserve() {
    if (tables_.size() == tables_.capacity()) tables_.reserve(2 * tables_.size() + 1);
  }
  void watch(const RowTables& tables) { tables_.push_back(&tables); }

  std::size_t bytes() const { return store_.bytes() + sum(&RowTable::bytes); }

  /// What the evlist holds besides, which counts against the cap too.
  void count_beside(std::size_t bytes) { beside_ = bytes; }

  /// The row, or if there is no room for it the table's overflow row. Call it within a `Scope`.
  std::uint32_t row_for(RowTable& rows, Table table, ContextId context, ListId stack) {
    const std::uint32_t id = rows.intern(store_, context, stack);
    return id != kNone ? id : overflow_row(rows, table);
  }

  bool is_overflow(const RowRecord& row) const { return row.context == overflow_context_; }

  /// For when the store is a new one.
  void forget_ids() {
    is_spent_ = false;
    next_check_ = 0;
    overflow_context_ = kNone;
  }

 private:
  static constexpr std::size_t kCheckEvery = 4096;

  std::size_t sum(std::size_t (RowTable::*figure)() const) const {
    std::size_t total = 0;
    for (const RowTables* tables : tables_) {
      for (const RowTable& rows : *tables) total += (rows.*figure)();
    }
    return total;
  }

  /// An index doubles, so one that is about to counts as if it had, with a little leeway.
  bool is_spent() { return is_spent_ || store_.growth() < next_check_ ? is_spent_ : check(); }

  [[gnu::noinline]] bool check() {
    next_check_ = store_.growth() + kCheckEvery;
    const std::size_t held = bytes() + beside_, due = store_.bytes_due() + sum(&RowTable::bytes_due);
    return is_spent_ = held + due - std::min<std::size_t>(due, most_ / 32) > most_;
  }

  [[gnu::noinline]] std::uint32_t overflow_row(RowTable& rows, Table table) {
    store_.set_frozen(false);
    if (overflow_context_ == kNone) {
      const StringId name = store_.intern("[overflow]");
      const LocationId place =
          store_.intern(Location(kUnknownDso, 0, Mode::user, store_.intern(Source{.function = name})));
      const std::array<std::uint32_t, 4> ends{place, place, 0, 0}, alone{place, 0};
      overflow_stacks_ = {store_.intern(List{ListKind::chain, {&place, 1}}),
                          store_.intern(List{ListKind::branch, ends}),
                          store_.intern(List{ListKind::history, std::span(alone).first(2)}),
                          store_.intern(List{ListKind::block, {&place, 1}})};
      overflow_context_ = store_.intern(ContextRecord{.comm = name});
    }
    const std::uint32_t id =
        rows.intern(store_, overflow_context_, overflow_stacks_[static_cast<std::size_t>(table)]);
    store_.set_frozen(true);
    return id;
  }

  Store& store_;
  std::uint64_t most_;
  std::vector<const RowTables*> tables_;
  std::size_t beside_ = 0;
  std::size_t next_check_ = 0;
  bool is_spent_ = false;
  ContextId overflow_context_ = kNone;
  std::array<ListId, 4> overflow_stacks_{};  // By `Table`.
};

}  // namespace perfhist::detail
