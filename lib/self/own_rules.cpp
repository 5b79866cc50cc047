#include "self/own_rules.hpp"

#include "self/memory.hpp"
#include "self/seq_slot.hpp"
#include "unwind/frame_program.hpp"

namespace PERFHIST_NAMESPACE::self {
namespace {

using detail::UnwindRule;

struct KnownRule {
  std::uint64_t key;
  std::uint64_t exists;
  UnwindRule rule;
};

std::array<SeqSlot<KnownRule>, 1024> known_rules;

[[gnu::noinline]] bool read_rule(std::uint64_t address, const LoadedCode& code, UnwindRule& rule) {
  std::array<char, 256> window;
  unwind::Table memory(copy_memory, window);
  const std::optional<std::uint64_t> place =
      unwind::FrameIndex(memory, code.frame_index).find(memory, address);
  const std::optional<unwind::FrameEntry> entry = place ? unwind::entry_at(memory, *place) : std::nullopt;
  return entry && entry->covers(address) &&
         run_frame_program(*entry, address - entry->start, arch::native(), rule);
}

/// 0 if the rule has no short form.
std::uint64_t shortened(const UnwindRule& rule) {
  constexpr const arch::Registers& kLayout = arch::native();
  if (rule.is_outermost) return std::uint64_t{ShortRule::kOutermost} << 16;
  const auto words_below = [&](unsigned number, int most) {
    const UnwindRule::Saved* saved = rule.find(number);
    if (saved == nullptr) return 0;
    const bool fits = saved->how == UnwindRule::How::at_offset && saved->operand < 0 &&
                      saved->operand % 8 == 0 && saved->operand >= -8 * most;
    return fits ? saved->operand / -8 : -1;
  };
  const int record = words_below(kLayout.frame_pointer, 127),
            link = words_below(kLayout.return_address, kLayout.has_link_register() ? 63 : 1);
  const bool is_from_stack = rule.frame.number == kLayout.stack_pointer;
  if (rule.is_signal || rule.frame.has_expression() ||
      (!is_from_stack && rule.frame.number != kLayout.frame_pointer) || rule.frame.operand <= 0 ||
      rule.frame.operand > UINT16_MAX || record < 0 || link <= 0)
    return 0;
  const int kind = is_from_stack ? ShortRule::kFromStackPointer : ShortRule::kFromFramePointer;
  return static_cast<std::uint64_t>(rule.frame.operand | kind << 16 | record << 18 | link << 25);
}

}  // namespace

bool find_own_rule(std::uint64_t address, const LoadedCode& code, UnwindRule& rule) {
  if (code.frame_index == 0) return false;
  const std::uint64_t key = key_of(address + 1, code);
  SeqSlot<KnownRule>& slot = known_rules[key * 0x9e3779b97f4a7c15 >> 54];
  KnownRule known;
  if (!slot.load(known) || known.key != key) {
    known.key = key;
    known.exists = read_rule(address, code, known.rule) ? 1 : 0;
    slot.store(known);
  }
  if (known.exists == 0) return false;
  rule = known.rule;
  const std::uint64_t brief = shortened(rule),
                      word = key >> ShortRule::kIndexBits << ShortRule::kRuleBits | brief;
  if (brief != 0 && ShortRule{word}.is_for(key) && ShortRule::at(key).word != word)
    ShortRule::slot_of(key).store(word, std::memory_order_relaxed);
  return true;
}

}  // namespace PERFHIST_NAMESPACE::self
