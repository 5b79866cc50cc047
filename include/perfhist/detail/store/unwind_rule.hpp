// How to get from a frame's registers to its caller's, at one instruction. Registers have DWARF's numbers.
#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct UnwindRule {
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

  /// The frame's address, which is the caller's stack pointer: a register and an offset, or an expression.
  unsigned frame_register = 0;
  std::uint64_t frame_offset = 0;
  Expression frame_expression;
  std::vector<Saved> saved;  ///< All other registers keep their value.
  bool is_outermost = false;
  bool is_signal = false;  ///< The caller was interrupted, so its address is not a return address.
};

}  // namespace PERFHIST_NAMESPACE::detail
