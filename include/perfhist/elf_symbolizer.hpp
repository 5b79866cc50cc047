#pragma once
// Part of perfhist::io, not of the header-only core.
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
};

/// A symbolizer that finds binaries, debug files and kernel symbols where perf does, and loads each on
/// first use. Fails if a path in `options` cannot be used. If there is a `first`, a place that it names is
/// left to it.
Result<std::unique_ptr<Symbolizer>> create_elf_symbolizer(const SymbolOptions& options = {},
                                                          std::unique_ptr<Symbolizer> first = nullptr);

}  // namespace PERFHIST_NAMESPACE
