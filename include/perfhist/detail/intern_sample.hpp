#pragma once
#include "perfhist/detail/evlist_state.hpp"
#include "perfhist/detail/row_table.hpp"

namespace perfhist::detail {

/// What an event's samples came with, kept or not.
struct EvselTraits {
  bool has_callchains = false;
  bool has_branches = false;
  bool has_cycles = false;
  bool is_unwound = false;
  bool is_default = false;

  void include(const EvselTraits& other) {
    has_callchains |= other.has_callchains;
    has_branches |= other.has_branches;
    has_cycles |= other.has_cycles;
    is_unwound |= other.is_unwound;
    is_default |= other.is_default;
  }
};

/// The process whose maps a sample's addresses refer to. Its context id must be good.
inline std::int32_t pid_of(const EvlistState& state, const Sample& sample) {
  if (sample.context_id == InternedId{}) return sample.context.pid;
  return state.pins.find(static_cast<std::uint64_t>(sample.context_id), Pins::Kind::context)->pid;
}

/// Checks a sample, and turns it into the row that it adds to.
inline Status intern_sample(EvlistState& state, const Sample& sample, EvselTraits& traits, RowRecord& row) {
  PERFHIST_TRY(check(sample));
  row.weight = sample.weight;
  if (!multiply(row.weight, state.scale)) return total_overflows();
  const auto context_id = static_cast<std::uint64_t>(sample.context_id);
  const auto stack_id = static_cast<std::uint64_t>(sample.stack_id);
  const Pins::Pin* context = context_id != 0 ? state.pins.find(context_id, Pins::Kind::context) : nullptr;
  const Pins::Pin* stack = stack_id != 0 ? state.pins.find(stack_id, Pins::Kind::stack) : nullptr;
  if ((context_id != 0 && context == nullptr) || (stack_id != 0 && stack == nullptr)) return Pins::stale();

  row.context = context != nullptr
                    ? state.ingest.context_at(context->target, sample.time)
                    : state.ingest.intern_context(sample.context, sample.time, sample.internal.is_debit);
  row.stack = stack != nullptr ? stack->target
                               : state.ingest.intern_stack(
                                     sample, pid_of(state, sample),
                                     context != nullptr ? state.store.tables().contexts[context->target].mode
                                                        : sample.context.mode);
  traits.has_callchains |= stack != nullptr ? stack->has_callchain : sample.has_callchain();
  return {};
}

}  // namespace perfhist::detail
