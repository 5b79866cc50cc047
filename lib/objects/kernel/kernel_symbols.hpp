#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "objects/base/symbol_table.hpp"
#include "objects/find/binary_files.hpp"
#include "perfhist/elf_symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A kernel's symbols, moved to where KASLR had put them during one recording.
struct KernelSymbols {
  SymbolTable* table;
  std::uint64_t shift;  ///< Recorded address minus the table's, modulo 2^64.
  std::string path;     ///< Of the vmlinux or kallsyms. Empty for a vmlinux that was fetched.

  std::optional<Symbol> find(std::uint64_t address) const;
};

/// Finds a recorded kernel's vmlinux or kallsyms. It owns the tables, which recordings of one kernel share.
class KernelLoader {
 public:
  Result<KernelSymbols> load(const Dso& kernel, const SymbolOptions& options, const SearchRoots& roots);

  std::size_t bytes() const {
    std::size_t sum = 0;
    for (const auto& [path, table] : tables_by_path_) sum += table.bytes();
    return sum;
  }

 private:
  Result<KernelSymbols> from_kallsyms(const std::string& path, const Dso& kernel);
  Result<KernelSymbols> from_vmlinux(const std::string& path, const Dso& kernel);

  std::map<std::string, SymbolTable> tables_by_path_;
};

}  // namespace PERFHIST_NAMESPACE::objects
