#pragma once
#include <cstdint>

#include "arch/arch.hpp"
#include "perfhist/detail/store/unwind_rule.hpp"
#include "unwind/frame_entries.hpp"

namespace PERFHIST_NAMESPACE::unwind {

/// Runs an entry's call frame instructions (DWARF 5, section 6.4.2) up to `offset` in its code, and sets
/// `rule`. False if they are damaged, or do not fit the architecture.
bool run_frame_program(const FrameEntry& entry, std::uint64_t offset, const arch::Registers& registers,
                       detail::UnwindRule& rule);

}  // namespace PERFHIST_NAMESPACE::unwind
