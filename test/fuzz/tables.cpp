// Each target reads any bytes as a table of an object, and then checks what look-ups give.
#include <sys/mman.h>
#include <unistd.h>

#include "arch/arch.hpp"
#include "fuzz.hpp"
#include "objects/base/demangle.hpp"
#include "objects/dwarf/line_table.hpp"
#include "objects/elf/frame_bounds.hpp"
#include "objects/go/go_table.hpp"
#include "objects/jit/jit_map.hpp"
#include "objects/jit/jitdump.hpp"
#include "objects/kernel/kallsyms.hpp"

namespace fuzz {
namespace {

using namespace perfhist;

struct MemoryFile {
  MemoryFile(const char* bytes, std::size_t size) { append(bytes, size); }
  MemoryFile(const MemoryFile&) = delete;
  MemoryFile& operator=(const MemoryFile&) = delete;
  ~MemoryFile() { close(descriptor); }

  void append(const char* bytes, std::size_t size) const {
    require(::write(descriptor, bytes, size) == static_cast<ssize_t>(size));
  }

  int descriptor = memfd_create("table", 0);
  std::string path = "/proc/self/fd/" + std::to_string(descriptor);
};

}  // namespace

void symbol_lists(const char* bytes, std::size_t size) {
  const MemoryFile file(bytes, size);
  const auto probe = [](auto& table) {
    for (const std::uint64_t address : {0x10UL, 0x1004UL, 0xffffffff81000104UL})
      require(table.find(address).value_or(Symbol()).start <= address);
  };
  objects::JitMap map;
  map.append({bytes, size / 2}, /*before_samples=*/true);
  map.append(std::string_view(bytes, size).substr(map.offset()));
  std::string name;
  for (const std::uint64_t address : {0x10UL, 0x1004UL, UINT64_MAX - 1}) {
    if (const auto found = map.find(address, name))
      require(address - found->symbol.start < found->symbol.size);
  }
  if (auto table = objects::read_kallsyms(file.path); table.ok()) probe(*table);
  if (auto modules = objects::read_module_kallsyms(file.path); modules.ok()) {
    for (auto& [name, table] : *modules) probe(table);
  }
}

void jitdump(const char* bytes, std::size_t size) {
  const MemoryFile growing(bytes, size / 2);
  const objects::RegularFile file = *objects::RegularFile::open(growing.path);
  Result<objects::Jitdump> dump = objects::Jitdump::open(file);
  if (!dump.ok()) return;
  static_cast<void>(dump->read_more(file));
  growing.append(bytes + size / 2, size - size / 2);
  static_cast<void>(dump->read_more(file));
  for (const detail::CodeLoad& load : dump->loads()) {
    require(load.start <= load.end && load.offset + (load.end - load.start) <= size);
    if (load.start == load.end) continue;
    require(dump->find_symbol(load.offset).value_or(Symbol()).start == load.offset);
    require(dump->find_line(file, load.offset).value_or(SourceLine()).file.size() < size);
    const std::uint64_t length = load.end - load.start;
    for (const std::uint64_t offset : {std::uint64_t{0}, length / 4, length / 2, length - 1}) {
      const detail::UnwindRule rule =
          dump->find_rule(file, load.offset + offset).value_or(detail::UnwindRule());
      require(rule.frame.number < arch::kMostRegisters);
      for (const detail::UnwindRule::Saved& saved : rule.saved())
        require(saved.number < arch::kMostRegisters);
    }
  }
}

void go_table(const char* bytes, std::size_t size) {
  std::optional<objects::GoTable> table = objects::GoTable::parse({bytes, size});
  if (!table) return;
  table->set_text_start(0x1000);
  if (table->last_tree_offset()) table->set_trees({bytes, size});
  for (std::uint64_t address = 0xff0; address < 0x1100; address += 7) {
    if (const auto symbol = table->find_symbol(address)) require(address - symbol->start < symbol->size);
    static_cast<void>(table->find_frame(address));
    require(table->find_line(address).value_or(SourceLine()).file.size() < size);
    require(table->find_inlines(address).size() <= 256);
  }
}

void eh_frame(const char* bytes, std::size_t size) {
  const objects::FrameBounds bounds({{bytes, size}, 0x2000, size % 7 == 3, size % 5 == 3 ? 4U : 8U});
  for (std::uint64_t address = 0xff0; address < 0x1100; address += 7)
    require(bounds.start_of(address).value_or(0) <= address);
}

void debug_info(const char* bytes, std::size_t size) {
  using namespace objects::dwarf;
  std::string_view rest(bytes, size);
  Sections sections{.is_big_endian = size % 16 == 15};
  for (std::string_view* section : {&sections.info, &sections.abbrev, &sections.line}) {
    *section = rest.substr(0, rest.find("|||"));
    rest.remove_prefix(std::min(section->size() + 3, rest.size()));
  }
  sections.str = sections.line_str = sections.str_offsets = sections.addr = sections.ranges =
      sections.rnglists = rest;
  Units units(sections, nullptr);
  std::vector<perfhist::objects::Range> ranges;
  for (const Unit& unit : units.all()) {
    std::size_t nr_entries = 0;
    for (Entry entry = unit.root; entry; entry = entry.next_in_unit()) {
      require(++nr_entries <= size && entry.text(DW_AT_name).size() < size);
      entry.read_ranges(ranges, false);
      static_cast<void>(entry.origin());
      static_cast<void>(entry.next_sibling());
    }
    LineTable table(unit);
    for (const auto* sequence : table.sequences(nullptr).find(0x1004))
      require(sequence->thing.front().address <= 0x1004);
    for (const LineTable::Row& row : table.rows()) require(table.path_of(row.file).size() <= 2 * size);
  }
}

void names(const char* bytes, std::size_t size) {
  const std::string name(bytes, size);
  require(name[0] == '\0' || !objects::demangle(name.c_str()).empty());
}

}  // namespace fuzz
