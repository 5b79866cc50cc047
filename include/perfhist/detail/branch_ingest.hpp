#pragma once
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/budget.hpp"
#include "perfhist/detail/ingest.hpp"
#include "perfhist/detail/loop_remover.hpp"
#include "perfhist/detail/row_table.hpp"

namespace perfhist::detail {

/// Turns a sample's branch stack into rows of the tables that are kept. All that can fail is in `prepare`,
/// which leaves at most empty rows, so a sample is added whole or not at all.
class BranchIngest {
 public:
  BranchIngest(Store& store, Budget& budget, Ingest& ingest, const Retention& retention)
      : store_(store), budget_(budget), ingest_(ingest), retention_(retention) {}

  /// `row` is the sample's own. Returns false if a total could overflow.
  [[nodiscard]] bool prepare(const Sample& sample, std::int32_t pid, const RowRecord& row,
                             RowTables& tables) {
    branches_.clear();
    std::int64_t cycles = 0;
    for (const Branch& branch : sample.branches) {
      if (branch.from == 0 && branch.to == 0) continue;
      branches_.push_back(branch);
      cycles += branch.cycles;
    }
    // As in perf, the newest branch tells whether the stack counts cycles.
    saw_cycles_ = !branches_.empty() && branches_[0].cycles != 0;
    count_ = row.weight.count;
    const auto size = static_cast<std::int64_t>(branches_.size());
    Weight most{size + 1, size + cycles + 1};
    if (count_ == INT64_MIN || row.weight.period == INT64_MIN || !multiply(most, std::abs(count_)))
      return false;
    most.period = std::max(most.period, std::abs(row.weight.period));

    additions_.clear();
    history_sums_.clear();
    const auto [user, kernel] = ingest_.maps_for(sample, pid);
    const AddressSpace space = AddressSpace::any(user, *kernel);
    const auto add = [&](Table table, const List& list, const Weight& weight) {
      const auto index = static_cast<std::size_t>(table);
      additions_.push_back(
          {index, budget_.row_for(tables[index], table, row.context, store_.intern(list)), weight});
    };
    if (retention_.keeps(dimension::branches)) prepare_branches(space, add);
    if (retention_.keeps(dimension::blocks) && saw_cycles_)
      prepare_blocks(space, sample.has_all_branches, add);
    if (retention_.keeps(dimension::histories)) {
      add(Table::histories, history_of(space, row), row.weight);
      RowTable& histories = tables[additions_.back().table];
      if (budget_.is_overflow(histories[additions_.back().row])) history_sums_.clear();
      histories.sums(additions_.back().row, history_sums_.size());
    }
    return std::all_of(tables.begin() + 1, tables.end(),
                       [&](const RowTable& rows) { return rows.has_room(most); });
  }

  void commit(RowTables& tables) {
    for (const auto& [table, row, weight] : additions_)
      tables[table].set(row, tables[table][row].weight + weight);
    if (history_sums_.empty()) return;
    tables[additions_.back().table].add_sums(additions_.back().row, history_sums_,
                                             static_cast<double>(count_));
  }

  bool saw_cycles() const { return saw_cycles_; }

 private:
  struct Addition {
    std::size_t table;
    std::uint32_t row;
    Weight weight;
  };

  void prepare_branches(const AddressSpace& space, const auto& add) {
    const Branch* last = nullptr;
    for (const Branch& branch : branches_) {
      if (last != nullptr && last->from == branch.from && last->to == branch.to &&
          last->cycles == branch.cycles && last->flags == branch.flags) {  // A tight loop.
        additions_.back().weight += {count_, count_};
        continue;
      }
      last = &branch;
      const std::array<std::uint32_t, 4> words{
          ingest_.locate(space, branch.to), ingest_.locate(space, branch.from), branch.cycles, branch.flags};
      add(Table::branches, {ListKind::branch, words}, {count_, count_});
    }
  }

  /// A branch's cycles are those of the block from the older branch's target to its own source.
  void prepare_blocks(const AddressSpace& space, bool knows_starts, const auto& add) {
    for (std::size_t index = 0; index < branches_.size(); ++index) {
      const Branch& branch = branches_[index];
      if (branch.cycles == 0) continue;
      const bool has_start = knows_starts && index + 1 < branches_.size();
      const std::array ends{ingest_.locate(space, branch.from),
                            has_start ? ingest_.locate(space, branches_[index + 1].to) : 0};
      add(Table::blocks, {ListKind::block, std::span(ends).first(has_start ? 2 : 1)},
          {count_, count_ * branch.cycles});
    }
  }

  List history_of(const AddressSpace& space, const RowRecord& row) {
    const std::span<const LoopRemover::Step> steps = loops_.remove_loops(branches_);
    const List stack = store_.tables().list(row.stack);
    words_.assign(1, stack.ids[0]);
    for (const LoopRemover::Step& step : steps) {
      words_.push_back(ingest_.locate(space, step.branch.to));
      words_.push_back(ingest_.locate(space, step.branch.from));
      history_sums_.insert(history_sums_.end(), step.sums.begin(), step.sums.end());
    }
    words_.insert(words_.end(), stack.ids.begin() + (stack.kind == ListKind::chain ? 0 : 1), stack.ids.end());
    for (const LoopRemover::Step& step : steps) words_.push_back(kinds_of(step.branch));
    words_.push_back(static_cast<std::uint32_t>(steps.size()));
    return {ListKind::history, words_};
  }

  Store& store_;
  Budget& budget_;
  Ingest& ingest_;
  const Retention& retention_;
  LoopRemover loops_;
  std::vector<Branch> branches_;
  std::vector<Addition> additions_;  // A history is the last.
  std::vector<double> history_sums_;
  std::vector<std::uint32_t> words_;
  std::int64_t count_ = 0;
  bool saw_cycles_ = false;
};

}  // namespace perfhist::detail
