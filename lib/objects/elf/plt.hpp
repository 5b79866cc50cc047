#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "objects/elf/elf_file.hpp"
#include "objects/elf/elf_symbols.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A stub of a procedure linkage table, by virtual address. No symbol table lists these.
struct PltEntry {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  bool is_header = false;             ///< A part of `.plt` that is no stub, such as its header.
  std::optional<std::uint32_t> name;  ///< What it calls, in the pool of names.
  std::uint64_t resolver = 0;         ///< For an indirect function, the address that bears its name.
};

/// The stubs of `.plt`, `.plt.sec`, `.plt.got` and `.iplt`, sorted by start. `dynsym` is that of `binary`.
std::vector<PltEntry> read_plt(const ElfFile& binary, const ElfSymbols& dynsym);

}  // namespace PERFHIST_NAMESPACE::objects
