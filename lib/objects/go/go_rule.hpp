#pragma once
#include <algorithm>

#include "arch/arch.hpp"
#include "objects/go/go_table.hpp"

namespace PERFHIST_NAMESPACE::objects {

inline detail::UnwindRule rule_of(const GoTable::Frame& frame, const arch::Registers& registers) {
  // The runtime's signal handler makes the interrupted code call these.
  const bool is_injected = frame.function == "runtime.sigpanic" || frame.function == "runtime.asyncPreempt";
  detail::UnwindRule rule = (is_injected ? registers.go_injected_rule : registers.go_rule)(frame.size);
  rule.is_signal = is_injected;
  rule.is_outermost = frame.is_outermost;
  if (!frame.writes_stack_pointer) return rule;
  using enum detail::UnwindRule::Switch;
  const bool has_frame_pointer =
      frame.has_prologue && frame.size != 0 &&
      std::ranges::count(registers.go_frame_pointer_replacers, frame.function) == 0;
  rule.switches_stacks = has_frame_pointer ? with_frame_pointer : without_frame_pointer;
  return rule;
}

}  // namespace PERFHIST_NAMESPACE::objects
