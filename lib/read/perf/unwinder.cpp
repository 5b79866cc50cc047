#include "read/perf/unwinder.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

using enum UnwindRule::Opcode;

/// perf records no more of a stack.
constexpr std::uint64_t kLargestCopy = std::uint64_t{64} << 10;

std::optional<std::uint64_t> combine(std::uint8_t code, std::uint64_t a, std::uint64_t b) {
  switch (code) {
    case kDrop: return a;
    case kAnd: return a & b;
    case kMinus: return a - b;
    case kMul: return a * b;
    case kPlus: return a + b;
    case kShl: return a << b % 64;
    case kGe: return static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b);
    default: return std::nullopt;
  }
}

}  // namespace

void Unwinder::start(const Attr& attr, const SampleFields& fields, const Maps& maps) {
  if (const std::uint64_t now = objects_.nr_releases(); std::exchange(nr_releases_, now) != now) {
    std::ranges::fill(slots_, Slot{});
    numbers_.clear();
  }
  state_ = {};
  Cursor values(fields.user_registers, false);
  for (std::size_t bit = 0; bit < layout_.of_perf_bit.size(); ++bit) {
    if ((attr.sample_regs_user >> bit & 1) == 0) continue;
    const std::uint64_t value = values.u64();
    if (layout_.of_perf_bit[bit] >= 0)
      state_.registers[static_cast<std::size_t>(layout_.of_perf_bit[bit])] = value;
  }
  stack_ = fields.user_stack;
  hole_ = fields.hole;
  stack_start_ = state_.registers[layout_.stack_pointer];
  if (!layout_.signs_return_addresses) return;
  // No recording says how wide addresses are, but the vdso and the loader lie near the top.
  const auto width = std::max<std::uint64_t>(std::bit_width((maps.end() - 1) | stack_start_), 36);
  address_mask_ = UINT64_MAX >> (64 - width);
}

std::optional<std::uint64_t> Unwinder::find_linked_caller(const Attr& attr, const SampleFields& fields,
                                                          const Maps& maps, std::uint64_t address) {
  start(attr, fields, maps);
  const UnwindRule* rule = rule_at(maps, address);
  const std::uint64_t caller = state_.registers[layout_.return_address] & address_mask_;
  const auto is_link = [&](const UnwindRule::Saved& saved) { return saved.number == layout_.return_address; };
  if (rule == nullptr || rule->is_outermost || std::ranges::any_of(rule->saved, is_link)) return std::nullopt;
  return caller != 0 ? std::optional(caller) : std::nullopt;
}

Unwinder::Outcome Unwinder::dead_end(const Maps& maps, std::uint64_t address) {
  const Map* map = maps.find(address);
  const bool is_binary =
      map != nullptr && (map->dso->kind == DsoKind::file || map->dso->kind == DsoKind::vdso);
  const std::lock_guard lock(mutex_);
  return is_binary && !objects_.object_of(map->dso).is_known() ? Outcome::no_file : Outcome::no_rule;
}

Unwinder::Outcome Unwinder::unwind(const Attr& attr, const SampleFields& fields, const Maps& maps,
                                   std::vector<std::uint64_t>& chain) {
  constexpr std::size_t kMostFrames = kLargestCopy / 8;
  start(attr, fields, maps);
  for (std::size_t depth = 0; depth < kMostFrames; ++depth) {
    const std::uint64_t address = program_counter() - (state_.is_interrupted ? 0 : 1);
    const UnwindRule* rule = rule_at(maps, address);
    if (rule == nullptr && depth > 0 && maps.find(address) == nullptr) return dead_end(maps, chain.back());
    if (layout_.signal_frame) {
      const std::optional<std::uint64_t> frame = find_signal_frame();
      const std::uint64_t trampoline = state_.registers[layout_.return_address] & address_mask_;
      if (frame ? program_counter() - trampoline <= layout_.signal_frame->trampoline_size
                : (rule == nullptr || rule->is_trampoline) && !state_.is_interrupted &&
                      returns_into_vdso(maps, chain.back())) {
        chain.push_back(program_counter());
        if (!frame && !state_.knows_stack_pointer) return Outcome::no_rule;
        if (!step_over_signal(frame.value_or(stack_pointer()))) return Outcome::stack_too_short;
        continue;
      }
      if (frame && rule == nullptr) rule = &frameless_rule_;  // A handler that has not yet made a frame.
    }
    chain.push_back(rule != nullptr && rule->is_trampoline ? program_counter() : address);
    if (const std::optional<Outcome> end = leave_frame(maps, rule, address))
      return *end != Outcome::whole && state_.has_left_the_stack ? Outcome::other_stack : *end;
    if (program_counter() == 0 && !state_.is_interrupted) return Outcome::whole;
  }
  return Outcome::no_rule;
}

inline std::optional<Unwinder::Outcome> Unwinder::leave_frame(const Maps& maps, const UnwindRule* rule,
                                                              std::uint64_t address) {
  if (rule == nullptr) return step_by_frame_pointer() ? std::nullopt : std::optional(dead_end(maps, address));
  if (rule->is_outermost) return Outcome::whole;
  if (rule->switches_stacks != UnwindRule::Switch::never) [[unlikely]]
    return step_over_switch(maps, *rule) ? std::nullopt : std::optional(Outcome::other_stack);
  if (!state_.knows_stack_pointer && !recover_stack_pointer(*rule)) [[unlikely]]
    return Outcome::no_rule;
  return step(*rule) ? std::nullopt : std::optional(Outcome::stack_too_short);
}

bool Unwinder::step_by_frame_pointer() {
  if (!step(frame_pointer_rule_)) return false;
  state_.knows_stack_pointer = !layout_.has_floating_records;
  return true;
}

std::optional<std::uint64_t> Unwinder::record_offset(const UnwindRule& rule) const {
  const auto place_of = [&](unsigned number) {
    const auto saved = std::ranges::find(rule.saved, number, &UnwindRule::Saved::number);
    return saved != rule.saved.end() && saved->expression.empty() ? std::optional(saved->offset)
                                                                  : std::nullopt;
  };
  const std::optional<std::uint64_t> record = place_of(layout_.frame_pointer);
  if (!rule.frame_expression.empty() || rule.frame_register != layout_.stack_pointer || !record ||
      place_of(layout_.return_address) != *record + 8)
    return std::nullopt;
  return rule.frame_offset + *record;
}

bool Unwinder::has_record_at_frame_pointer(const UnwindRule& rule) {
  return record_offset(rule) == frame_pointer() - stack_pointer();
}

// The frame pointer is still known, so a frame that has a record can be found from that.
bool Unwinder::recover_stack_pointer(const UnwindRule& rule) {
  constexpr std::uint64_t kAlignment = 16;
  if (rule.frame_expression.empty() && rule.frame_register == layout_.frame_pointer) return true;
  const std::optional<std::uint64_t> offset = record_offset(rule);
  const std::uint64_t recovered = frame_pointer() - offset.value_or(0);
  if (!offset || recovered < stack_pointer() || recovered % kAlignment != 0) return false;
  stack_pointer() = recovered;
  return true;
}

bool Unwinder::step_over_switch(const Maps& maps, const UnwindRule& rule) {
  const bool has_frame_pointer = rule.switches_stacks == UnwindRule::Switch::with_frame_pointer;
  if (!state_.knows_stack_pointer) return has_frame_pointer && step_by_frame_pointer();
  if (has_frame_pointer && has_record_at_frame_pointer(rule)) return step(rule);
  if (!has_frame_pointer || state_.is_interrupted) {
    // The frame pointer may be the caller's, as in a prologue. If it fits the caller that the rule leads to,
    // then the stack pointer has not been moved.
    const State before = state_;
    if (step(rule)) {
      frame_pointer() = before.registers[layout_.frame_pointer];
      const UnwindRule* caller = rule_at(maps, program_counter() - 1);
      if (caller != nullptr && has_record_at_frame_pointer(*caller)) return true;
    }
    state_ = before;
  }
  return has_frame_pointer && step_by_frame_pointer();
}

// It is known by its contents, so that the trampoline's file need not be at hand.
std::optional<std::uint64_t> Unwinder::find_signal_frame() {
  const arch::SignalFrame& layout = *layout_.signal_frame;
  const std::uint64_t record = frame_pointer();
  if (record < stack_pointer() || record - stack_pointer() < layout.size) return std::nullopt;
  const std::uint64_t frame = state_.knows_stack_pointer ? stack_pointer() : record - layout.size;
  const auto interrupted = [&](std::uint64_t number) { return load(frame + layout.registers + 8 * number); };
  const std::optional<std::uint64_t> link = interrupted(layout_.return_address);
  const bool is_signal =
      link.value_or(0) != 0 && link == load(record + 8) &&
      interrupted(layout_.frame_pointer) == load(record) &&
      interrupted(layout_.stack_pointer).value_or(1) % 16 == 0 &&
      interrupted(layout_.program_counter).value_or(1) % layout_.instruction_alignment == 0;
  return is_signal ? std::optional(frame) : std::nullopt;
}

// The vdso calls no other code, so only a signal's handler returns into it.
bool Unwinder::returns_into_vdso(const Maps& maps, std::uint64_t callee) {
  const Map* map = maps.find(program_counter());
  return map != nullptr && map->dso->kind == DsoKind::vdso && (callee < map->start || callee >= map->end);
}

bool Unwinder::step_over_signal(std::uint64_t signal_frame) {
  for (std::size_t number = 0; number < layout_.count; ++number) {
    const auto value = load(signal_frame + layout_.signal_frame->registers + 8 * number);
    if (!value) return false;
    state_.registers[number] = *value;
  }
  state_.is_interrupted = state_.knows_stack_pointer = true;
  state_.has_left_the_stack |= stack_pointer() - signal_frame > kLargestCopy;
  return true;
}

const UnwindRule* Unwinder::rule_at(const Maps& maps, std::uint64_t address) {
  Slot& slot = slot_of(maps.version(), address);
  if (slot.place != address || slot.space != maps.version()) {
    const Map* map = maps.find(address);
    slot = {address, maps.version(), map != nullptr ? rule_in(map->dso, address - map->bias) : nullptr};
  }
  return slot.rule;
}

std::uint64_t Unwinder::number_of(const SharedDso& dso) {
  for (auto [known, end] = numbers_.equal_range(dso.hash()); known != end; ++known) {
    if (known->second.first == *dso) return known->second.second;
  }
  // An empty slot has 0.
  return numbers_.emplace(dso.hash(), std::pair(*dso, numbers_.size() + 1))->second.second;
}

// Processes that run the same code have other maps, but need no lock for the rules that any has met.
const UnwindRule* Unwinder::rule_in(const SharedDso& dso, std::uint64_t offset) {
  Slot& slot = slot_of(dso.hash(), offset);
  if (const std::uint64_t number = number_of(dso); slot.place != offset || slot.space != number) {
    std::unique_lock lock(mutex_);
    slot = {offset, number, objects_.object_of(dso).find_rule(offset, lock)};
  }
  return slot.rule;
}

bool Unwinder::step(const UnwindRule& rule) {
  const auto frame = rule.frame_expression.empty() ? state_.registers[rule.frame_register] + rule.frame_offset
                                                   : evaluate(rule.frame_expression, 0);
  // The stack grows down, so a frame that does not lie further up would be a loop. But a signal's handler
  // may have a stack of its own.
  if (!frame || (*frame < stack_pointer() && !rule.is_trampoline)) return false;
  // Expressions read this frame's registers, so the caller's are set only at the end.
  std::array<std::uint64_t, arch::kMostRegisters> values;
  for (const UnwindRule::Saved& saved : rule.saved) {
    std::optional<std::uint64_t> value =
        saved.expression.empty() ? *frame + saved.offset : evaluate(saved.expression, *frame);
    const bool is_place = saved.expression.empty() || (saved.expression.back().code != kStackValue &&
                                                       saved.expression.back().code != kRegx);
    if (value && is_place) value = load(*value);
    if (!value && saved.number == layout_.return_address) return false;
    // A register that was already popped has its place below the stack pointer. It keeps its present value.
    values[saved.number] = value.value_or(state_.registers[saved.number]);
  }
  const std::uint64_t old_stack = stack_pointer(), old_address = program_counter();
  for (const UnwindRule::Saved& saved : rule.saved) state_.registers[saved.number] = values[saved.number];
  stack_pointer() = *frame;
  if (!rule.is_signal ||
      std::ranges::count(rule.saved, layout_.program_counter, &UnwindRule::Saved::number) == 0)
    program_counter() = state_.registers[layout_.return_address] & address_mask_;
  state_.is_interrupted = rule.is_signal;
  state_.knows_stack_pointer = true;
  if (rule.is_trampoline) state_.has_left_the_stack |= *frame - old_stack > kLargestCopy;
  return *frame != old_stack || program_counter() != old_address;
}

std::optional<std::uint64_t> Unwinder::load(std::uint64_t address) const {
  std::uint64_t value = 0;
  if (stack_.size() < sizeof value || address - stack_start_ > stack_.size() - sizeof value)
    return std::nullopt;
  const char* const place = stack_.data() + (address - stack_start_);
  if (hole_ != nullptr && place + sizeof value > hole_->first && hole_->first < hole_->last) [[unlikely]]
    hole_->fill_until(place + sizeof value);
  std::memcpy(&value, place, sizeof value);
  return value;
}

std::optional<std::uint64_t> Unwinder::evaluate(const UnwindRule::Expression& expression,
                                                std::uint64_t frame) const {
  std::array<std::uint64_t, 16> values{};
  std::size_t size = 0;
  for (const auto& [code, first, second] : expression) {
    std::optional<std::uint64_t> result;
    if (code == kCallFrameCfa) {
      result = frame;
    } else if (code >= kConst1u && code <= kConsts) {
      result = first;
    } else if (code >= kLit0 && code <= kLit31) {
      result = code - kLit0;
    } else if (code >= kBreg0 && code < kBreg0 + layout_.count) {
      result = state_.registers[code - kBreg0] + first;
    } else if ((code == kRegx || code == kBregx) && first < layout_.count) {
      result = state_.registers[first] + (code == kBregx ? second : 0);
    } else if (size > 0 && (code == kDeref || code == kPlusUconst || code == kStackValue)) {
      const std::uint64_t top = values[--size];
      result = code == kDeref ? load(top) : code == kPlusUconst ? top + first : top;
    } else if (size > 1) {
      size -= 2;
      result = combine(code, values[size], values[size + 1]);
    }
    if (!result || size == values.size()) return std::nullopt;
    values[size++] = *result;
  }
  return size > 0 ? std::optional(values[size - 1]) : std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
