// Unwinding for hosts, on x86-64 and AArch64. It needs `perfhist::io`.
#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

// Both calls write call sites into `buffer`, leaf first, and set the sample's `addresses` and
// `has_call_sites`. They give `ok` for a whole stack, `truncated` if it could not be followed to its end, and
// `limit` if the buffer is full. The sample has the frames that were found in each case.

/// Unwinds the calling thread: from the `ucontext_t` that a signal's handler has got, or with null from the
/// caller. It is async-signal-safe and re-entrant, and never faults. The first `nr_to_skip` frames are left
/// out.
ErrorCode unwind_in_place(Sample& sample, std::span<std::uint64_t> buffer, const void* ucontext = nullptr,
                          std::size_t nr_to_skip = 0) noexcept;

/// A thread's user registers and the top of its stack.
struct UserStack {
  std::uint64_t register_mask = 0;           ///< Bits of `enum perf_event_x86_regs`, or that of AArch64.
  std::span<const std::uint64_t> registers;  ///< One for each bit, from the lowest.
  std::string_view bytes;                    ///< From the stack pointer up.
  unsigned elf_machine = 0;                  ///< EM_X86_64 or EM_AARCH64; 0 for this machine's.
};

/// Unwinds a copy, by the mappings that the evlist has for the sample's process. It fails for arguments that
/// make no sense.
Result<ErrorCode> unwind_copy(Evlist& evlist, Sample& sample, std::span<std::uint64_t> buffer,
                              const UserStack& stack);

}  // namespace PERFHIST_NAMESPACE
