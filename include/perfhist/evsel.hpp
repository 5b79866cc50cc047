#pragma once
#include <cstdint>
#include <string>
#include <utility>

#include "perfhist/detail/evlist_state.hpp"
#include "perfhist/detail/intern_sample.hpp"
#include "perfhist/detail/prefetch.hpp"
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
  [[gnu::flatten, gnu::hot]] Status add(const Sample& sample) {
    const detail::Budget::Scope scope(state_->budget);
    detail::RowRecord row{};
    PERFHIST_TRY(detail::intern_sample(*state_, sample, traits_, row));
    const std::uint32_t id = state_->budget.row_for(tables_[0], Table::samples, row.context, row.stack);
    if (!sample.branches.empty()) return add_with_branches(sample, id, row.weight);
    return add_to_row(id, row.weight, sample.weight.count) ? Status() : detail::total_overflows();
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

  bool add_to_row(std::uint32_t id, const Weight& scaled, std::int64_t count) {
    if (!tables_[0].add(id, scaled)) return false;
    if (state_->budget.is_overflow(tables_[0][id])) state_->overflowed_samples += magnitude(count);
    return true;
  }

  [[gnu::noinline]] Status add_with_branches(const Sample& sample, std::uint32_t id, const Weight& scaled) {
    detail::BranchIngest& branches = state_->branch_ingest;
    const detail::RowRecord row{tables_[0][id].context, tables_[0][id].stack, scaled};
    if (!branches.prepare(sample, detail::pid_of(*state_, sample), row, tables_) ||
        !add_to_row(id, scaled, sample.weight.count))
      return detail::total_overflows();
    branches.commit(tables_);
    traits_.include({.has_branches = true, .has_cycles = branches.saw_cycles()});
    return {};
  }

  /// The short way for a sample that is only ids and has been added before, as its stack's pin remembers the
  /// row. Returns false, and does nothing, if it must go the long way.
  [[gnu::always_inline]] bool add_again(std::uint64_t stack_id, std::uint64_t context_id,
                                        const Weight& weight, std::uint64_t time) {
    using Kind = detail::Pins::Kind;
    const detail::Pins::Pin* stack = state_->pins.find(stack_id, Kind::stack);
    if (stack == nullptr || state_->retention.keeps(dimension::time)) return false;
    detail::ContextId context = state_->ingest.plain_context();
    if (context_id != 0) {
      const detail::Pins::Pin* pin = state_->pins.find(context_id, Kind::context);
      context = pin != nullptr ? pin->target : kNone;
    }
    detail::RowTable& rows = tables_[0];
    if (stack->row >= rows.size() || rows[stack->row].stack != stack->target ||
        rows[stack->row].context != context)
      stack->row = rows.find(state_->store, context, stack->target);
    Weight scaled = weight;
    if (stack->row == kNone || !detail::multiply(scaled, state_->scale) || !rows.add(stack->row, scaled))
      return false;
    state_->store.see(context, time);
    traits_.has_callchains |= stack->has_callchain;
    return true;
  }

  /// Starts to fetch what `add_again` will need: first the pin, and some samples later its row.
  void prefetch_row(std::uint64_t stack_id) const {
    const detail::Pins::Pin* stack = state_->pins.find(stack_id, detail::Pins::Kind::stack);
    if (stack != nullptr && stack->row < tables_[0].size())
      detail::fetch_soon(&tables_[0][stack->row].weight);
  }

  detail::EvlistState* state_;
  std::uint32_t index_;
  EventGroup group_;
  std::string name_;
  std::string unit_;
  detail::RowTables tables_;
  detail::EvselTraits traits_;
};

}  // namespace perfhist
