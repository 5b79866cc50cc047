#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "objects/base/symbol_table.hpp"
#include "objects/elf/frame_bounds.hpp"
#include "objects/elf/plt.hpp"
#include "objects/find/binary_files.hpp"
#include "objects/go/go_table.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// The symbols of an executable, a library or a vdso, by file offset. Keeps no file open.
class BinarySymbols {
 public:
  static Result<BinarySymbols> load(const BinaryFiles& files, const SymbolOptions& options);

  /// The name lasts until the next call.
  std::optional<Symbol> find(std::uint64_t offset);

  /// The bounds of the function that is guessed to be at `offset`, if the options ask for guesses.
  std::optional<Symbol> guess(std::uint64_t offset) const;

  /// Null unless Go has built the binary.
  const GoTable* go() const { return go_ ? &*go_ : nullptr; }
  const arch::Arch& arch() const { return *arch_; }

  /// As in `BinaryFiles`.
  const std::string& stale_debug_file() const { return stale_debug_file_; }

  std::size_t bytes() const {
    return table_.bytes() + plt_.capacity() * sizeof(PltEntry) + bounds_.bytes() + (go_ ? go_->bytes() : 0);
  }

  /// The virtual address of a file offset.
  std::optional<std::uint64_t> address_at(std::uint64_t offset) const;
  std::optional<std::uint64_t> offset_of(std::uint64_t address) const;

 private:
  BinarySymbols(SymbolTable table, std::vector<PltEntry> plt, const BinaryFiles& files,
                const SymbolOptions& options);

  std::optional<Symbol> find_in_plt(std::uint64_t address);

  SymbolTable table_;
  std::vector<PltEntry> plt_;
  /// Address minus offset differs from one segment to the next, notably with lld.
  std::vector<GElf_Phdr> loaded_segments_;
  std::string plt_name_, stale_debug_file_;
  const arch::Arch* arch_;
  std::optional<GoTable> go_;
  bool prefers_go_;
  FrameBounds bounds_;
};

}  // namespace PERFHIST_NAMESPACE::objects
