#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/branch_rows.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::flatten]] PERFHIST_FUNCTION bool BranchRows::reserve(EvselRows& event, const Sample& sample,
                                                            std::int32_t pid, const RowRecord& row) {
  branches_.clear();
  std::int64_t cycles = 0;
  for (const Branch& branch : sample.branches) {
    if (branch.from == 0 && branch.to == 0) continue;
    branches_.push_back(branch);
    cycles += branch.cycles;
  }
  saw_cycles_ = cycles != 0;
  count_ = sample.weight.count;
  const auto size = static_cast<std::int64_t>(branches_.size());
  Weight most{size + 1, size + cycles + 1};
  if (count_ == INT64_MIN || sample.weight.period == INT64_MIN || !multiply(most, std::abs(count_)))
    return false;
  most.period = std::max(most.period, std::abs(sample.weight.period));

  additions_.clear();
  history_sums_.clear();
  const auto [user, kernel] = interner_.maps().of(sample, pid);
  const AddressSpace space = AddressSpace::any(user, *kernel);
  const auto add = [&](Table table, const Stack& stack, const Weight& weight) {
    additions_.push_back({table, writer_.reserve(event, table, row.context, store_.intern(stack)), weight});
  };
  if (retention_.keeps(dimension::branches)) prepare_branches(space, add);
  if (retention_.keeps(dimension::blocks) && saw_cycles_) prepare_blocks(space, sample.has_all_branches, add);
  if (retention_.keeps(dimension::histories)) {
    const StackId history = store_.intern(history_of(space, row));
    additions_.push_back({Table::histories,
                          writer_.reserve(event, Table::histories, row.context, history, {history_sums_}),
                          sample.weight});
  }
  return std::all_of(kAllTables.begin() + 1, kAllTables.end(),
                     [&](Table table) { return writer_.has_room(event[table], most); });
}

[[gnu::flatten]] PERFHIST_FUNCTION void BranchRows::add(EvselRows& event) {
  for (const auto& [table, row, weight] : additions_) {
    writer_.add(event, table, row, {weight, table == Table::histories ? Extras{history_sums_} : Extras{}});
  }
  event.traits.include({.has_branches = true, .has_cycles = saw_cycles_});
}

void BranchRows::prepare_branches(const AddressSpace& space, const auto& add) {
  const Branch* last = nullptr;
  for (const Branch& branch : branches_) {
    if (last != nullptr && last->from == branch.from && last->to == branch.to &&
        last->cycles == branch.cycles && last->flags == branch.flags) {  // A tight loop repeats one row.
      additions_.back().weight += {count_, count_};
      continue;
    }
    last = &branch;
    const std::array words{interner_.locate(space, branch.to), interner_.locate(space, branch.from),
                           plain_word(branch.cycles), plain_word(branch.flags)};
    add(Table::branches, {StackKind::branch, words}, {count_, count_});
  }
}

void BranchRows::prepare_blocks(const AddressSpace& space, bool knows_starts, const auto& add) {
  for (std::size_t index = 0; index < branches_.size(); ++index) {
    const Branch& branch = branches_[index];
    if (branch.cycles == 0) continue;
    const bool has_start = knows_starts && index + 1 < branches_.size();
    const std::array ends{interner_.locate(space, branch.from),
                          has_start ? interner_.locate(space, branches_[index + 1].to) : kNoId};
    add(Table::blocks, {StackKind::block, std::span(ends).first(has_start ? 2 : 1)},
        {count_, count_ * branch.cycles});
  }
}

PERFHIST_FUNCTION Stack BranchRows::history_of(const AddressSpace& space, const RowRecord& row) {
  const std::span<const LoopRemover::Step> steps = loops_.remove_loops(branches_);
  const Stack stack = store_.tables().stack(row.stack);
  words_.assign(1, stack.ids[0]);
  for (const LoopRemover::Step& step : steps) {
    words_.push_back(interner_.locate(space, step.branch.to));
    words_.push_back(interner_.locate(space, step.branch.from));
    for (const double sum : step.sums) history_sums_.push_back(sum * static_cast<double>(count_));
  }
  words_.insert(words_.end(), stack.ids.begin() + (stack.kind == StackKind::chain ? 0 : 1), stack.ids.end());
  for (const LoopRemover::Step& step : steps) words_.push_back(plain_word(kinds_of(step.branch)));
  words_.push_back(plain_word(static_cast<std::uint32_t>(steps.size())));
  return {StackKind::history, words_};
}

}  // namespace PERFHIST_NAMESPACE::detail
