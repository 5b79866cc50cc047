#include "objects/object_loader.hpp"

#include <cstdlib>

#include "objects/elf_object.hpp"
#include "objects/jit_map.hpp"

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// An executable, a library or a vdso.
class BinaryObject final : public ElfObject {
 public:
  BinaryObject(BinaryCache& cache, bool demangle, BinarySymbols& symbols, Dso dso, const SearchRoots& roots)
      : ElfObject(cache, demangle), symbols_(symbols), dso_(std::move(dso)), roots_(roots) {}

  std::optional<Symbol> find_symbol(std::uint64_t offset) override { return symbols_.find(offset); }

 private:
  std::optional<std::uint64_t> address_at(std::uint64_t offset) const override {
    return symbols_.address_at(offset);
  }
  Result<ElfFile> open_code() const override { return find_binary(dso_, roots_); }
  std::optional<ElfFile> open_debug_info() const override { return find_debug_info(dso_, roots_); }

  BinarySymbols& symbols_;
  Dso dso_;
  const SearchRoots& roots_;
};

/// The kernel. It has lines, code and unwind rules only if its symbols came from a vmlinux.
class KernelObject final : public ElfObject {
 public:
  KernelObject(BinaryCache& cache, bool demangle, KernelSymbols symbols)
      : ElfObject(cache, demangle), symbols_(std::move(symbols)) {}

  std::optional<Symbol> find_symbol(std::uint64_t address) override { return symbols_.find(address); }

 private:
  std::optional<std::uint64_t> address_at(std::uint64_t address) const override {
    return address - symbols_.shift;
  }
  Result<ElfFile> open_code() const override { return ElfFile::open(symbols_.path); }
  std::optional<ElfFile> open_debug_info() const override {
    Result<ElfFile> vmlinux = open_code();
    if (!vmlinux.ok() || !dwarf::has_lines(*vmlinux)) return std::nullopt;
    return *std::move(vmlinux);
  }

  KernelSymbols symbols_;
};

/// A module or a JIT, of which only the symbols are known. `Table` is a `SymbolTable` or a reference to one.
template <typename Table>
class SymbolsOnly final : public detail::Object {
 public:
  explicit SymbolsOnly(Table table) : table_(std::forward<Table>(table)) {}
  std::optional<Symbol> find_symbol(std::uint64_t offset) override { return table_.find(offset); }

 private:
  Table table_;
};

template <typename Kind, typename... Arguments>
std::unique_ptr<detail::Object> make_object(Arguments&&... arguments) {
  return std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
}

SearchRoots search_roots(const SymbolOptions& options) {
  if (!options.symfs.empty()) return {.symfs = options.symfs, .cache = options.symfs + "/.debug"};
  const char* home = std::getenv("HOME");
  return {.cache = home != nullptr ? std::string(home) + "/.debug" : std::string()};
}

}  // namespace

ObjectLoader::ObjectLoader(const SymbolOptions& options) : options_(options), roots_(search_roots(options)) {}

ObjectLoader::Loaded ObjectLoader::load(const Dso& dso, std::vector<detail::Warning>& warnings) {
  switch (dso.kind) {
    case DsoKind::file:
    case DsoKind::vdso: return load_binary(dso);
    case DsoKind::kernel: return load_kernel(dso);
    case DsoKind::jit: {
      Result<JitMap> map = read_jit_map(dso.path);
      if (!map.ok()) return map.status();
      if (map->first_bad_line != 0) {
        warnings.push_back({.kind = detail::WarningKind::bad_jit_line,
                            .subject = dso.path,
                            .number = map->first_bad_line,
                            .object = detail::SharedDso(dso)});
      }
      return make_object<SymbolsOnly<SymbolTable>>(std::move(map->table));
    }
    case DsoKind::module: {
      const Result<SymbolTable*> table = modules_.load(dso, options_, roots_);
      if (!table.ok()) return table.status();
      return make_object<SymbolsOnly<SymbolTable&>>(**table);
    }
    case DsoKind::ksymbol:
    case DsoKind::anonymous: break;
  }
  return make_object<detail::Object>();
}

ObjectLoader::Loaded ObjectLoader::load_binary(const Dso& dso) {
  const Result<BinarySymbols*> symbols = binaries_.symbols(dso, roots_, options_.demangle);
  if (!symbols.ok()) return symbols.status();
  return make_object<BinaryObject>(binaries_, options_.demangle, **symbols, dso, roots_);
}

ObjectLoader::Loaded ObjectLoader::load_kernel(const Dso& dso) {
  first_kernel_.get([] { return false; });  // Waits for a helper that is loading, or keeps one from starting.
  Result<KernelSymbols> symbols = kernels_.load(dso, options_, roots_);
  if (!symbols.ok()) return symbols.status();
  return make_object<KernelObject>(binaries_, options_.demangle, *std::move(symbols));
}

void ObjectLoader::preload_symbols(const Dso& dso, detail::Crew& crew) {
  // A helper must not touch kernel tables that are in use, so only the first kernel is loaded ahead.
  if (dso.kind == DsoKind::kernel)
    crew.add([this, dso] { first_kernel_.get([&] { return kernels_.load(dso, options_, roots_).ok(); }); });
  if (dso.kind == DsoKind::file)
    crew.add([this, dso] { static_cast<void>(binaries_.symbols(dso, roots_, options_.demangle)); });
}

void ObjectLoader::preload_debug_info(const Dso& dso, detail::Crew& crew) {
  if (dso.kind == DsoKind::file)
    crew.add([this, dso] { binaries_.debug_info(find_debug_info(dso, roots_)); });
}

}  // namespace PERFHIST_NAMESPACE::objects
