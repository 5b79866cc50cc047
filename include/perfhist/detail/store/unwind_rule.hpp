// How to get from a frame's registers to its caller's, at one instruction. Registers have DWARF's numbers.
#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// No architecture that we unwind needs more registers.
inline constexpr unsigned kMostRegisters = 33;

/// It owns no memory, so a signal handler can make and copy one. Equal rules have equal bytes.
struct UnwindRule {
  enum class How : std::uint8_t {
    is_offset,    ///< Its value is the frame's address plus the operand.
    at_offset,    ///< It is saved there.
    in_register,  ///< The operand is that register.
    is_expression,
    at_expression,
    unchanged,
    undefined
  };

  /// How to find one register of the caller.
  struct Saved {
    std::uint8_t number = 0;
    How how = How::is_offset;
    std::uint16_t size = 0;    ///< Of an expression.
    std::int32_t operand = 0;  ///< For an expression, where it starts in `code`.

    constexpr bool has_expression() const { return how == How::is_expression || how == How::at_expression; }
    bool operator==(const Saved&) const = default;
  };

  /// Whether the code may have moved the stack pointer in a way that the rule does not show, as to another
  /// stack. If so, the rule holds only where the frame pointer confirms it.
  enum class Switch : std::uint8_t {
    never,
    with_frame_pointer,  ///< Past its prologue, the frame pointer leads to its caller.
    without_frame_pointer
  };

  /// The rule of a frame whose address is a register plus an offset.
  static constexpr UnwindRule from(unsigned number, std::uint64_t offset) {
    return {{static_cast<std::uint8_t>(number), How::is_offset, 0, static_cast<std::int32_t>(offset)}};
  }

  /// Adds a register that the rule does not have yet.
  constexpr UnwindRule& with(unsigned number, std::int64_t operand, How how = How::at_offset) {
    slots[nr_saved++] = {static_cast<std::uint8_t>(number), how, 0, static_cast<std::int32_t>(operand)};
    return *this;
  }

  /// All other registers keep their value, but for the program counter, which gets the return address.
  std::span<const Saved> saved() const { return {slots.data(), nr_saved}; }
  const Saved* find(unsigned number) const {
    const auto found = std::ranges::find(saved(), number, &Saved::number);
    return found != saved().end() ? &*found : nullptr;
  }
  std::string_view expression_of(const Saved& place) const {
    return {code.data() + place.operand, place.size};
  }

  bool operator==(const UnwindRule&) const = default;

  /// The frame's address, which is the caller's stack pointer: a register and an offset, or an expression.
  Saved frame = {};
  std::array<Saved, kMostRegisters> slots = {};
  std::uint8_t nr_saved = 0;
  bool is_outermost = false;
  bool is_signal = false;      ///< The caller was interrupted, so its address is not a return address.
  bool is_trampoline = false;  ///< A signal's handler returns here, though no call was made here.
  Switch switches_stacks = Switch::never;
  std::array<char, 131> code = {};  ///< The bytes of its DWARF expressions.
};

}  // namespace PERFHIST_NAMESPACE::detail
