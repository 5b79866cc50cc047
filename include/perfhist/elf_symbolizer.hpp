// Part of perfhist::io, not of the header-only core.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "perfhist/status.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE {

enum class FileKind : std::uint8_t { debug_info, executable, source };

/// A file that the library asks the host for. The texts end in a NUL, and last for one call.
struct FileRequest {
  FileKind kind = FileKind::debug_info;
  std::string_view build_id = {};  ///< In hex; empty for `open_source`.
  std::string_view path = {};      ///< Of the object, or of the source file.
};

struct SymbolOptions {
  std::string symfs = {};     ///< A folder put before every path, in place of `/`.
  std::string kallsyms = {};  ///< Kernel symbols in the format of /proc/kallsyms.
  std::string vmlinux = {};
  bool demangle = true;
  /// How many files of live processes stay open. Past that, the oldest has its symbols read and is closed.
  std::uint32_t max_descriptors = 16;
  /// A cap on `Evlist::symbol_bytes`, or 0. What would pass it is not loaded, and a warning says so.
  std::uint64_t max_bytes = 0;
  std::string buildid_dir = {};  ///< perf's build-id cache, in place of `~/.debug`.
  /// Code with no symbol is grouped by the bounds in `.eh_frame`, under names such as `gzip+0x4290`.
  bool guess_functions = false;
  /// Returns a descriptor of the file, which the library closes, or -1. It runs on the thread that needs the
  /// file, and must not use an evlist of this cache.
  std::function<int(const FileRequest&)> fetch = {};
};

/// A symbolizer that finds binaries, debug files and kernel symbols where perf does, and loads each on
/// first use. Fails if a path in `options` cannot be used. If there is a `first`, a place that it names is
/// left to it.
Result<std::unique_ptr<Symbolizer>> create_elf_symbolizer(const SymbolOptions& options = {},
                                                          std::unique_ptr<Symbolizer> first = nullptr);

/// Symbols, debug information and open files, for several evlists. They may use it on different threads at
/// once. After `fork` it works in the child if no call on any of them was under way.
class ObjectCache;

Result<std::shared_ptr<ObjectCache>> create_object_cache(const SymbolOptions& options = {});

/// As `create_elf_symbolizer`, with the cache's options.
std::unique_ptr<Symbolizer> create_cached_symbolizer(std::shared_ptr<ObjectCache> cache,
                                                     std::unique_ptr<Symbolizer> first = nullptr);

}  // namespace PERFHIST_NAMESPACE
