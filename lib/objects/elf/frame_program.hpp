#pragma once
#include <cstdint>
#include <optional>

#include "arch/arch.hpp"
#include "objects/elf/frame_entries.hpp"
#include "perfhist/detail/store/unwind_rule.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Runs an entry's call frame instructions (DWARF 5, section 6.4.2) up to `offset` in its code. Nothing if
/// they are damaged, or do not fit the architecture. It needs no libdw.
std::optional<detail::UnwindRule> run_frame_program(const FrameEntry& entry, std::uint64_t offset,
                                                    const arch::Registers& registers);

}  // namespace PERFHIST_NAMESPACE::objects
