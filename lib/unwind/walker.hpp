// The one walk up a stack: of a recording, of a host's copy, and of this very thread.
#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "arch/arch.hpp"
#include "perfhist/status.hpp"
#include "unwind/expression.hpp"

namespace PERFHIST_NAMESPACE::unwind {

using detail::UnwindRule;

/// Why a walk has ended.
enum class Outcome : std::uint8_t {
  whole,
  stack_too_short,
  no_rule,
  no_file,
  other_stack,
  full,
  nr_outcomes
};

/// As a host is told.
inline ErrorCode code_of(Outcome outcome) {
  return outcome == Outcome::whole  ? ErrorCode::ok
         : outcome == Outcome::full ? ErrorCode::limit
                                    : ErrorCode::truncated;
}

/// What is known of the frame that a walk has reached.
struct State {
  std::array<std::uint64_t, detail::kMostRegisters> registers{};
  std::uint64_t address_mask = UINT64_MAX;  ///< The bits of a return address that are no signature.
  std::uint64_t callee = 0;                 ///< The address of the frame before, or 0.
  bool is_interrupted = true;               ///< Its address is not a return address.
  bool knows_stack_pointer = true;          ///< If not, the register has a lower bound.
  bool has_left_the_stack = false;          ///< A signal's handler ran on a stack of its own.
};

/// As in perf, a caller's address is one less than its return address. A signal's trampoline and the code
/// that the signal interrupted made no call, and keep their own address.
///
/// `Source` has the process:
/// - `load(address)` gives an optional word of its memory.
/// - `rule_at(address, is_interrupted)` gives a rule, or null.
/// - `is_code(address)` and `is_vdso(address)` tell what is mapped.
/// - `dead_end(address)` gives the `Outcome` for code with no rules that leads nowhere.
/// - `append(address)` takes a frame, unless `is_full()`.
template <typename Source>
class Walker {
 public:
  Walker(Source& source, const arch::Registers& layout, State& state)
      : source_(source), layout_(layout), state_(state) {}

  /// Appends one frame and moves on to its caller, or says why the walk ends. After `Outcome::full` it can go
  /// on.
  std::optional<Outcome> next() {
    const std::uint64_t address = program_counter() - (state_.is_interrupted ? 0 : 1);
    if (program_counter() == 0 && !state_.is_interrupted) return Outcome::whole;
    const UnwindRule* rule = source_.rule_at(address, state_.is_interrupted);
    if (rule == nullptr && state_.callee != 0 && !source_.is_code(address))
      return source_.dead_end(state_.callee);
    if (source_.is_full()) return Outcome::full;
    if (layout_.signal_frame) {
      const std::optional<std::uint64_t> frame = find_signal_frame(*layout_.signal_frame);
      const std::uint64_t trampoline = state_.registers[layout_.return_address] & state_.address_mask;
      // The vdso calls no other code, so only a signal's handler returns into it.
      if (frame ? program_counter() - trampoline <= layout_.signal_frame->trampoline_size
                : (rule == nullptr || rule->is_trampoline) && !state_.is_interrupted &&
                      source_.is_vdso(program_counter()) && !source_.is_vdso(state_.callee)) {
        source_.append(state_.callee = program_counter());
        if (!frame && !state_.knows_stack_pointer) return Outcome::no_rule;
        return step_over_signal(*layout_.signal_frame, frame.value_or(stack_pointer()));
      }
      if (frame && rule == nullptr)
        rule = layout_.frameless_rule;  // A handler that has not yet made a frame.
    }
    source_.append(state_.callee = rule != nullptr && rule->is_trampoline ? program_counter() : address);
    const std::optional<Outcome> end = leave_frame(rule, address);
    return end && *end != Outcome::whole && state_.has_left_the_stack ? Outcome::other_stack : end;
  }

 private:
  using How = UnwindRule::How;

  /// A signal's handler that is further from the code that it interrupted has a stack of its own.
  static constexpr std::uint64_t kLargestSignalFrame = std::uint64_t{64} << 10;

  std::uint64_t& stack_pointer() { return state_.registers[layout_.stack_pointer]; }
  std::uint64_t& frame_pointer() { return state_.registers[layout_.frame_pointer]; }
  std::uint64_t& program_counter() { return state_.registers[layout_.program_counter]; }

  std::optional<Outcome> leave_frame(const UnwindRule* rule, std::uint64_t address) {
    if (rule == nullptr)
      return step_by_frame_pointer() ? std::nullopt : std::optional(source_.dead_end(address));
    if (rule->is_outermost) return Outcome::whole;
    if (rule->switches_stacks != UnwindRule::Switch::never) [[unlikely]]
      return step_over_switch(*rule) ? std::nullopt : std::optional(Outcome::other_stack);
    if (!state_.knows_stack_pointer && !recover_stack_pointer(*rule)) [[unlikely]]
      return Outcome::no_rule;
    return step(*rule) ? std::nullopt : std::optional(Outcome::stack_too_short);
  }

  /// In a function that realigns its stack, GCC finds the saved registers from the frame pointer, and keeps
  /// those rules after that has been popped. It then no longer points into the frame.
  bool has_popped_its_base(const UnwindRule& rule, std::uint64_t frame) {
    const UnwindRule::Saved* base = rule.find(layout_.frame_pointer);
    return !rule.is_signal && !rule.frame.has_expression() && base != nullptr &&
           base->how == How::at_expression && (frame_pointer() < stack_pointer() || frame_pointer() >= frame);
  }

  /// Leaves `value` alone if it returns false. An optional result would be copied through memory, which
  /// stalls each step.
  bool find_value(const UnwindRule& rule, const UnwindRule::Saved& saved, std::uint64_t frame,
                  std::uint64_t& value) {
    const auto take = [&](std::optional<std::uint64_t> found) { return found && (value = *found, true); };
    const auto operand = static_cast<std::uint64_t>(saved.operand);
    if (saved.how == How::at_offset) [[likely]]
      return take(source_.load(frame + operand));
    if (saved.how == How::is_offset) return take(frame + operand);
    if (saved.how == How::in_register) return take(state_.registers[operand]);
    if (saved.how == How::at_expression && has_popped_its_base(rule, frame)) return false;
    const std::optional<std::uint64_t> result =
        evaluate(rule.expression_of(saved), frame, std::span(state_.registers).first(layout_.count), source_);
    return take(result && saved.how == How::at_expression ? source_.load(*result) : result);
  }

  /// False if the stack does not reach far enough, or the rule makes no sense.
  bool step(const UnwindRule& rule) {
    std::uint64_t frame = 0;
    if (!find_value(rule, rule.frame, state_.registers[rule.frame.number], frame)) return false;
    // The stack grows down, so a frame that does not lie further up would be a loop. But a signal's handler
    // may have a stack of its own.
    if (frame < stack_pointer() && !rule.is_trampoline) return false;
    // Expressions read this frame's registers, so the caller's are set only at the end.
    std::array<std::uint64_t, detail::kMostRegisters> values;
    for (const UnwindRule::Saved& saved : rule.saved()) {
      // A register that was already popped has its place below the stack pointer. It keeps its present value.
      values[saved.number] = state_.registers[saved.number];
      if (!find_value(rule, saved, frame, values[saved.number]) && saved.number == layout_.return_address)
        return false;
    }
    const std::uint64_t old_stack = stack_pointer(), old_address = program_counter();
    for (const UnwindRule::Saved& saved : rule.saved()) state_.registers[saved.number] = values[saved.number];
    stack_pointer() = frame;
    if (!rule.is_signal || rule.find(layout_.program_counter) == nullptr)
      program_counter() = state_.registers[layout_.return_address] & state_.address_mask;
    state_.is_interrupted = rule.is_signal;
    state_.knows_stack_pointer = true;
    if (rule.is_trampoline) state_.has_left_the_stack |= frame - old_stack > kLargestSignalFrame;
    return frame != old_stack || program_counter() != old_address;
  }

  bool step_by_frame_pointer() {
    if (!step(*layout_.frame_pointer_rule)) return false;
    state_.knows_stack_pointer = !layout_.has_floating_records;
    return true;
  }

  /// Where `rule` has the frame record, as an offset from the stack pointer.
  std::optional<std::uint64_t> record_offset(const UnwindRule& rule) const {
    const UnwindRule::Saved *record = rule.find(layout_.frame_pointer),
                            *link = rule.find(layout_.return_address);
    if (rule.frame.has_expression() || rule.frame.number != layout_.stack_pointer || record == nullptr ||
        link == nullptr || record->how != How::at_offset || link->how != How::at_offset ||
        link->operand != std::int64_t{record->operand} + 8)
      return std::nullopt;
    return static_cast<std::uint64_t>(std::int64_t{rule.frame.operand} + record->operand);
  }

  bool has_record_at_frame_pointer(const UnwindRule& rule) {
    return record_offset(rule) == frame_pointer() - stack_pointer();
  }

  /// The frame pointer is still known, so a frame that has a record can be found from that.
  bool recover_stack_pointer(const UnwindRule& rule) {
    constexpr std::uint64_t kAlignment = 16;
    if (!rule.frame.has_expression() && rule.frame.number == layout_.frame_pointer) return true;
    const std::optional<std::uint64_t> offset = record_offset(rule);
    const std::uint64_t recovered = frame_pointer() - offset.value_or(0);
    if (!offset || recovered < stack_pointer() || recovered % kAlignment != 0) return false;
    stack_pointer() = recovered;
    return true;
  }

  [[gnu::noinline]] bool step_over_switch(const UnwindRule& rule) {
    const bool has_frame_pointer = rule.switches_stacks == UnwindRule::Switch::with_frame_pointer;
    if (!state_.knows_stack_pointer) return has_frame_pointer && step_by_frame_pointer();
    if (has_frame_pointer && has_record_at_frame_pointer(rule)) return step(rule);
    if (!has_frame_pointer || state_.is_interrupted) {
      // The frame pointer may be the caller's, as in a prologue. If it fits the caller that the rule leads
      // to, then the stack pointer has not been moved.
      const State before = state_;
      if (step(rule)) {
        frame_pointer() = before.registers[layout_.frame_pointer];
        const UnwindRule* caller = source_.rule_at(program_counter() - 1, false);
        if (caller != nullptr && has_record_at_frame_pointer(*caller)) return true;
      }
      state_ = before;
    }
    return has_frame_pointer && step_by_frame_pointer();
  }

  /// It is known by its contents, so that the trampoline's file need not be at hand.
  std::optional<std::uint64_t> find_signal_frame(const arch::SignalFrame& shape) {
    const std::uint64_t record = frame_pointer();
    if (record < stack_pointer() || record - stack_pointer() < shape.size) return std::nullopt;
    const std::uint64_t frame = state_.knows_stack_pointer ? stack_pointer() : record - shape.size;
    const auto interrupted = [&](std::uint64_t number) {
      return source_.load(frame + shape.registers + 8 * number);
    };
    const std::optional<std::uint64_t> link = interrupted(layout_.return_address);
    const bool is_signal =
        link.value_or(0) != 0 && link == source_.load(record + 8) &&
        interrupted(layout_.frame_pointer) == source_.load(record) &&
        interrupted(layout_.stack_pointer).value_or(1) % 16 == 0 &&
        interrupted(layout_.program_counter).value_or(1) % layout_.instruction_alignment == 0;
    return is_signal ? std::optional(frame) : std::nullopt;
  }

  std::optional<Outcome> step_over_signal(const arch::SignalFrame& shape, std::uint64_t frame) {
    for (std::size_t number = 0; number < layout_.count; ++number) {
      const std::optional<std::uint64_t> value = source_.load(frame + shape.registers + 8 * number);
      if (!value) return Outcome::stack_too_short;
      state_.registers[number] = *value;
    }
    state_.is_interrupted = state_.knows_stack_pointer = true;
    state_.has_left_the_stack |= stack_pointer() - frame > kLargestSignalFrame;
    return std::nullopt;
  }

  Source& source_;
  const arch::Registers& layout_;
  State& state_;
};

}  // namespace PERFHIST_NAMESPACE::unwind
