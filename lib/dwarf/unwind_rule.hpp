// How to get from a frame's registers to its caller's, at one x86-64 instruction.
#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/dso.hpp"

namespace perfhist::dwarf {

/// DWARF's numbers.
enum Register : unsigned { kFramePointer = 6, kStackPointer = 7, kProgramCounter = 16, kNrRegisters };

struct Operation {
  std::uint8_t code;  ///< DW_OP_*
  std::uint64_t first, second;
};

using Expression = std::vector<Operation>;

struct UnwindRule {
  /// A register of the caller. Its value lies `offset` from the frame's address, unless there is an
  /// expression, which gives that place or the value itself.
  struct Saved {
    unsigned number;
    std::uint64_t offset;
    Expression expression;
  };

  /// The frame's address, which is the caller's stack pointer: a register and an offset, or an expression.
  unsigned frame_register = kStackPointer;
  std::uint64_t frame_offset = 0;
  Expression frame_expression;
  std::vector<Saved> saved;  ///< All others keep their value.
  bool is_outermost = false;
  bool is_signal = false;  ///< Its caller was interrupted, so that address is no return address.
};

/// What a symbolizer may be besides.
class UnwindRules {
 public:
  virtual ~UnwindRules() = default;
  /// Null if there is none. It lives as long as this.
  virtual const UnwindRule* find_rule(const Dso& dso, std::uint64_t offset) = 0;
};

}  // namespace perfhist::dwarf
