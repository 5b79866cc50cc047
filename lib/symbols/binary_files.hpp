#pragma once
// Finds the files that describe a recorded executable, library or vdso.
#include <optional>
#include <string>

#include "perfhist/dso.hpp"
#include "symbols/elf_file.hpp"

namespace perfhist::symbols {

struct SearchRoots {
  std::string symfs;  ///< Put before every path. Empty for none.
  std::string cache;  ///< perf's build-id cache. Empty for none.
};

struct BinaryFiles {
  ElfFile binary;                ///< Gives the layout and the PLT.
  std::optional<ElfFile> debug;  ///< A debug file or another copy, with a `.symtab`.

  bool symtab_is_partial = false;  ///< It is that of `.gnu_debugdata`, which leaves out the dynamic symbols.

  const ElfFile& symbol_file() const { return debug ? *debug : binary; }
};

/// Only files of the recorded build are returned. A failure names the file, and the remedy if there is one.
Result<ElfFile> find_binary(const Dso& dso, const SearchRoots& roots);
Result<BinaryFiles> find_binary_files(const Dso& dso, const SearchRoots& roots);

/// The binary, or a debug file of its build, that has source lines.
std::optional<ElfFile> find_debug_info(const Dso& dso, const SearchRoots& roots);

}  // namespace perfhist::symbols
