#pragma once
#include <array>

#include "arch/arch.hpp"

namespace PERFHIST_NAMESPACE::arch::x86_64 {

enum Register : unsigned { kFramePointer = 6, kStackPointer = 7, kProgramCounter = 16, kNrRegisters };
static_assert(kNrRegisters <= kMostRegisters);

inline constexpr std::array<int, 24> kRegisterOfPerfBit = {0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                                                           -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15};

/// The frame pointer points at the caller's frame pointer, which the return address follows.
inline constexpr detail::UnwindRule kFramePointerRule =
    detail::UnwindRule::from(kFramePointer, 16).with(kFramePointer, -16).with(kProgramCounter, -8);

/// The return address lies `size` bytes above the stack pointer.
constexpr detail::UnwindRule rule_below(std::uint64_t size) {
  return detail::UnwindRule::from(kStackPointer, size + 8).with(kProgramCounter, -8);
}

inline constexpr detail::UnwindRule kFramelessRule = rule_below(0);

/// A stub only jumps, unless its symbol is not yet bound. It then pushes an index, and jumps to the table's
/// header, which pushes one more word.
inline detail::UnwindRule plt_rule(std::string_view code, std::size_t offset) {
  constexpr std::size_t kHeaderSize = 16;
  const std::string_view next = code.substr(offset);
  if (code.starts_with("\xff\x35") && offset < kHeaderSize) return rule_below(offset == 0 ? 8 : 16);
  return rule_below(next.starts_with('\xe9') || next.starts_with("\xf2\xe9") ? 8 : 0);
}

inline std::optional<detail::UnwindRule> leaf_rule(std::string_view code, std::size_t offset) {
  constexpr std::string_view kEndBranch = "\xf3\x0f\x1e\xfa", kPushSlot = "\xff\x35",
                             kJumpBySlot = "\xff\x25";
  const auto without = [](std::string_view bytes, std::string_view prefix) {
    return bytes.substr(bytes.starts_with(prefix) ? prefix.size() : 0);
  };
  const std::string_view stub = code.substr(offset / 16 * 16, 16), body = without(stub, kEndBranch);
  const auto has_at = [&](std::size_t at, std::string_view opcode) {
    return at <= body.size() && without(body.substr(at), "\xf2").starts_with(opcode);
  };
  const bool is_header = has_at(0, kPushSlot) && has_at(6, kJumpBySlot);
  const bool is_lazy =
      (has_at(0, "\x68") && has_at(5, "\xe9")) || (has_at(0, kJumpBySlot) && has_at(6, "\x68"));
  if (is_header || is_lazy) return plt_rule(stub, offset % 16);
  // A jump through a slot, `push %rbp` and `ret`; then both encodings of `mov %rsp, %rbp`.
  const std::string_view next = without(without(code.substr(offset), kEndBranch), "\xf2");
  if (next.starts_with(kJumpBySlot) || next.starts_with('\x55') || next.starts_with('\xc3'))
    return rule_below(0);
  const bool has_pushed = offset > 0 && code[offset - 1] == '\x55';
  if (has_pushed && (next.starts_with("\x48\x89\xe5") || next.starts_with("\x48\x8b\xec")))
    return rule_below(8);
  return std::nullopt;
}

inline detail::UnwindRule go_rule(std::uint64_t frame_size) {
  detail::UnwindRule rule = rule_below(frame_size);
  if (frame_size != 0) rule.with(kFramePointer, -16);
  return rule;
}

inline constexpr Registers kRegisters{.count = kNrRegisters,
                                      .stack_pointer = kStackPointer,
                                      .frame_pointer = kFramePointer,
                                      .program_counter = kProgramCounter,
                                      .return_address = kProgramCounter,
                                      .of_perf_bit = kRegisterOfPerfBit,
                                      .frame_pointer_rule = &kFramePointerRule,
                                      .frameless_rule = &kFramelessRule,
                                      .plt_rule = plt_rule,
                                      .leaf_rule = leaf_rule,
                                      .go_rule = go_rule,
                                      .go_injected_rule = go_rule};

inline std::optional<Plt::Stub> decode_stub(std::string_view code, std::uint64_t address) {
  const auto skip = [&](std::string_view opcode) {
    if (!code.starts_with(opcode)) return false;
    code.remove_prefix(opcode.size());
    address += opcode.size();
    return true;
  };
  skip("\xf3\x0f\x1e\xfa");                                       // endbr64
  skip("\xf2");                                                   // bnd
  if (!skip("\xff\x25") || code.size() < 4) return std::nullopt;  // jmp *displacement(%rip)
  std::uint32_t displacement = 0;
  for (std::size_t i = 4; i-- > 0;) displacement = displacement << 8 | static_cast<unsigned char>(code[i]);
  return Plt::Stub{address + 4 + static_cast<std::uint64_t>(static_cast<std::int32_t>(displacement)), 16};
}

}  // namespace PERFHIST_NAMESPACE::arch::x86_64
