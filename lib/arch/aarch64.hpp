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
inline detail::UnwindRule frame_pointer_rule() {
  return {
      kFramePointer, 16, {}, {{kFramePointer, 0 - std::uint64_t{16}}, {kLinkRegister, 0 - std::uint64_t{8}}}};
}

/// A stub has no frame. The table's header starts by pushing two registers.
inline detail::UnwindRule plt_rule(std::string_view code, std::size_t offset) {
  constexpr std::size_t kHeaderSize = 32;
  const std::size_t push = code.substr(0, 8).find("\xf0\x7b\xbf\xa9");  // stp x16, x30, [sp, #-16]!
  return {kStackPointer, offset < kHeaderSize && offset > push ? 16U : 0U};
}

/// The link register is saved at the bottom of the frame, and the frame pointer below that.
inline detail::UnwindRule go_rule(std::uint64_t frame_size) {
  if (frame_size == 0) return {kStackPointer};
  return {
      kStackPointer, frame_size, {}, {{kLinkRegister, 0 - frame_size}, {kFramePointer, 0 - frame_size - 8}}};
}

inline constexpr Registers kRegisters{
    kNrRegisters,       kStackPointer, kProgramCounter, kLinkRegister, kRegisterOfPerfBit,
    frame_pointer_rule, plt_rule,      go_rule,         true};

}  // namespace PERFHIST_NAMESPACE::arch::aarch64
