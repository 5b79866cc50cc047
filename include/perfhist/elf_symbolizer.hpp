// Part of perfhist::io, not of the header-only core.
#pragma once
#include <cstdint>
#include <memory>
#include <string>

#include "perfhist/status.hpp"
#include "perfhist/symbolizer.hpp"

namespace PERFHIST_NAMESPACE {

struct SymbolOptions {
  std::string symfs = {};     ///< A folder put before every path, in place of `/`.
  std::string kallsyms = {};  ///< Kernel symbols in the format of /proc/kallsyms.
  std::string vmlinux = {};
  bool demangle = true;
  /// How many files of live processes stay open. Past that, the oldest has its symbols read and is closed.
  std::uint32_t max_descriptors = 16;
  /// A cap on `Evlist::symbol_bytes`, or 0. What would pass it is not loaded, and a warning says so.
  std::uint64_t max_bytes = 0;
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
