#include "objects/kernel/kernel_symbols.hpp"

#include <utility>
#include <vector>

#include "objects/base/build_id.hpp"
#include "objects/elf/elf_symbols.hpp"
#include "objects/find/running_kernel.hpp"
#include "objects/kernel/kallsyms.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

std::vector<std::string> vmlinux_candidates(const Dso& kernel, const SearchRoots& roots) {
  std::vector<std::string> paths;
  // A file whose path does not name the release is used only if its build id can be checked.
  if (is_recorded(kernel.build_id)) {
    for (const std::string& entry : build_id_paths(roots.cache, kernel.build_id))
      paths.push_back(entry + "/elf");
    paths.insert(paths.end(), {"vmlinux", roots.symfs + "/boot/vmlinux"});
    if (kernel.path.starts_with('/')) paths.push_back(roots.symfs + kernel.path);
    for (const std::string& entry : build_id_paths(roots.symfs + "/usr/lib/debug", kernel.build_id)) {
      paths.push_back(entry + ".debug");
    }
  }
  if (const std::string& release = kernel.system.release; !release.empty()) {
    for (const std::string& path :
         {"/boot/vmlinux-" + release, "/lib/modules/" + release + "/build/vmlinux",
          "/usr/lib/debug/boot/vmlinux-" + release, "/usr/lib/debug/boot/vmlinux-" + release + ".debug",
          "/usr/lib/debug/lib/modules/" + release + "/vmlinux"}) {
      paths.push_back(roots.symfs + path);
    }
  }
  return paths;
}

Result<SymbolTable> read_vmlinux(const ElfFile& file) {
  std::string names;
  const auto symtab = ElfSymbols::read(file, SHT_SYMTAB, names);
  if (!symtab.ok()) return symtab.status();
  if (symtab->size() == 0) return Status(ErrorCode::format, file.path() + ": stripped of its symbols");
  std::vector<SymbolTable::Entry> entries;
  entries.reserve(symtab->size());
  symtab->append_entries(names, entries);
  return SymbolTable(std::move(names), std::move(entries), /*demangle=*/false);
}

template <typename Read>
Result<KernelSymbols> relocate(std::map<std::string, SymbolTable>& tables, const std::string& path,
                               const Dso& kernel, Read read) {
  auto known = tables.find(path);
  if (known == tables.end()) {
    auto table = read();
    if (!table.ok()) return table.status();
    known = tables.emplace(path, *std::move(table)).first;
  }
  SymbolTable& table = known->second;
  if (kernel.base == 0 || kernel.system.reference_symbol.empty()) return KernelSymbols{&table, 0, path};
  const auto reference = table.address_of(kernel.system.reference_symbol);
  if (reference) return KernelSymbols{&table, kernel.base - *reference, path};
  return Status(ErrorCode::format, path + ": lacks " + kernel.system.reference_symbol +
                                       ", which tells where the kernel was loaded");
}

}  // namespace

std::optional<Symbol> KernelSymbols::find(std::uint64_t address) const {
  auto symbol = table->find(address - shift);
  if (symbol) symbol->start += shift;
  return symbol;
}

Result<KernelSymbols> KernelLoader::load(const Dso& kernel, const SymbolOptions& options,
                                         const SearchRoots& roots) {
  if (!options.kallsyms.empty()) return from_kallsyms(options.kallsyms, kernel);
  if (!options.vmlinux.empty()) return from_vmlinux(options.vmlinux, kernel);

  // Without the recorded address, a vmlinux or another boot's kallsyms would give wrong names.
  const bool can_relocate = kernel.base != 0 && !kernel.system.reference_symbol.empty();
  if (can_relocate) {
    for (const std::string& path : vmlinux_candidates(kernel, roots)) {
      if (auto symbols = from_vmlinux(path, kernel); symbols.ok()) return symbols;
    }
    // The cached copy goes first: the kernel takes ten times as long to write /proc/kallsyms.
    for (const std::string& entry : build_id_paths(roots.cache, kernel.build_id)) {
      if (auto symbols = from_kallsyms(entry + "/kallsyms", kernel); symbols.ok()) return symbols;
    }
  }
  if (!kernel.system.kallsyms.empty()) return from_kallsyms(kernel.system.kallsyms, kernel);
  Status failure;
  if (roots.symfs.empty() && is_running_kernel(kernel)) {
    auto symbols = from_kallsyms("/proc/kallsyms", kernel);
    // A recording with no build id or release is believed only if its kernel lies where the running one does.
    const bool is_anonymous = !is_recorded(kernel.build_id) && kernel.system.release.empty();
    if (symbols.ok() && (!is_anonymous || symbols->shift == 0)) return symbols;
    failure = symbols.status();
  }
  // A vmlinux is hundreds of megabytes, so it is fetched last.
  if (const auto file = can_relocate ? fetch_elf(roots, FileKind::debug_info, kernel.build_id, kernel.path)
                                     : std::nullopt) {
    auto symbols =
        relocate(tables_by_path_, "vmlinux " + kernel.build_id, kernel, [&] { return read_vmlinux(*file); });
    if (symbols.ok()) symbols->path.clear();
    return symbols;
  }
  if (!failure.ok()) return failure;
  if (can_relocate)
    return Status(ErrorCode::io, kernel.path + ": no vmlinux or kallsyms of the recorded kernel was found");
  return Status(ErrorCode::not_kept,
                kernel.path + ": the recording does not say where the kernel was loaded");
}

Result<KernelSymbols> KernelLoader::from_kallsyms(const std::string& path, const Dso& kernel) {
  return relocate(tables_by_path_, path, kernel, [&] { return read_kallsyms(path); });
}

Result<KernelSymbols> KernelLoader::from_vmlinux(const std::string& path, const Dso& kernel) {
  const auto file = ElfFile::open(path);
  if (!file.ok()) return file.status();
  if (is_recorded(kernel.build_id) && !build_id_matches(kernel.build_id, file->build_id())) {
    return Status(ErrorCode::format,
                  path + ": not the kernel that was recorded, which has the build id " + kernel.build_id);
  }
  return relocate(tables_by_path_, path, kernel, [&] { return read_vmlinux(*file); });
}

}  // namespace PERFHIST_NAMESPACE::objects
