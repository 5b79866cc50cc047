#include "objects/elf/plt.hpp"

#include <algorithm>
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
void add_decoded_stubs(const arch::Plt& layout, const ElfSection* section, const ElfSection* relocations,
                       const ElfSymbols& dynsym, std::vector<PltEntry>& entries) {
  if (section == nullptr) return;
  constexpr std::size_t smallest_stub = 8;
  const std::string_view code = ElfFile::bytes(*section);
  const std::uint64_t base = section->header.sh_addr;
  std::map<std::uint64_t, std::uint64_t> stub_of_slot;
  for (std::size_t at = 0; at < code.size(); at += smallest_stub) {
    if (const auto slot = layout.jump_slot(code.substr(at), base + at))
      stub_of_slot.emplace(*slot, base + at);
  }
  // A stub's size is unknown, so each reaches to the end of the section. The next stub wins in a look-up.
  for_each_relocation(relocations, [&](const GElf_Rela& relocation) {
    const auto found = stub_of_slot.find(relocation.r_offset);
    if (found == stub_of_slot.end()) return;
    entries.push_back(stub(found->second, base + code.size() - found->second, relocation, dynsym));
  });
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
  if (const arch::Plt& layout = binary.arch().plt; layout.jump_slot != nullptr) {
    const ElfSection* relocations = binary.section_named(".rela.plt");
    add_decoded_stubs(layout, plt, relocations, dynsym, entries);
    add_decoded_stubs(layout, second_plt, relocations, dynsym, entries);
    add_decoded_stubs(layout, binary.section_named(".plt.got"), binary.section_named(".rela.dyn"), dynsym,
                      entries);
  } else if (plt != nullptr) {
    add_ordered_stubs(binary, second_plt != nullptr ? *second_plt : *plt, dynsym, entries);
  }
  // If a stub lies at the very start of `.plt`, there is no header. The stub sorts after it and so wins.
  std::ranges::sort(entries, {},
                    [](const PltEntry& entry) { return std::pair(entry.start, !entry.is_header); });
  return entries;
}

}  // namespace PERFHIST_NAMESPACE::objects
