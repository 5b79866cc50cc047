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
/// `binary` and the file that has its best symbols.
Result<BinaryFiles> find_binary_files(const Dso& dso, const SearchRoots& roots, ElfFile binary);

/// `binary`, or a debug file of its build, if one has source lines. It fails only for a lack of descriptors.
Result<std::optional<ElfFile>> find_debug_info(const Dso& dso, const SearchRoots& roots, ElfFile binary);

/// Fails unless `file` is the object: by its build id, or with none by its inode and times.
Status check_identity(const Dso& dso, const std::string& path, const FileIdentity& file,
                      const std::string& build_id);

}  // namespace PERFHIST_NAMESPACE::objects
