#include "symbols/debug_info.hpp"

#include <algorithm>
#include <new>
#include <utility>

namespace perfhist::symbols {
namespace {

// libdw's own handler would end the process.
[[noreturn]] void throw_out_of_memory() { throw std::bad_alloc(); }

}  // namespace

bool DebugInfo::is_in(const ElfFile& file) {
  return file.section_named(".debug_line") != nullptr || file.section_named(".zdebug_line") != nullptr;
}

DebugInfo::DebugInfo(ElfFile file)
    : file_(std::move(file)), dwarf_(dwarf_begin_elf(file_.handle(), DWARF_C_READ, nullptr)) {
  if (!dwarf_) return;
  dwarf_new_oom_handler(dwarf_.get(), reinterpret_cast<Dwarf_OOM>(throw_out_of_memory));
  Dwarf_Die unit;
  for (Dwarf_CU* at = nullptr;
       dwarf_get_units(dwarf_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (std::ptrdiff_t next = 0;
         unit.cu != nullptr && (next = dwarf_ranges(&unit, next, &base, &start, &end)) > 0;) {
      if (start != 0 && start < end) ranges_.push_back({start, end, unit});  // Discarded code is at 0.
    }
  }
  std::sort(ranges_.begin(), ranges_.end(), [](const UnitRange& a, const UnitRange& b) {
    return std::pair(a.start, b.unit.addr) < std::pair(b.start, a.unit.addr);
  });
}

Dwarf_Die* DebugInfo::unit_at(std::uint64_t address) {
  const auto next = std::ranges::upper_bound(ranges_, address, {}, &UnitRange::start);
  return next != ranges_.begin() && address < next[-1].end ? &next[-1].unit : nullptr;
}

std::optional<SourceLine> DebugInfo::find_line(std::uint64_t address) {
  Dwarf_Die* unit = unit_at(address);
  Dwarf_Line* line = unit != nullptr ? dwarf_getsrc_die(unit, address) : nullptr;
  const char* file = line != nullptr ? dwarf_linesrc(line, nullptr, nullptr) : nullptr;
  int number = 0;
  if (file == nullptr || dwarf_lineno(line, &number) != 0 || number < 0) return std::nullopt;
  return SourceLine{file, static_cast<std::uint32_t>(number)};
}

}  // namespace perfhist::symbols
