#include "objects/object_cache.hpp"

#include <cstdlib>

#include "objects/elf_object.hpp"

namespace PERFHIST_NAMESPACE {
namespace objects {
namespace {

/// What the files of an object must match.
Dso identity_of(const detail::SharedDso& shared) {
  Dso dso = *shared;
  dso.pid = shared.latest_pid();
  if (shared.is_build_id_doubtful()) dso.build_id.clear();
  return dso;
}

std::shared_ptr<HeldBinary> held_binary_of(const detail::SharedDso& dso) {
  return std::static_pointer_cast<HeldBinary>(dso.hold());
}

/// `held` may be null.
Result<ElfFile> open_binary(const Dso& dso, HeldBinary* held, const SearchRoots& roots) {
  return held != nullptr ? held->open(dso, roots) : find_binary(dso, roots);
}

/// An executable, a library or a vdso.
class BinaryObject final : public ElfObject {
 public:
  BinaryObject(BinaryCache& cache, const Complaints& complaints, const detail::SharedDso& dso,
               SharedSymbols symbols)
      : ElfObject(cache, complaints),
        identity_(identity_of(dso)),
        held_(held_binary_of(dso)),
        symbols_(std::move(symbols)) {}

  std::optional<Symbol> find_symbol(std::uint64_t offset) override {
    const std::lock_guard lock(symbols_->mutex);
    std::optional<Symbol> symbol = symbols_->table->find(offset);
    if (symbol) symbol->name = name_ = symbol->name;
    return symbol;
  }

 private:
  std::optional<std::uint64_t> address_at(std::uint64_t offset) const override {
    return symbols_->table->address_at(offset);
  }
  std::optional<Result<ElfFile>> open_code() const override {
    return open_binary(identity_, held_.lock().get(), roots());
  }

  Dso identity_;
  std::weak_ptr<HeldBinary> held_;
  SharedSymbols symbols_;
  std::string name_;
};

/// The kernel. It has lines, code and unwind rules only if its symbols came from a vmlinux.
class KernelObject final : public ElfObject {
 public:
  KernelObject(BinaryCache& cache, const Complaints& complaints, KernelSymbols symbols, std::mutex& mutex)
      : ElfObject(cache, complaints), symbols_(std::move(symbols)), mutex_(mutex) {}

  std::optional<Symbol> find_symbol(std::uint64_t address) override {
    const std::lock_guard lock(mutex_);
    return symbols_.find(address);
  }

 private:
  std::optional<std::uint64_t> address_at(std::uint64_t address) const override {
    return address - symbols_.shift;
  }
  std::optional<Result<ElfFile>> open_code() const override {
    Result<ElfFile> vmlinux = ElfFile::open(symbols_.path);
    return vmlinux.ok() ? std::optional(std::move(vmlinux)) : std::nullopt;
  }

  KernelSymbols symbols_;
  std::mutex& mutex_;
};

class ModuleObject final : public LoadedObject {
 public:
  ModuleObject(SymbolTable& table, std::mutex& mutex) : table_(table), mutex_(mutex) {}

  std::optional<Symbol> find_symbol(std::uint64_t offset) override {
    const std::lock_guard lock(mutex_);
    return table_.find(offset);
  }

 private:
  SymbolTable& table_;
  std::mutex& mutex_;
};

class JitObject final : public LoadedObject {
 public:
  JitObject(std::shared_ptr<JitFile> file, Complaints complaints)
      : file_(std::move(file)), complaints_(std::move(complaints)) {
    JitObject::refresh();
  }

  std::optional<Symbol> find_symbol(std::uint64_t address) override { return file_->find(address, name_); }

  bool refresh() override {
    const JitFile::State now = file_->update();
    if (!now.failure.ok() && now.failure.message() != seen_.failure.message())
      complaints_.lacks_symbols(now.failure);
    if (now.first_bad_line != 0 && seen_.first_bad_line == 0)
      complaints_.add({detail::WarningKind::bad_jit_line, complaints_.dso.path, now.first_bad_line});
    return std::exchange(seen_, now).version != now.version;
  }

 private:
  std::shared_ptr<JitFile> file_;
  Complaints complaints_;
  JitFile::State seen_;
  std::string name_;
};

template <typename Kind, typename... Arguments>
std::unique_ptr<LoadedObject> make_object(Arguments&&... arguments) {
  return std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
}

SearchRoots search_roots(const SymbolOptions& options) {
  if (!options.symfs.empty()) return {.symfs = options.symfs, .cache = options.symfs + "/.debug"};
  const char* home = std::getenv("HOME");
  return {.cache = home != nullptr ? std::string(home) + "/.debug" : std::string()};
}

}  // namespace
}  // namespace objects

ObjectCache::ObjectCache(const SymbolOptions& options)
    : options_(options),
      binaries_(objects::search_roots(options), options.demangle, options.max_bytes),
      descriptors_(options.max_descriptors),
      kernel_charge_(binaries_.meter()) {}

Result<std::unique_ptr<objects::LoadedObject>> ObjectCache::load(const detail::SharedDso& dso,
                                                                 const objects::Complaints& complaints) {
  using namespace objects;
  switch (dso->kind) {
    case DsoKind::file:
    case DsoKind::vdso: {
      Result<SharedSymbols> symbols = symbols_of(dso);
      if (!symbols.ok()) return symbols.status();
      return make_object<BinaryObject>(binaries_, complaints, dso, *std::move(symbols));
    }
    case DsoKind::kernel: {
      Result<KernelSymbols> symbols = load_kernel(*dso);
      if (!symbols.ok()) return symbols.status();
      return make_object<KernelObject>(binaries_, complaints, *std::move(symbols), kernel_mutex_);
    }
    case DsoKind::jit: {
      const auto held = std::static_pointer_cast<JitFile>(dso.hold());
      return make_object<JitObject>(held ? held : jit_file(*dso), complaints);
    }
    case DsoKind::module: {
      const std::lock_guard lock(kernel_mutex_);
      const Result<SymbolTable*> table = modules_.load(*dso, options_, binaries_.roots());
      kernel_charge_.set(kernels_.bytes() + modules_.bytes());
      if (!table.ok()) return table.status();
      return make_object<ModuleObject>(**table, kernel_mutex_);
    }
    case DsoKind::ksymbol:
    case DsoKind::anonymous: break;
  }
  return make_object<LoadedObject>();
}

std::shared_ptr<objects::JitFile> ObjectCache::jit_file(const Dso& dso) {
  return jits_.get({dso.path, dso.changed_at, dso.recorded_at}, dso, binaries_.meter());
}

Result<objects::SharedSymbols> ObjectCache::symbols_of(const detail::SharedDso& dso) {
  const Dso identity = objects::identity_of(dso);
  if (const auto held = objects::held_binary_of(dso)) return held->symbols(identity, binaries_);
  Result<objects::ElfFile> binary = objects::find_binary(identity, binaries_.roots());
  if (!binary.ok()) return binary.status();
  return binaries_.symbols(identity, *std::move(binary));
}

Result<objects::KernelSymbols> ObjectCache::load_kernel(const Dso& dso) {
  const std::lock_guard lock(kernel_mutex_);
  Result<objects::KernelSymbols> symbols = kernels_.load(dso, options_, binaries_.roots());
  kernel_charge_.set(kernels_.bytes() + modules_.bytes());
  return symbols;
}

std::shared_ptr<void> ObjectCache::preload_symbols(const detail::SharedDso& dso) {
  if (dso->kind == DsoKind::kernel) static_cast<void>(load_kernel(*dso));
  if (dso->kind != DsoKind::file) return nullptr;
  const Result<objects::SharedSymbols> symbols = symbols_of(dso);
  return symbols.ok() ? *symbols : nullptr;
}

std::shared_ptr<void> ObjectCache::preload_debug_info(const detail::SharedDso& dso) {
  if (dso->kind != DsoKind::file) return nullptr;
  Result<objects::ElfFile> binary =
      objects::open_binary(objects::identity_of(dso), objects::held_binary_of(dso).get(), binaries_.roots());
  const Result<objects::SharedDebugInfo> loaded =
      binary.ok() ? binaries_.debug_info(*dso, *std::move(binary)) : binary.status();
  return loaded.ok() ? *loaded : nullptr;
}

}  // namespace PERFHIST_NAMESPACE
