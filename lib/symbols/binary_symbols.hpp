#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "symbols/binary_files.hpp"
#include "symbols/plt.hpp"
#include "symbols/symbol_table.hpp"

namespace perfhist::symbols {

/// The symbols of an executable, a library or a vdso, by file offset. Keeps no file open.
class BinarySymbols {
 public:
  static Result<BinarySymbols> load(const BinaryFiles& files, bool demangle);

  /// The name lasts until the next call.
  std::optional<Symbol> find(std::uint64_t offset);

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

}  // namespace perfhist::symbols
