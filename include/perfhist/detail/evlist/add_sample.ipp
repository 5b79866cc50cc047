#pragma once
#include <span>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/add_sample.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::noinline]] inline Status intern_frame_ids(EvlistState& state, const Sample& sample, StackId& stack) {
  std::vector<LocationId>& chain = state.pinned_chain;
  chain.clear();
  for (const InternedId id : sample.frame_ids) {
    const Pins::Pin* frame = state.pins.find(id, Pins::Kind::frame);
    if (frame == nullptr) return Pins::stale();
    chain.push_back(frame->location());
  }
  const Sample located{.ip = sample.ip, .internal = {.chain = chain}};
  const auto* context = state.pins.find(sample.context_id, Pins::Kind::context);
  stack = state.interner.intern_stack(
      located, pid_of(state, sample),
      context != nullptr ? state.store.tables().contexts[context->context()].mode : sample.context.mode);
  return {};
}

[[gnu::flatten, gnu::hot]] PERFHIST_FUNCTION Status intern_sample(EvlistState& state, const Sample& sample,
                                                                  EvselTraits& traits,
                                                                  InternedSample& interned) {
  PERFHIST_TRY(check(sample));
  const bool has_context_id = sample.context_id != InternedId{},
             has_stack_id = sample.stack_id != InternedId{};
  const Pins::Pin* context =
      has_context_id ? state.pins.find(sample.context_id, Pins::Kind::context) : nullptr;
  const Pins::Pin* stack = has_stack_id ? state.pins.find(sample.stack_id, Pins::Kind::stack) : nullptr;
  if ((has_context_id && context == nullptr) || (has_stack_id && stack == nullptr)) return Pins::stale();
  if (!sample.frame_ids.empty()) PERFHIST_TRY(intern_frame_ids(state, sample, interned.stack));

  interned.time = sample.time;
  interned.weight = sample.weight;
  interned.context = context != nullptr ? state.interner.context_at(context->context(), sample.time)
                                        : state.interner.intern_context(sample.context, sample.time,
                                                                        sample.internal.is_debit);
  if (stack != nullptr) {
    interned.stack = stack->stack();
  } else if (sample.frame_ids.empty()) {
    interned.stack = state.interner.intern_stack(
        sample, pid_of(state, sample),
        context != nullptr ? state.store.tables().contexts[context->context()].mode : sample.context.mode);
  }
  traits.has_callchains |= stack != nullptr ? stack->has_callchain : sample.has_callchain();
  return {};
}

[[gnu::noinline]] inline Status add_with_branches(EvlistState& state, EvselRows& event, const Sample& sample,
                                                  RowId row, const InternedSample& interned) {
  if (!state.branch_rows.reserve(event, sample, pid_of(state, sample), event[Table::samples][row]) ||
      !state.writer.add(event, row, interned)) {
    return total_overflows();
  }
  state.branch_rows.add(event);
  return {};
}

[[gnu::noinline, gnu::flatten, gnu::hot]] PERFHIST_FUNCTION Status add_sample(EvlistState& state,
                                                                              EvselRows& event,
                                                                              const Sample& sample) {
  const Budget::Scope scope = state.writer.within_cap();
  InternedSample interned;
  PERFHIST_TRY(intern_sample(state, sample, event.traits, interned));
  const RowId row = state.writer.reserve(event, interned);
  if (!sample.branches.empty()) return add_with_branches(state, event, sample, row, interned);
  return state.writer.add(event, row, interned) ? Status() : total_overflows();
}

}  // namespace PERFHIST_NAMESPACE::detail
