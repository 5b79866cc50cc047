#include "objects/kernel/module_symbols.hpp"

#include <set>

#include "objects/elf/elf_symbols.hpp"
#include "objects/find/running_kernel.hpp"
#include "objects/find/running_module.hpp"
#include "objects/kernel/kallsyms.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// The start of each section in a loaded module. The kernel lays out the code sections one after the other,
/// less `.init*`.
std::vector<std::optional<std::uint64_t>> code_layout(const ElfFile& module) {
  std::vector<std::optional<std::uint64_t>> starts;
  std::uint64_t end = 0;
  for (const ElfSection& section : module.sections()) {
    std::optional<std::uint64_t>& start = starts.emplace_back();
    if ((section.header.sh_flags & SHF_EXECINSTR) == 0 || std::string_view(section.name).starts_with(".init"))
      continue;
    const std::uint64_t alignment = std::max<std::uint64_t>(1, section.header.sh_addralign);
    start = (end + alignment - 1) / alignment * alignment;
    end = *start + section.header.sh_size;
  }
  return starts;
}

Result<SymbolTable> read_module(const Dso& module, const SearchRoots& roots) {
  Result<ElfFile> binary = find_binary(module, roots);
  if (!binary.ok()) return binary.status();
  const auto files = find_binary_files(module, roots, *std::move(binary));
  if (!files.ok()) return files.status();
  std::string names;
  const auto symtab = ElfSymbols::read(files->symbol_file(), SHT_SYMTAB, names);
  if (!symtab.ok()) return symtab.status();
  std::vector<SymbolTable::Entry> entries;
  symtab->append_entries(names, entries, code_layout(files->symbol_file()));
  return SymbolTable(std::move(names), std::move(entries), /*demangle=*/false);
}

Status lacks_module(const std::string& path, const Dso& module) {
  return {ErrorCode::format, path + ": has no addresses for the module " + module.name};
}

}  // namespace

Result<SymbolTable*> ModuleLoader::load(const Dso& module, const SymbolOptions& options,
                                        const SearchRoots& roots) {
  if (!options.kallsyms.empty()) return from_kallsyms(options.kallsyms, module);
  if (!module.system.kallsyms.empty()) return from_kallsyms(module.system.kallsyms, module);
  const std::pair key(module.path, module.build_id);
  if (const auto known = files_.find(key); known != files_.end()) return &known->second;
  auto table = read_module(module, roots);
  if (table.ok()) {
    bytes_ += table->bytes();
    return &files_.emplace(key, *std::move(table)).first->second;
  }
  if (roots.symfs.empty() && is_running_module(module)) return from_running_kernel(module);
  return table.status();
}

// /proc/kallsyms is read again for a module that has been loaded since.
Result<SymbolTable*> ModuleLoader::from_running_kernel(const Dso& module) {
  const std::string load = load_of_module(module.name);
  if (!running_.contains(load)) {
    // The file is slow to read, so a table counts only if its module was the same before and after.
    std::set<std::string> loads_before;
    for (const proc::KernelCode& each : loaded_modules()) loads_before.insert(load_of_module(each.name));
    loads_before.insert(load);
    auto tables = read_module_kallsyms("/proc/kallsyms");
    if (!tables.ok()) return tables.status();
    for (auto& [name, table] : *tables) {
      const std::string its_load = load_of_module(name);
      if (!loads_before.contains(its_load) || running_.contains(its_load)) continue;
      bytes_ += table.bytes();
      running_.emplace(its_load, std::move(table));
    }
  }
  if (const auto found = running_.find(load); found != running_.end()) return &found->second;
  return lacks_module("/proc/kallsyms", module);
}

Result<SymbolTable*> ModuleLoader::from_kallsyms(const std::string& path, const Dso& module) {
  auto known = kallsyms_.find(path);
  if (known == kallsyms_.end()) {
    auto tables = read_module_kallsyms(path);
    if (!tables.ok()) return tables.status();
    known = kallsyms_.emplace(path, *std::move(tables)).first;
    for (const auto& [name, table] : known->second) bytes_ += table.bytes();
  }
  if (const auto found = known->second.find(module.name); found != known->second.end()) return &found->second;
  return lacks_module(path, module);
}

}  // namespace PERFHIST_NAMESPACE::objects
