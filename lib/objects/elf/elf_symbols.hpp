#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "objects/base/symbol_table.hpp"
#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// An ELF symbol table whose strings were appended to a pool of names.
class ElfSymbols {
 public:
  /// `type` is `SHT_SYMTAB` or `SHT_DYNSYM`. Empty if the file has no such table. Lasts as long as `file`.
  static Result<ElfSymbols> read(const ElfFile& file, unsigned type, std::string& names);

  /// Adds the symbols that can name a sample, by virtual address. A relocatable file needs `section_starts`;
  /// the symbols of a section whose start is unknown are left out.
  void append_entries(const std::string& names, std::vector<SymbolTable::Entry>& entries,
                      std::span<const std::optional<std::uint64_t>> section_starts = {}) const;

  /// Where in the pool the name of the symbol at `index` is, if it has one.
  std::optional<std::uint32_t> name_of(std::uint64_t index) const;

  std::size_t size() const { return size_; }

 private:
  std::optional<std::uint32_t> name_of(const GElf_Sym& symbol) const;

  const ElfFile* file_ = nullptr;
  Elf_Data* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t names_start_ = 0;
  std::size_t names_size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
