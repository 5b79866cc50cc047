#pragma once
#include <cstdint>
#include <string>
#include <utility>

#include "perfhist/detail/evlist_state.hpp"
#include "perfhist/detail/intern_sample.hpp"
#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace perfhist {

/// Events that were counted together, and that perf shows side by side.
struct EventGroup {
  std::uint32_t leader = kNone;  ///< The index of its first evsel; `kNone` for no group.
  std::string name;              ///< May be empty.
};

/// One event and its rows: (context, stack) -> count and period. It belongs to an `Evlist`, and writing to
/// it writes to that.
class Evsel {
 public:
  Evsel(Evsel&&) = default;

  /// Adds nothing if it fails or throws. A repeated sample allocates nothing.
  Status add(const Sample& sample) {
    const detail::Budget::Scope scope(state_->budget);
    const Result<detail::RowRecord> row = detail::intern_sample(*state_, sample, traits_);
    if (!row.ok()) return row.status();
    detail::RowTable& rows = tables_[0];
    const std::uint32_t id = state_->budget.row_for(rows, Table::samples, row->context, row->stack);
    detail::BranchIngest& branches = state_->branch_ingest;
    if (!sample.branches.empty() &&
        !branches.prepare(sample, detail::pid_of(*state_, sample),
                          {rows[id].context, rows[id].stack, row->weight}, tables_)) {
      return detail::total_overflows();
    }
    if (!rows.add(id, row->weight)) return detail::total_overflows();
    if (state_->budget.is_overflow(rows[id])) state_->overflowed_samples += magnitude(sample.weight.count);
    if (sample.branches.empty()) return {};
    branches.commit(tables_);
    traits_.include({.has_branches = true, .has_cycles = branches.saw_cycles()});
    return {};
  }

  const std::string& name() const { return name_; }
  /// Of the period, such as "nanoseconds".
  const std::string& unit() const { return unit_; }
  /// In units of 1/`scale()`.
  const Weight& total() const { return tables_[0].total(); }
  std::int64_t scale() const { return state_->scale; }
  std::size_t nr_rows() const { return tables_[0].nr_live(); }
  /// Whether any sample came with a callchain, kept or not.
  bool has_callchains() const { return traits_.has_callchains; }
  /// Likewise with a branch stack, and with one that counts cycles.
  bool has_branches() const { return traits_.has_branches; }
  bool has_cycles() const { return traits_.has_cycles; }
  /// Its stacks were unwound from DWARF, so perf would show their inlined frames.
  bool is_unwound() const { return traits_.is_unwound; }
  /// Its profile names it as the event to show first.
  bool is_default() const { return traits_.is_default; }
  const EventGroup& group() const { return group_; }
  /// In its evlist.
  std::uint32_t index() const { return index_; }

 private:
  friend struct detail::Access;
  Evsel(detail::EvlistState& state, std::uint32_t index, std::string name, std::string unit)
      : state_(&state), index_(index), name_(std::move(name)), unit_(std::move(unit)) {}

  detail::EvlistState* state_;
  std::uint32_t index_;
  EventGroup group_;
  std::string name_;
  std::string unit_;
  detail::RowTables tables_;
  detail::EvselTraits traits_;
};

}  // namespace perfhist
