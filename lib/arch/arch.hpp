// What differs between processor architectures. Each is one row of the table in arch.cpp.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "perfhist/detail/store/unwind_rule.hpp"

namespace PERFHIST_NAMESPACE::arch {

using detail::kMostRegisters;

/// What the kernel puts on the stack for a signal's handler, where no rules describe that. It starts at the
/// stack pointer of the trampoline that the handler returns to. The frame pointer then points at a frame
/// record above it, which repeats two of the interrupted registers.
struct SignalFrame {
  std::uint64_t size;       ///< Up to that record. Large vector registers add to it.
  std::uint64_t registers;  ///< The offset of the interrupted registers, which are in DWARF's order.
  std::uint64_t trampoline_size;
};

/// What unwinding needs. Registers have DWARF's numbers.
struct Registers {
  unsigned count;
  unsigned stack_pointer;
  /// It points at a frame record: the caller's frame pointer and the return address.
  unsigned frame_pointer;
  unsigned program_counter;
  /// The column of the return address. If it is not the program counter, it is a link register.
  unsigned return_address;
  std::span<const int> of_perf_bit;              ///< The register for each bit of perf's mask, or -1.
  const detail::UnwindRule* frame_pointer_rule;  ///< For code with no rules, such as a JIT's.
  const detail::UnwindRule* frameless_rule;      ///< For the first instruction of a function.
  /// For a procedure linkage table with no rules. `offset` is a place in its `code`.
  detail::UnwindRule (*plt_rule)(std::string_view code, std::size_t offset);
  /// For interrupted code with no rules, if the instructions around `offset` show a stub or a function that
  /// has no frame at the moment. `code` is aligned to 16 bytes.
  std::optional<detail::UnwindRule> (*leaf_rule)(std::string_view code, std::size_t offset);
  /// For a Go function that has moved the stack pointer down by `frame_size`.
  detail::UnwindRule (*go_rule)(std::uint64_t frame_size);
  /// Likewise, for one that the runtime has made the code that a signal interrupted call.
  detail::UnwindRule (*go_injected_rule)(std::uint64_t frame_size);
  bool signs_return_addresses = false;  ///< The signature fills the bits that no address uses.
  /// A frame record may lie anywhere in its frame, so it does not tell the caller's stack pointer.
  bool has_floating_records = false;
  unsigned instruction_alignment = 1;
  std::optional<SignalFrame> signal_frame = {};
  /// Go's functions that switch the frame pointer along with the stack.
  std::span<const std::string_view> go_frame_pointer_replacers = {};

  bool has_link_register() const { return return_address != program_counter; }
};

/// How to find the stubs of a procedure linkage table.
struct Plt {
  struct Stub {
    std::uint64_t slot;  ///< The GOT slot that it jumps through.
    std::uint64_t size;  ///< The next stub may start sooner.
  };

  /// If set, stubs are decoded: it gives the stub that `code` at `address` starts with, if any.
  std::optional<Stub> (*decode)(std::string_view code, std::uint64_t address) = nullptr;
  std::size_t alignment = 0;  ///< Of decoded stubs.
  /// Otherwise stubs pair with relocations in order. A size of 0 is the section's entry size.
  std::uint64_t header_size = 0;
  std::uint64_t stub_size = 0;
  bool is_in_slot_order = false;  ///< Stubs are in the order of their GOT slots, not of their relocations.
};

/// Which of the symbols `$a`, `$d`, `$t` and `$x` only mark where code or data begins.
enum class MappingSymbols : std::uint8_t { none, bare_or_dotted, with_any_suffix };

struct Arch {
  std::string_view name = {};  ///< As `uname -m` prints it.
  unsigned elf_machine = 0;
  const Registers* registers = nullptr;  ///< Null if its stacks are not unwound.
  Plt plt = {};
  MappingSymbols mapping_symbols = MappingSymbols::none;
  bool has_thumb_bit = false;  ///< Bit 0 of a function's address selects an instruction set.
};

/// For an architecture that is not in the table, these give a row of defaults.
const Arch& of_elf_machine(unsigned machine);
/// The one whose unwind rules have the return address in this column.
const Arch& of_return_column(std::uint64_t column);
/// A recording that does not name its architecture is told by perf's mask of its `user_registers`.
const Arch& of_recording(std::string_view name, std::uint64_t user_registers);

}  // namespace PERFHIST_NAMESPACE::arch
