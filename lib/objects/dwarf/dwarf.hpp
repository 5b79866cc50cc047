// Lines and inlined functions, behind one interface, so that a minimal build can do without them.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "objects/dwarf/support.hpp"
#include "objects/elf/elf_file.hpp"
#include "perfhist/detail/store/object.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

inline bool has_lines(const ElfFile& file) {
  return file.section_named(".debug_line") != nullptr || file.section_named(".zdebug_line") != nullptr;
}

/// The debug information of one file, by virtual address. Damaged parts count as absent.
class DebugInfo {
 public:
  virtual ~DebugInfo() = default;
  virtual std::size_t bytes() const = 0;
  virtual std::optional<SourceLine> find_line(std::uint64_t address) = 0;
  /// Where the function at `address` is declared, or 0.
  virtual std::uint32_t find_start_line(std::uint64_t address) = 0;
  /// Innermost first. A function has its linkage name if there is one. The texts end in a NUL.
  virtual std::vector<InlinedCall> find_inlines(std::uint64_t address) = 0;
  /// Reads what `find_inlines` will need at `address`. This changes no answer.
  virtual void preload(std::uint64_t address) = 0;
  /// `path` is a file of the unit that covers `address`, or empty to ask only for its folder.
  virtual detail::SourceFacts describe_source(std::uint64_t address, std::string_view path) = 0;
  /// The first other file that inlined functions were found to be missing with, as `PATH: cause; remedy`.
  virtual const std::string& first_gap() const = 0;
};

/// Reads what it needs, and closes the files. `supplement` is what `dwz` has moved out of `file`.
std::unique_ptr<DebugInfo> read_debug_info(ElfFile file, Result<std::optional<ElfFile>> supplement);

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
