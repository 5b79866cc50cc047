#pragma once
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/add_sample.hpp"
#include "perfhist/evsel.hpp"

namespace PERFHIST_NAMESPACE {
namespace detail {

[[gnu::noinline]] inline Status add_with_branches(EvlistState& state, EvselRows& event, const Sample& sample,
                                                  RowId row, const InternedSample& interned) {
  if (!state.branch_rows.reserve(event, sample, pid_of(state, sample), event[Table::samples][row]) ||
      !state.writer.add(event, row, interned)) {
    return total_overflows();
  }
  state.branch_rows.add(event);
  return {};
}

}  // namespace detail

[[gnu::flatten, gnu::hot]] PERFHIST_FUNCTION Status Evsel::add(const Sample& sample) {
  using namespace detail;
  EvlistState& state = *state_;
  EvselRows& event = *rows_;
  const Budget::Scope scope = state.writer.within_cap();
  InternedSample interned;
  PERFHIST_TRY(intern_sample(state, sample, event.traits, interned));
  const RowId row = state.writer.reserve(event, interned);
  if (!sample.branches.empty()) return add_with_branches(state, event, sample, row, interned);
  return state.writer.add(event, row, interned) ? Status() : total_overflows();
}

PERFHIST_FUNCTION const Weight& Evsel::total() const { return (*rows_)[Table::samples].total(); }

PERFHIST_FUNCTION std::int64_t Evsel::scale() const { return state_->writer.scale(); }

PERFHIST_FUNCTION std::size_t Evsel::nr_rows() const { return (*rows_)[Table::samples].nr_live(); }

PERFHIST_FUNCTION bool Evsel::has_callchains() const { return rows_->traits.has_callchains; }

PERFHIST_FUNCTION bool Evsel::has_branches() const { return rows_->traits.has_branches; }

PERFHIST_FUNCTION bool Evsel::has_cycles() const { return rows_->traits.has_cycles; }

PERFHIST_FUNCTION bool Evsel::is_unwound() const { return rows_->traits.is_unwound; }

PERFHIST_FUNCTION bool Evsel::is_default() const { return rows_->traits.is_default; }

PERFHIST_FUNCTION bool Evsel::has_spans() const { return rows_->traits.has_spans; }

PERFHIST_FUNCTION bool Evsel::is_logged() const { return state_->writer.log().has_event(index_); }

PERFHIST_FUNCTION Evsel::Evsel(detail::EvlistState& state, std::uint32_t index, std::string name,
                               std::string unit)
    : state_(&state),
      rows_(&state.writer.add_event()),
      index_(index),
      name_(std::move(name)),
      unit_(std::move(unit)) {}

}  // namespace PERFHIST_NAMESPACE
