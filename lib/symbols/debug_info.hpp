#pragma once
#include <elfutils/libdw.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "perfhist/symbolizer.hpp"
#include "symbols/elf_file.hpp"

namespace perfhist::symbols {

/// The DWARF of one file, by virtual address. What is damaged in it counts as absent.
class DebugInfo {
 public:
  static bool is_in(const ElfFile& file);

  explicit DebugInfo(ElfFile file);

  std::optional<SourceLine> find_line(std::uint64_t address);

 private:
  struct UnitRange {
    std::uint64_t start, end;
    Dwarf_Die unit;
  };
  struct EndDwarf {
    void operator()(Dwarf* dwarf) const { dwarf_end(dwarf); }
  };

  Dwarf_Die* unit_at(std::uint64_t address);

  ElfFile file_;
  std::unique_ptr<Dwarf, EndDwarf> dwarf_;
  std::vector<UnitRange> ranges_;  // libdw's own look-up needs .debug_aranges, which clang leaves out.
};

}  // namespace perfhist::symbols
