// What we use of DWARF, behind one interface, so that a minimal build can do without libdw.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "dwarf/unwind_rule.hpp"
#include "perfhist/symbolizer.hpp"
#include "symbols/elf_file.hpp"

namespace perfhist::dwarf {

inline bool has_lines(const symbols::ElfFile& file) {
  return file.section_named(".debug_line") != nullptr || file.section_named(".zdebug_line") != nullptr;
}

/// The debug information of one file, by virtual address. What is damaged in it counts as absent.
class DebugInfo {
 public:
  virtual ~DebugInfo() = default;
  virtual std::optional<SourceLine> find_line(std::uint64_t address) = 0;
  /// Innermost first. A function has its linkage name if there is one. The texts end in a NUL.
  virtual std::vector<InlinedCall> find_inlines(std::uint64_t address) = 0;
};

/// The `.eh_frame` and `.debug_frame` of one x86-64 file, by virtual address.
class CallFrames {
 public:
  virtual ~CallFrames() = default;
  virtual std::optional<UnwindRule> find_rule(std::uint64_t address) = 0;
};

/// Fails in a minimal build, where the two below return null.
Status check_support();

std::unique_ptr<DebugInfo> read_debug_info(symbols::ElfFile file);
std::unique_ptr<CallFrames> read_call_frames(symbols::ElfFile file);

}  // namespace perfhist::dwarf
