#include "symbols/plt.hpp"

#include <algorithm>
#include <climits>
#include <map>
#include <string_view>
#include <utility>

namespace perfhist::symbols {
namespace {

template <typename Visit>
void for_each_relocation(const ElfSection* section, Visit visit) {
  Elf_Data* data = section != nullptr ? ElfFile::data(*section) : nullptr;
  if (data == nullptr) return;
  for (int i = 0; i < INT_MAX; ++i) {
    GElf_Rela relocation;
    if (section->header.sh_type == SHT_RELA) {
      if (gelf_getrela(data, i, &relocation) == nullptr) return;
    } else {
      GElf_Rel plain;
      if (gelf_getrel(data, i, &plain) == nullptr) return;
      relocation = {plain.r_offset, plain.r_info, 0};
    }
    visit(relocation);
  }
}

PltEntry stub(std::uint64_t start, std::uint64_t size, const GElf_Rela& relocation,
              const ElfSymbols& dynsym) {
  const std::uint64_t symbol = GELF_R_SYM(relocation.r_info);
  return {.start = start,
          .size = size,
          .name = dynsym.name_of(symbol),
          .resolver = symbol == STN_UNDEF ? static_cast<std::uint64_t>(relocation.r_addend) : 0};
}

/// The GOT slot that x86-64 `code` at `address` jumps through, if it begins as a stub does.
std::optional<std::uint64_t> jump_slot(std::string_view code, std::uint64_t address) {
  const auto skip = [&](std::string_view opcode) {
    if (!code.starts_with(opcode)) return false;
    code.remove_prefix(opcode.size());
    address += opcode.size();
    return true;
  };
  skip("\xf3\x0f\x1e\xfa");                                       // endbr64
  skip("\xf2");                                                   // bnd
  if (!skip("\xff\x25") || code.size() < 4) return std::nullopt;  // jmp *displacement(%rip)
  std::uint32_t displacement = 0;
  for (std::size_t i = 4; i-- > 0;) displacement = displacement << 8 | static_cast<unsigned char>(code[i]);
  return address + 4 + static_cast<std::uint64_t>(static_cast<std::int32_t>(displacement));
}

/// Follows each stub's jump, since size, order and header vary with the linker and its options.
void add_decoded_stubs(const ElfSection* section, const ElfSection* relocations, const ElfSymbols& dynsym,
                       std::vector<PltEntry>& entries) {
  if (section == nullptr) return;
  constexpr std::size_t smallest_stub = 8;
  const std::string_view code = ElfFile::bytes(*section);
  const std::uint64_t base = section->header.sh_addr;
  std::map<std::uint64_t, std::uint64_t> stub_of_slot;
  for (std::size_t at = 0; at < code.size(); at += smallest_stub) {
    if (const auto slot = jump_slot(code.substr(at), base + at)) stub_of_slot.emplace(*slot, base + at);
  }
  // Each runs to the end of the section, and so gives way to the next.
  for_each_relocation(relocations, [&](const GElf_Rela& relocation) {
    const auto found = stub_of_slot.find(relocation.r_offset);
    if (found == stub_of_slot.end()) return;
    entries.push_back(stub(found->second, base + code.size() - found->second, relocation, dynsym));
  });
}

struct PltLayout {
  std::uint64_t header_size;
  std::uint64_t stub_size;
};

PltLayout layout_of(unsigned machine, const ElfSection& plt) {
  switch (machine) {
    case EM_386: return {plt.is_named(".plt") ? 16U : 0U, 16};
    case EM_ARM: return {20, 12};
    case EM_AARCH64:
    case EM_RISCV: return {32, 16};
    default: return {plt.header.sh_entsize, plt.header.sh_entsize};
  }
}

/// Pairs stubs and relocations in order.
void add_ordered_stubs(const ElfFile& binary, const ElfSection& plt, const ElfSymbols& dynsym,
                       std::vector<PltEntry>& entries) {
  std::vector<GElf_Rela> relocations;
  for (const char* name : {".rela.plt", ".rel.plt"}) {
    for_each_relocation(binary.section_named(name), [&](const GElf_Rela& r) { relocations.push_back(r); });
  }
  if (binary.machine() == EM_386) std::ranges::sort(relocations, {}, &GElf_Rela::r_offset);
  auto [at, stub_size] = layout_of(binary.machine(), plt);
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
  if (binary.machine() == EM_X86_64) {
    const ElfSection* relocations = binary.section_named(".rela.plt");
    add_decoded_stubs(plt, relocations, dynsym, entries);
    add_decoded_stubs(second_plt, relocations, dynsym, entries);
    add_decoded_stubs(binary.section_named(".plt.got"), binary.section_named(".rela.dyn"), dynsym, entries);
  } else if (plt != nullptr) {
    add_ordered_stubs(binary, second_plt != nullptr ? *second_plt : *plt, dynsym, entries);
  }
  // A stub at the very start of `.plt` hides the header that such a table does not have.
  std::ranges::sort(entries, {},
                    [](const PltEntry& entry) { return std::pair(entry.start, !entry.is_header); });
  return entries;
}

}  // namespace perfhist::symbols
