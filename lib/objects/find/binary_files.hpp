#pragma once
// Finds the files that describe a recorded executable, library or vdso.
#include <optional>
#include <string>

#include "objects/elf/binary_symbols.hpp"
#include "perfhist/dso.hpp"

namespace PERFHIST_NAMESPACE::objects {

struct SearchRoots {
  std::string symfs;  ///< Put before every path. Empty for none.
  std::string cache;  ///< perf's build-id cache. Empty for none.
};

/// Only files of the recorded build are returned. A failure names the file, and the remedy if there is one.
Result<ElfFile> find_binary(const Dso& dso, const SearchRoots& roots);
Result<BinaryFiles> find_binary_files(const Dso& dso, const SearchRoots& roots);

/// The binary, or a debug file of its build, that has source lines.
std::optional<ElfFile> find_debug_info(const Dso& dso, const SearchRoots& roots);

}  // namespace PERFHIST_NAMESPACE::objects
