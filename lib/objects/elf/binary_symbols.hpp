#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "objects/base/symbol_table.hpp"
#include "objects/elf/elf_file.hpp"
#include "objects/elf/plt.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The files that the symbols of one binary come from.
struct BinaryFiles {
  ElfFile binary;                ///< Gives the layout and the PLT.
  std::optional<ElfFile> debug;  ///< A debug file or another copy, with a `.symtab`.
  bool symtab_is_partial =
      false;  ///< The `.symtab` is from `.gnu_debugdata`, which lacks the dynamic symbols.

  const ElfFile& symbol_file() const { return debug ? *debug : binary; }
};

/// The symbols of an executable, a library or a vdso, by file offset. Keeps no file open.
class BinarySymbols {
 public:
  static Result<BinarySymbols> load(const BinaryFiles& files, bool demangle);

  /// The name lasts until the next call.
  std::optional<Symbol> find(std::uint64_t offset);

  std::size_t bytes() const { return table_.bytes() + plt_.capacity() * sizeof(PltEntry); }

  /// The virtual address of a file offset.
  std::optional<std::uint64_t> address_at(std::uint64_t offset) const;

 private:
  BinarySymbols(SymbolTable table, std::vector<PltEntry> plt, const ElfFile& binary);

  std::optional<std::uint64_t> offset_of(std::uint64_t address) const;
  std::optional<Symbol> find_in_plt(std::uint64_t address);

  SymbolTable table_;
  std::vector<PltEntry> plt_;
  /// Address minus offset differs from one segment to the next, notably with lld.
  std::vector<GElf_Phdr> loaded_segments_;
  std::string plt_name_;
};

}  // namespace PERFHIST_NAMESPACE::objects
