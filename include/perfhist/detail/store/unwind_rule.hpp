// How to get from a frame's registers to its caller's, at one instruction. Registers have DWARF's numbers.
#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct UnwindRule {
  /// The DW_OP_* that compilers and the C library use in call frame information.
  enum Opcode : std::uint8_t {
    kDeref = 0x06,
    kConst1u = 0x08,
    kConstu = 0x10,
    kConsts = 0x11,
    kDrop = 0x13,
    kAnd = 0x1a,
    kMinus = 0x1c,
    kMul = 0x1e,
    kPlus = 0x22,
    kPlusUconst = 0x23,
    kShl = 0x24,
    kGe = 0x2a,
    kLit0 = 0x30,
    kLit31 = 0x4f,
    kBreg0 = 0x70,
    kRegx = 0x90,
    kBregx = 0x92,
    kCallFrameCfa = 0x9c,
    kStackValue = 0x9f
  };
  struct Operation {
    std::uint8_t code;  ///< DW_OP_*
    std::uint64_t first, second;
  };
  using Expression = std::vector<Operation>;

  /// A register of the caller. It is saved at `offset` from the frame's address, unless there is an
  /// expression, which gives either the place or the value.
  struct Saved {
    unsigned number;
    std::uint64_t offset;
    Expression expression;
  };

  /// Whether the code may have moved the stack pointer in a way that the rule does not show, as to another
  /// stack. If so, the rule holds only where the frame pointer confirms it.
  enum class Switch : std::uint8_t {
    never,
    with_frame_pointer,  ///< Past its prologue, the frame pointer leads to its caller.
    without_frame_pointer
  };

  /// The frame's address, which is the caller's stack pointer: a register and an offset, or an expression.
  unsigned frame_register = 0;
  std::uint64_t frame_offset = 0;
  Expression frame_expression;
  /// All other registers keep their value, but for the program counter, which gets the return address.
  std::vector<Saved> saved;
  bool is_outermost = false;
  bool is_signal = false;      ///< The caller was interrupted, so its address is not a return address.
  bool is_trampoline = false;  ///< A signal's handler returns here, though no call was made here.
  Switch switches_stacks = Switch::never;
};

}  // namespace PERFHIST_NAMESPACE::detail
