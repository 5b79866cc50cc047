#pragma once
// Finds the files that describe a recorded executable, library or vdso.
#include <memory>
#include <optional>
#include <string>

#include "objects/elf/elf_file.hpp"
#include "objects/elf/symbols_digest.hpp"
#include "perfhist/elf_symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

struct SearchRoots {
  std::string symfs;                          ///< Put before every path. Empty for none.
  std::string cache;                          ///< perf's build-id cache. Empty for none.
  decltype(SymbolOptions::fetch) fetch = {};  ///< The last resort, if there is one.
  std::string recorders_cache = {};  ///< The one that `perf record` wrote to, which `symfs` does not move.
  std::shared_ptr<SymbolsDigests> digests = std::make_shared<SymbolsDigests>();
};

/// The files that the symbols of one binary come from.
struct BinaryFiles {
  ElfFile binary;                ///< Gives the layout and the PLT.
  std::optional<ElfFile> debug;  ///< A debug file or another copy, with a `.symtab`.
  /// The `.symtab` is from `.gnu_debugdata`, which lacks the dynamic symbols.
  bool symtab_is_partial = false;
  std::string stale_debug_file = {};  ///< One that was passed over for its checksum.

  const ElfFile& symbol_file() const { return debug ? *debug : binary; }
};

/// Only files of the recorded build are returned. A failure names the file and the cause.
Result<ElfFile> find_binary(const Dso& dso, const SearchRoots& roots);
/// `binary` and the file that has its best symbols.
Result<BinaryFiles> find_binary_files(const Dso& dso, const SearchRoots& roots, ElfFile binary);

/// `binary`, or a debug file of its build, if one has source lines. It fails only for a lack of descriptors.
Result<std::optional<ElfFile>> find_debug_info(const Dso& dso, const SearchRoots& roots, ElfFile binary);

/// The same for a separate debug file that has `.debug_frame`.
Result<std::optional<ElfFile>> find_debug_frames(const Dso& dso, const SearchRoots& roots,
                                                 const ElfFile& binary);

/// The file that `dwz` has moved a part of the debug information of `file` to, if it has.
Result<std::optional<ElfFile>> find_supplement(const ElfFile& file, const SearchRoots& roots);

/// These ask the host. A descriptor is the caller's to close, or -1. An ELF file is returned only if it has
/// the build id.
int fetch_descriptor(const SearchRoots& roots, FileKind kind, const std::string& build_id,
                     const std::string& path);
std::optional<RegularFile> fetch_file(const SearchRoots& roots, FileKind kind, const std::string& build_id,
                                      const std::string& path);
std::optional<ElfFile> fetch_elf(const SearchRoots& roots, FileKind kind, const std::string& build_id,
                                 const std::string& path);

/// `file` if it matches `dso`, or else why not.
Result<ElfFile> if_matching(const Dso& dso, Result<ElfFile> file, const SearchRoots& roots,
                            bool is_vouched_for = false);

}  // namespace PERFHIST_NAMESPACE::objects
