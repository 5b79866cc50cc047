#pragma once
#include <map>
#include <optional>
#include <string>

#include "objects/base/symbol_table.hpp"
#include "objects/find/binary_files.hpp"
#include "perfhist/elf_symbolizer.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Finds the functions of kernel modules, by their offset from where a module was loaded.
class ModuleLoader {
 public:
  /// The table lives as long as this.
  Result<SymbolTable*> load(const Dso& module, const SymbolOptions& options, const SearchRoots& roots);

  std::size_t bytes() const { return bytes_; }

 private:
  Result<SymbolTable*> from_kallsyms(const std::string& path, const Dso& module);
  Result<SymbolTable*> from_running_kernel(const Dso& module);

  std::map<std::pair<std::string, std::string>, SymbolTable> files_;    // By path and build id.
  std::map<std::string, std::map<std::string, SymbolTable>> kallsyms_;  // By path, and then by module.
  std::map<std::string, SymbolTable> running_;                          // By `load_of_module`.
  std::size_t bytes_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
