#pragma once
#include <array>
#include <numeric>

#include "arch/arch.hpp"

namespace PERFHIST_NAMESPACE::arch::aarch64 {

enum Register : unsigned { kFramePointer = 29, kLinkRegister, kStackPointer, kProgramCounter, kNrRegisters };
static_assert(kNrRegisters <= kMostRegisters);

/// perf numbers them as DWARF does.
inline constexpr auto kRegisterOfPerfBit = [] {
  std::array<int, kNrRegisters> numbers{};
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}();

/// The frame pointer points at the caller's frame pointer, which the link register follows.
inline constexpr detail::UnwindRule kFramePointerRule =
    detail::UnwindRule::from(kFramePointer, 16).with(kFramePointer, -16).with(kLinkRegister, -8);
inline constexpr detail::UnwindRule kFramelessRule = detail::UnwindRule::from(kStackPointer, 0);

/// Instructions are little-endian, whatever the data is. Past the end of `code` this gives 0.
inline std::uint32_t instruction_at(std::string_view code, std::size_t offset) {
  if (offset > code.size() || code.size() - offset < 4) return 0;
  std::uint32_t word = 0;
  for (std::size_t i = 4; i-- > 0;) word = word << 8 | static_cast<unsigned char>(code[offset + i]);
  return word;
}

inline bool is_indirect_jump(std::uint32_t word) { return (word & 0xfffffc1f) == 0xd61f0000; }  // br xN

/// No stub is longer, nor is the table's header.
inline constexpr std::size_t kLongestStub = 32;

/// A stub has no frame. The table's header and GNU ld's stub for TLS descriptors push two registers.
inline detail::UnwindRule plt_rule(std::string_view code, std::size_t offset) {
  for (std::size_t back = 4; back <= offset && back < kLongestStub; back += 4) {
    const std::uint32_t word = instruction_at(code, offset / 4 * 4 - back);
    if (is_indirect_jump(word)) break;
    if ((word & 0xffff83e0) == 0xa9bf03e0)
      return detail::UnwindRule::from(kStackPointer, 16);  // stp xN, xM, [sp, #-16]!
  }
  return kFramelessRule;
}

/// Branch protection may put `bti c` before a stub's load and `autia1716` after it, and pad it with `nop`.
inline std::optional<Plt::Stub> decode_stub(std::string_view code, std::uint64_t address) {
  constexpr std::uint32_t kBti = 0xd503245f, kNop = 0xd503201f;
  std::size_t at = instruction_at(code, 0) == kBti ? 4 : 0;
  const std::uint32_t page = instruction_at(code, at), load = instruction_at(code, at + 4);
  // adrp x16, PAGE; ldr x17, [x16, #OFFSET]
  if ((page & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211) return std::nullopt;
  constexpr std::uint64_t kSign = 1 << 20;
  const std::uint64_t pages = (((page >> 3 & 0x1ffffc) | (page >> 29 & 3)) ^ kSign) - kSign;
  const std::uint64_t slot = (((address + at) >> 12) + pages) * 4096 + std::uint64_t{load >> 10 & 0xfff} * 8;
  while (at < kLongestStub && !is_indirect_jump(instruction_at(code, at))) at += 4;
  for (at += 4; at < kLongestStub && instruction_at(code, at) == kNop;) at += 4;
  return Plt::Stub{slot, at};
}

inline std::optional<detail::UnwindRule> leaf_rule(std::string_view code, std::size_t offset) {
  // A stub's load follows at most a `bti` and, in the table's header, a push.
  for (std::size_t start = offset / 4 * 4 + 8; start + kLongestStub > offset && start < code.size();
       start -= 4) {
    const std::optional<Plt::Stub> stub = decode_stub(code.substr(start), 0);
    if (stub && offset < start + stub->size && (start <= offset || offset % 16 < start % 16))
      return plt_rule(code, offset);
  }
  // `stp x29, x30, [sp, #-N]!` and `ret`.
  const std::uint32_t word = instruction_at(code, offset);
  return (word & 0xffc07fff) == 0xa9807bfd || word == 0xd65f03c0 ? std::optional(kFramelessRule)
                                                                 : std::nullopt;
}

/// The link register is saved at the bottom of the frame, and the frame pointer below that.
inline detail::UnwindRule go_rule(std::uint64_t frame_size) {
  const auto size = static_cast<std::int64_t>(frame_size);
  if (size == 0) return kFramelessRule;
  return detail::UnwindRule::from(kStackPointer, frame_size)
      .with(kLinkRegister, -size)
      .with(kFramePointer, -size - 8);
}

/// The runtime first pushes the link register in 16 bytes, and then puts the interrupted address into it.
inline detail::UnwindRule go_injected_rule(std::uint64_t frame_size) {
  const auto size = static_cast<std::int64_t>(frame_size) + 16;
  detail::UnwindRule rule = detail::UnwindRule::from(kStackPointer, frame_size + 16).with(kLinkRegister, -16);
  if (frame_size == 0) return rule.with(kProgramCounter, kLinkRegister, detail::UnwindRule::How::in_register);
  return rule.with(kProgramCounter, -size).with(kFramePointer, -size - 8);
}

/// `systemstack` does so only in older releases.
inline constexpr std::array<std::string_view, 2> kGoFramePointerReplacers = {"runtime.asmcgocall",
                                                                             "runtime.systemstack"};

/// A `siginfo_t` of 128 bytes, then a `ucontext_t` of 4,560, whose registers start at its byte 184. The
/// trampoline is `mov x8, #139; svc #0`.
inline constexpr SignalFrame kSignalFrame{.size = 128 + 4560, .registers = 128 + 184, .trampoline_size = 8};

inline constexpr Registers kRegisters{.count = kNrRegisters,
                                      .stack_pointer = kStackPointer,
                                      .frame_pointer = kFramePointer,
                                      .program_counter = kProgramCounter,
                                      .return_address = kLinkRegister,
                                      .of_perf_bit = kRegisterOfPerfBit,
                                      .frame_pointer_rule = &kFramePointerRule,
                                      .frameless_rule = &kFramelessRule,
                                      .plt_rule = plt_rule,
                                      .leaf_rule = leaf_rule,
                                      .go_rule = go_rule,
                                      .go_injected_rule = go_injected_rule,
                                      .signs_return_addresses = true,
                                      .has_floating_records = true,
                                      .instruction_alignment = 4,
                                      .signal_frame = kSignalFrame,
                                      .go_frame_pointer_replacers = kGoFramePointerReplacers};

}  // namespace PERFHIST_NAMESPACE::arch::aarch64
