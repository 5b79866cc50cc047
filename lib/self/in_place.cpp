// Unwinds the calling thread where it stands.
#include <sys/auxv.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "perfhist/unwind.hpp"
#include "self/memory.hpp"
#include "self/own_rules.hpp"
#include "self/stamps.hpp"
#include "unwind/walker.hpp"

namespace PERFHIST_NAMESPACE {
namespace self {
namespace {

using detail::UnwindRule;
using unwind::Outcome;

constexpr const arch::Registers& kLayout = arch::native();

/// Other frames' memory is not ours to a sanitizer.
__attribute__((no_sanitize("address", "thread", "undefined"))) inline std::uint64_t word_at(
    std::uint64_t address) {
  using Word [[gnu::aligned(1), gnu::may_alias]] = std::uint64_t;
  return *reinterpret_cast<const Word*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// Where a walk puts its frames. The first `nr_to_skip` are dropped.
struct Frames {
  std::uint64_t *next, *end;
  std::size_t nr_to_skip;
};

/// The `Source` of a walk. Most frames never come here, as `skim` takes them.
class OwnThread {
 public:
  OwnThread(CodeFinder& finder, Frames& frames, const unwind::State& state)
      : finder_(finder), frames_(frames), state_(state) {}

  std::optional<std::uint64_t> load(std::uint64_t address) {
    if (address >= stack_start && address < stack_end && stack_end - address >= 8) return word_at(address);
    unwind::Fields word(memory_, address, 8);
    const std::uint64_t value = word.number(8);
    return word.ok() ? std::optional(value) : std::nullopt;
  }

  const UnwindRule* rule_at(std::uint64_t address, bool is_interrupted) {
    const LoadedCode& code = finder_.find(address);
    if (!find_own_rule(address, code, rule_)) return is_interrupted ? rule_by_instructions(address) : nullptr;
    if (rule_.is_trampoline) has_skimmed = false;  // It restores all registers.
    lacks_registers = has_skimmed && needs_other_registers(rule_);
    rule_.is_outermost |= lacks_registers;
    return &rule_;
  }

  /// Nothing lists a JIT's code, so this only rules out what cannot be code.
  static bool is_code(std::uint64_t address) {
    std::uint8_t byte = 0;
    return (address + 1) % kLayout.instruction_alignment == 0 && copy_value(address, byte);
  }
  bool is_vdso(std::uint64_t address) {
    const LoadedCode& code = finder_.find(address);
    return code.is_object() && code.start == getauxval(AT_SYSINFO_EHDR);
  }
  static Outcome dead_end(std::uint64_t /*address*/) { return Outcome::no_rule; }

  bool is_full() const { return frames_.nr_to_skip == 0 && frames_.next == frames_.end; }
  void append(std::uint64_t address) {
    if (frames_.nr_to_skip == 0) {
      *frames_.next++ = address;
    } else {
      --frames_.nr_to_skip;
    }
  }

  std::uint64_t stack_start = 0, stack_end = 0;  ///< What can be read directly.
  bool has_skimmed = false;                      ///< So only three registers are right.
  bool lacks_registers = false;                  ///< A rule has needed another.

 private:
  static bool needs_other_registers(const UnwindRule& rule) {
    const auto is_plain = [&](unsigned number) {
      const UnwindRule::Saved* saved = rule.find(number);
      return saved == nullptr || saved->how == UnwindRule::How::at_offset;
    };
    return rule.frame.has_expression() || !is_plain(kLayout.return_address) ||
           !is_plain(kLayout.frame_pointer) ||
           (rule.frame.number != kLayout.stack_pointer && rule.frame.number != kLayout.frame_pointer);
  }

  /// For code with no rules whose frame pointer is still its caller's.
  const UnwindRule* rule_by_instructions(std::uint64_t address) {
    std::array<char, 64> code;
    const std::uint64_t start = address - std::min<std::uint64_t>(address % 16 + 16, address % 4096);
    const std::size_t size = copy_memory(start, code);
    // A call through a bad pointer has got no further than its target.
    if (address - start >= size) return state_.callee == 0 ? kLayout.frameless_rule : nullptr;
    const std::optional<UnwindRule> rule = kLayout.leaf_rule({code.data(), size}, address - start);
    return rule ? &(rule_ = *rule) : nullptr;
  }

  CodeFinder& finder_;
  Frames& frames_;
  const unwind::State& state_;
  UnwindRule rule_;
  std::array<char, 256> window_;
  unwind::Table memory_{copy_memory, window_};
};

/// The registers that a short rule reads and writes.
struct Position {
  explicit Position(const unwind::State& state)
      : next(state.registers[kLayout.program_counter] + (state.is_interrupted ? 1 : 0)),
        stack(state.registers[kLayout.stack_pointer]),
        record(state.registers[kLayout.frame_pointer]),
        mask(kLayout.signs_return_addresses ? state.address_mask : UINT64_MAX) {}

  /// False if it has not moved since it was made.
  bool store_in(unwind::State& state) const {
    if (callee == 0) return false;
    state.registers[kLayout.program_counter] = state.registers[kLayout.return_address] = next;
    state.registers[kLayout.stack_pointer] = stack;
    state.registers[kLayout.frame_pointer] = record;
    state.callee = callee;
    state.is_interrupted = false;
    return true;
  }

  std::uint64_t next;  ///< One more than the frame's address.
  std::uint64_t stack, record, mask, callee = 0;
};

/// Takes frames for as long as they have short rules and lie in the thread's own stack, which ends at
/// `stack_end`. Returns true at the outermost.
[[gnu::always_inline]] inline bool skim(Position& position, Frames& frames, CodeFinder& finder,
                                        std::uint64_t stack_end) {
  auto& [next, stack, record, mask, callee] = position;
  std::uint64_t* out = frames.next;
  std::size_t nr_to_skip = frames.nr_to_skip;
  for (const std::uint64_t* const end = frames.end; out != end;) {
    ShortRule rule = ShortRule::at(next);
    if (!rule.is_for(next)) [[unlikely]] {
      const std::uint64_t key = key_of(next, finder.find(next - 1));
      if (rule = ShortRule::at(key); !rule.is_for(key)) break;
    }
    std::uint64_t frame = stack + rule.frame_offset();
    if (rule.kind() != ShortRule::kFromStackPointer) {
      if (rule.kind() == ShortRule::kOutermost) [[unlikely]] {
        if (nr_to_skip == 0) *out++ = next - 1;
        frames.next = out;
        return true;
      }
      frame = record + rule.frame_offset();
      if (rule.kind() == ShortRule::kNone) break;
    }
    if (frame > stack_end || frame < stack + rule.return_address_depth()) [[unlikely]]
      break;
    *out = callee = next - 1;
    if (nr_to_skip == 0) [[likely]] {
      ++out;
    } else {
      --nr_to_skip;
    }
    next = word_at(frame - rule.return_address_depth()) & mask;
    // One that was already popped lies below the stack pointer, and is in its register.
    if (const std::uint64_t depth = rule.frame_pointer_depth(); depth - 1 < frame - stack)
      record = word_at(frame - depth);
    stack = frame;
  }
  frames = {out, frames.end, nr_to_skip};
  return false;
}

/// Goes on from where `skim` has stopped. Nothing if it has to start again without that.
[[gnu::noinline]] std::optional<Outcome> walk_on(unwind::State& state, Frames& frames, CodeFinder& finder,
                                                 bool may_skim) {
  OwnThread thread(finder, frames, state);
  thread.has_skimmed = state.callee != 0;
  unwind::Walker walker(thread, kLayout, state);
  const std::uint64_t& stack = state.registers[kLayout.stack_pointer];
  for (bool is_first = true;; is_first = false) {
    if (thread.stack_end == 0 || stack < thread.stack_start || stack >= thread.stack_end) {
      thread.stack_start = stack;
      thread.stack_end = end_of_own_stack(stack);
    }
    if (may_skim && !is_first && state.knows_stack_pointer) {
      Position position(state);
      if (skim(position, frames, finder, thread.stack_end)) return Outcome::whole;
      thread.has_skimmed |= position.store_in(state);
    }
    if (const std::optional<Outcome> end = walker.next()) return thread.lacks_registers ? std::nullopt : end;
  }
}

}  // namespace
}  // namespace self

[[gnu::noinline]] ErrorCode unwind_in_place(Sample& sample, std::span<std::uint64_t> buffer,
                                            const void* ucontext, std::size_t nr_to_skip) noexcept {
  using namespace self;
  if (!arch::kUnwindsNatively) return ErrorCode::unsupported;
  const KeptErrno kept;
  stamp_pushed_samples();
  unwind::State state;
  if (ucontext != nullptr) {
    arch::take_registers(*static_cast<const ucontext_t*>(ucontext), state.registers);
  } else {
    arch::take_own_registers(state.registers.data());
    ++nr_to_skip;
  }
  if (kLayout.signs_return_addresses)
    state.address_mask = UINT64_MAX >> std::countl_zero(getauxval(AT_RANDOM));

  const Frames empty{buffer.data(), buffer.data() + std::min(buffer.size(), kMaxStackDepth), nr_to_skip};
  Frames frames = empty;
  CodeFinder finder;
  Outcome outcome = Outcome::whole;
  const std::uint64_t stack_end = end_of_own_stack(state.registers[kLayout.stack_pointer]);
  if (Position position(state); !skim(position, frames, finder, stack_end)) {
    unwind::State skimmed = state;
    position.store_in(skimmed);
    std::optional<Outcome> end = walk_on(skimmed, frames, finder, true);
    if (!end) end = walk_on(state, frames = empty, finder, false);
    outcome = end.value_or(Outcome::no_rule);
  }
  sample.addresses = {buffer.data(), frames.next};
  sample.has_call_sites = true;
  return unwind::code_of(outcome);
}

}  // namespace PERFHIST_NAMESPACE
