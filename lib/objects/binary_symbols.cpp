#include "objects/binary_symbols.hpp"

#include <algorithm>
#include <utility>

#include "objects/elf/elf_symbols.hpp"
#include "objects/go/go_binary.hpp"
#include "perfhist/detail/base/hex.hpp"
#include "perfhist/detail/base/huge_pages.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<BinarySymbols> BinarySymbols::load(const BinaryFiles& files, const SymbolOptions& options) {
  std::string names;
  // The smaller table is read first, so that growing `names` never copies the larger one.
  const auto dynsym = ElfSymbols::read(files.binary, SHT_DYNSYM, names);
  if (!dynsym.ok()) return dynsym.status();
  const auto symtab = ElfSymbols::read(files.symbol_file(), SHT_SYMTAB, names);
  if (!symtab.ok()) return symtab.status();

  std::vector<SymbolTable::Entry> entries;
  detail::reserve_for_filling(entries, symtab->size() + dynsym->size());
  symtab->append_entries(names, entries);
  if (files.symtab_is_partial || !files.symbol_file().is_debug_only()) dynsym->append_entries(names, entries);
  return BinarySymbols(SymbolTable(std::move(names), std::move(entries), options.demangle),
                       read_plt(files.binary, *dynsym), files, options);
}

BinarySymbols::BinarySymbols(SymbolTable table, std::vector<PltEntry> plt, const BinaryFiles& files,
                             const SymbolOptions& options)
    : table_(std::move(table)),
      plt_(std::move(plt)),
      stale_debug_file_(files.stale_debug_file),
      arch_(&files.binary.arch()),
      go_(read_go_table(files.binary)),
      prefers_go_(options.demangle) {
  const ElfFile& binary = files.binary;
  if (const ElfSection* frames = binary.section_named(".eh_frame");
      frames != nullptr && options.guess_functions)
    bounds_ = FrameBounds(
        {ElfFile::bytes(*frames), frames->header.sh_addr, binary.is_big_endian(), binary.word_size()});
  for (const GElf_Phdr& segment : binary.segments()) {
    if (segment.p_type == PT_LOAD) loaded_segments_.push_back(segment);
  }
}

std::optional<Symbol> BinarySymbols::find(std::uint64_t offset) {
  const auto address = address_at(offset);
  if (!address) return std::nullopt;
  // The PLT goes first, because the unsized `_init` is stretched over it.
  auto symbol = find_in_plt(*address);
  // Go's own names go before the linker's, which add `.abi0` to some, so that stripping changes no name.
  if (!symbol && go_ && prefers_go_) symbol = go_->find_symbol(*address);
  if (!symbol) symbol = table_.find(*address);
  if (!symbol && go_) symbol = go_->find_symbol(*address);
  const auto start = symbol ? offset_of(symbol->start) : std::nullopt;
  if (!start) return std::nullopt;
  return Symbol{symbol->name, *start, symbol->size};
}

std::optional<Symbol> BinarySymbols::guess(std::uint64_t offset) const {
  const auto address = address_at(offset);
  const auto start = address ? bounds_.start_of(*address) : std::nullopt;
  const auto start_offset = start ? offset_of(*start) : std::nullopt;
  if (!start || !start_offset) return std::nullopt;
  return Symbol{"", *start_offset, bounds_.end_of(*start) - *start};
}

std::optional<std::uint64_t> BinarySymbols::address_at(std::uint64_t offset) const {
  for (const GElf_Phdr& segment : loaded_segments_) {
    if (offset - segment.p_offset < segment.p_filesz) return offset - segment.p_offset + segment.p_vaddr;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> BinarySymbols::offset_of(std::uint64_t address) const {
  for (const GElf_Phdr& segment : loaded_segments_) {
    if (address - segment.p_vaddr < segment.p_filesz) return address - segment.p_vaddr + segment.p_offset;
  }
  return std::nullopt;
}

std::optional<Symbol> BinarySymbols::find_in_plt(std::uint64_t address) {
  const auto next = std::ranges::upper_bound(plt_, address, {}, &PltEntry::start);
  if (next == plt_.begin()) return std::nullopt;
  const PltEntry& entry = next[-1];
  if (address - entry.start >= entry.size) return std::nullopt;
  const std::uint64_t size =
      next != plt_.end() ? std::min(entry.size, next->start - entry.start) : entry.size;
  if (entry.is_header) return Symbol{".plt", entry.start, size};

  plt_name_ = entry.name ? table_.shown_name(*entry.name) : std::string_view();
  if (entry.resolver != 0) {
    const auto resolver = table_.find(entry.resolver);
    if (resolver && resolver->start == entry.resolver) plt_name_ = resolver->name;
  }
  if (plt_name_.empty()) plt_name_ = "offset_0x" + detail::hex_digits(offset_of(entry.start).value_or(0));
  plt_name_ += "@plt";
  return Symbol{plt_name_, entry.start, size};
}

}  // namespace PERFHIST_NAMESPACE::objects
