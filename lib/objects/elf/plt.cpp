#include "objects/elf/plt.hpp"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string_view>
#include <utility>

#include "objects/elf/relocations.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

PltEntry stub(std::uint64_t start, std::uint64_t size, const GElf_Rela& relocation,
              const ElfSymbols& dynsym) {
  const std::uint64_t symbol = GELF_R_SYM(relocation.r_info);
  return {.start = start,
          .size = size,
          .name = dynsym.name_of(symbol),
          .resolver = symbol == STN_UNDEF ? static_cast<std::uint64_t>(relocation.r_addend) : 0};
}

/// Follows each stub's jump, since size, order and header vary with the linker and its options.
void add_decoded_stubs(const ElfFile& binary, const char* name,
                       std::initializer_list<const char*> relocations, const ElfSymbols& dynsym,
                       std::vector<PltEntry>& entries) {
  const ElfSection* section = binary.section_named(name);
  if (section == nullptr) return;
  const arch::Plt& layout = binary.arch().plt;
  const std::string_view code = ElfFile::bytes(*section);
  const std::uint64_t base = section->header.sh_addr, end = base + code.size();
  std::map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> range_of_slot;
  for (std::size_t at = 0; at < code.size(); at += layout.alignment) {
    if (const auto found = layout.decode(code.substr(at), base + at))
      range_of_slot.try_emplace(found->slot, base + at, std::min(base + at + found->size, end));
  }
  std::map<std::uint64_t, std::uint64_t> end_of_stub;
  for (const char* table : relocations) {
    for_each_relocation(binary.section_named(table), [&](const GElf_Rela& relocation) {
      const auto found = range_of_slot.find(relocation.r_offset);
      if (found == range_of_slot.end() || !end_of_stub.insert(found->second).second) return;
      const auto [start, stop] = found->second;
      entries.push_back(stub(start, stop - start, relocation, dynsym));
    });
  }
  // What follows a stub and is none, such as GNU ld's code for TLS descriptors, is named as the header is.
  for (const auto& [start, stop] : end_of_stub) {
    const auto next = end_of_stub.upper_bound(start);
    if (stop < (next != end_of_stub.end() ? next->first : end))
      entries.push_back({.start = stop, .size = end - stop, .is_header = true});
  }
}

/// Pairs stubs and relocations in order.
void add_ordered_stubs(const ElfFile& binary, const ElfSection& plt, const ElfSymbols& dynsym,
                       std::vector<PltEntry>& entries) {
  std::vector<GElf_Rela> relocations;
  for (const char* name : {".rela.plt", ".rel.plt"}) {
    for_each_relocation(binary.section_named(name), [&](const GElf_Rela& r) { relocations.push_back(r); });
  }
  const arch::Plt& layout = binary.arch().plt;
  if (layout.is_in_slot_order) std::ranges::sort(relocations, {}, &GElf_Rela::r_offset);
  const auto or_entry_size = [&](std::uint64_t size) { return size != 0 ? size : plt.header.sh_entsize; };
  const std::uint64_t stub_size = or_entry_size(layout.stub_size);
  std::uint64_t at = plt.is_named(".plt") ? or_entry_size(layout.header_size) : 0;
  for (const GElf_Rela& relocation : relocations) {
    if (stub_size == 0 || at >= plt.header.sh_size) return;
    entries.push_back(stub(plt.header.sh_addr + at, stub_size, relocation, dynsym));
    at += stub_size;
  }
}

}  // namespace

std::vector<PltEntry> read_plt(const ElfFile& binary, const ElfSymbols& dynsym) {
  std::vector<PltEntry> entries;
  const ElfSection* plt = binary.section_named(".plt");
  const ElfSection* second_plt = binary.section_named(".plt.sec");
  if (plt != nullptr) {
    entries.push_back({.start = plt->header.sh_addr, .size = plt->header.sh_size, .is_header = true});
  }
  if (binary.arch().plt.decode != nullptr) {
    add_decoded_stubs(binary, ".plt", {".rela.plt"}, dynsym, entries);
    add_decoded_stubs(binary, ".plt.sec", {".rela.plt"}, dynsym, entries);
    add_decoded_stubs(binary, ".plt.got", {".rela.dyn"}, dynsym, entries);
    add_decoded_stubs(binary, ".iplt", {".rela.plt", ".rela.iplt", ".rela.dyn"}, dynsym, entries);
  } else if (plt != nullptr) {
    add_ordered_stubs(binary, second_plt != nullptr ? *second_plt : *plt, dynsym, entries);
  }
  // If a stub lies at the very start of `.plt`, there is no header. The stub sorts after it and so wins.
  std::ranges::sort(entries, {},
                    [](const PltEntry& entry) { return std::pair(entry.start, !entry.is_header); });
  return entries;
}

}  // namespace PERFHIST_NAMESPACE::objects
