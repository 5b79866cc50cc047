#include "objects/elf/elf_symbols.hpp"

#include <algorithm>
#include <climits>
#include <cstring>
#include <string_view>

namespace PERFHIST_NAMESPACE::objects {
namespace {

bool holds_labels(const ElfSection& section) {
  const std::string_view name(section.name, ::strnlen(section.name, 256));
  return name.find("text") != name.npos || name.find("data") != name.npos;
}

bool can_name_a_sample(const GElf_Sym& symbol, const std::vector<ElfSection>& sections) {
  const unsigned type = GELF_ST_TYPE(symbol.st_info);
  const bool is_typed = type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT;
  if (symbol.st_shndx == SHN_XINDEX) return is_typed;
  if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx >= SHN_LORESERVE ||
      symbol.st_shndx >= sections.size()) {
    return false;
  }
  const ElfSection& section = sections[symbol.st_shndx];
  if ((section.header.sh_flags & SHF_ALLOC) == 0) return false;
  if (is_typed) return true;
  const unsigned visibility = GELF_ST_VISIBILITY(symbol.st_other);
  return type == STT_NOTYPE && visibility != STV_HIDDEN && visibility != STV_INTERNAL &&
         holds_labels(section);
}

/// A mapping symbol marks where code of one instruction set, or data, begins. It names nothing.
bool is_mapping_symbol(arch::MappingSymbols style, const char* name) {
  if (name[0] != '$' || std::string_view("adtx").find(name[1]) == std::string_view::npos) return false;
  if (style == arch::MappingSymbols::with_any_suffix) return true;
  return style == arch::MappingSymbols::bare_or_dotted && (name[2] == '\0' || name[2] == '.');
}

Binding binding_of(const GElf_Sym& symbol) {
  switch (GELF_ST_BIND(symbol.st_info)) {
    case STB_WEAK: return Binding::weak;
    case STB_GLOBAL: return Binding::global;
    default: return Binding::local;
  }
}

}  // namespace

Result<ElfSymbols> ElfSymbols::read(const ElfFile& file, unsigned type, std::string& names) {
  ElfSymbols symbols;
  symbols.file_ = &file;
  const ElfSection* section = file.section_of_type(type);
  if (section == nullptr) return symbols;
  symbols.data_ = ElfFile::data(*section);
  const std::uint64_t entry_size = section->header.sh_entsize;
  if (symbols.data_ == nullptr || (entry_size != sizeof(Elf32_Sym) && entry_size != sizeof(Elf64_Sym))) {
    return file.damaged("bad symbol table");
  }
  symbols.size_ = std::min<std::size_t>(symbols.data_->d_size / entry_size, INT_MAX);
  symbols.names_start_ = names.size();
  PERFHIST_TRY(file.append_strings(*section, names));
  symbols.names_size_ = names.size() - symbols.names_start_;
  return symbols;
}

void ElfSymbols::append_entries(const std::string& names, std::vector<SymbolTable::Entry>& entries,
                                std::span<const std::optional<std::uint64_t>> section_starts) const {
  const arch::Arch& arch = file_->arch();
  GElf_Sym symbol;
  for (std::size_t i = 0; i < size_ && gelf_getsym(data_, static_cast<int>(i), &symbol) != nullptr; ++i) {
    const auto name = name_of(symbol);
    if (!name || names[*name] == '\0' || !can_name_a_sample(symbol, file_->sections()) ||
        is_mapping_symbol(arch.mapping_symbols, &names[*name])) {
      continue;
    }
    if (!section_starts.empty()) {
      if (symbol.st_shndx >= section_starts.size() || !section_starts[symbol.st_shndx]) continue;
      symbol.st_value += *section_starts[symbol.st_shndx];
    }
    const bool has_thumb_bit = arch.has_thumb_bit && GELF_ST_TYPE(symbol.st_info) != STT_OBJECT;
    const std::uint64_t start = has_thumb_bit ? symbol.st_value & ~std::uint64_t{1} : symbol.st_value;
    entries.emplace_back(start, symbol.st_size, *name, binding_of(symbol));
  }
}

std::optional<std::uint32_t> ElfSymbols::name_of(std::uint64_t index) const {
  GElf_Sym symbol;
  if (index >= size_ || gelf_getsym(data_, static_cast<int>(index), &symbol) == nullptr) return std::nullopt;
  return name_of(symbol);
}

std::optional<std::uint32_t> ElfSymbols::name_of(const GElf_Sym& symbol) const {
  if (symbol.st_name == 0 || symbol.st_name >= names_size_) return std::nullopt;
  return static_cast<std::uint32_t>(names_start_ + symbol.st_name);
}

}  // namespace PERFHIST_NAMESPACE::objects
