// From a host's sample, with its interned ids resolved, to the row writer.
#pragma once
#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The process whose maps a sample's addresses refer to. A context id in the sample must be live.
inline std::int32_t pid_of(const EvlistState& state, const Sample& sample) {
  if (sample.context_id == InternedId{}) return sample.context.pid;
  return state.pins.find(sample.context_id, Pins::Kind::context)->pid;
}

/// Checks a sample and turns it into ids. Notes in `traits` whether it has a callchain.
inline Status intern_sample(EvlistState& state, const Sample& sample, EvselTraits& traits,
                            InternedSample& interned) {
  PERFHIST_TRY(check(sample));
  const bool has_context_id = sample.context_id != InternedId{},
             has_stack_id = sample.stack_id != InternedId{};
  const Pins::Pin* context =
      has_context_id ? state.pins.find(sample.context_id, Pins::Kind::context) : nullptr;
  const Pins::Pin* stack = has_stack_id ? state.pins.find(sample.stack_id, Pins::Kind::stack) : nullptr;
  if ((has_context_id && context == nullptr) || (has_stack_id && stack == nullptr)) return Pins::stale();

  interned.time = sample.time;
  interned.weight = sample.weight;
  interned.context = context != nullptr ? state.interner.context_at(context->context(), sample.time)
                                        : state.interner.intern_context(sample.context, sample.time,
                                                                        sample.internal.is_debit);
  const Mode mode =
      context != nullptr ? state.store.tables().contexts[context->context()].mode : sample.context.mode;
  interned.stack =
      stack != nullptr ? stack->stack() : state.interner.intern_stack(sample, pid_of(state, sample), mode);
  traits.has_callchains |= stack != nullptr ? stack->has_callchain : sample.has_callchain();
  return {};
}

/// A shortcut for a sample that is only ids and whose row exists, which the stack's pin remembers. Returns
/// false, and adds nothing, if the sample needs `add_sample`.
[[gnu::always_inline]] inline bool try_add_by_id(EvlistState& state, EvselRows& event, InternedId stack_id,
                                                 InternedId context_id, const Weight& weight,
                                                 std::uint64_t time) {
  const Pins::Pin* stack = state.pins.find(stack_id, Pins::Kind::stack);
  if (stack == nullptr ||
      (state.retention.kept() & (dimension::time | dimension::distributions | dimension::time_log)) != 0)
    return false;
  ContextId context = state.interner.plain_context();
  if (context_id != InternedId{}) {
    const Pins::Pin* pin = state.pins.find(context_id, Pins::Kind::context);
    context = pin != nullptr ? pin->context() : kNoId;
  }
  const RowTable& rows = event[Table::samples];
  if (!rows.is_row_of(stack->row, context, stack->stack()))
    stack->row = rows.find(state.store, context, stack->stack());
  if (stack->row == kNoId || !state.writer.add(event, stack->row, {time, context, stack->stack(), weight}))
    return false;
  state.store.see(context, time);
  event.traits.has_callchains |= stack->has_callchain;
  return true;
}

/// Starts to fetch what `try_add_by_id` will read: the pin of a later sample, and the row of a sooner one.
inline void prefetch_by_id(const EvlistState& state, const EvselRows& event, InternedId later,
                           InternedId sooner) {
  state.pins.prefetch(later);
  if (const Pins::Pin* stack = state.pins.find(sooner, Pins::Kind::stack))
    event[Table::samples].prefetch(stack->row);
}

}  // namespace PERFHIST_NAMESPACE::detail
