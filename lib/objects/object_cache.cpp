#include "objects/object_cache.hpp"

#include <algorithm>
#include <cstdlib>

#include "objects/binary_object.hpp"
#include "objects/jit_object.hpp"

namespace PERFHIST_NAMESPACE {
namespace objects {
namespace {

/// What the files of an object must match.
Dso identity_of(const detail::SharedDso& shared) {
  Dso dso = *shared;
  dso.pid = shared.latest_pid();
  return dso;
}

std::shared_ptr<HeldBinary> held_binary_of(const detail::SharedDso& dso) {
  return std::static_pointer_cast<HeldBinary>(dso.hold());
}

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
    if (symbols_.path.empty()) return fetch_elf(roots(), FileKind::debug_info, dso().build_id, dso().path);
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

/// An object whose recording lists its functions.
class ListedObject final : public LoadedObject {
 public:
  ListedObject(const std::vector<detail::ListedSymbol>& symbols, bool demangle)
      : table_(table_of(symbols, demangle)) {}

  std::optional<Symbol> find_symbol(std::uint64_t offset) override { return table_.find(offset); }

 private:
  static SymbolTable table_of(const std::vector<detail::ListedSymbol>& symbols, bool demangle) {
    std::string names;
    std::vector<SymbolTable::Entry> entries;
    for (const auto& [start, size, name] : symbols) {
      // Only some functions are listed, so one with no size must not reach to the next.
      entries.emplace_back(start, std::max<std::uint64_t>(size, 1), static_cast<std::uint32_t>(names.size()),
                           Binding::global);
      names.append(name).push_back('\0');
    }
    return {std::move(names), std::move(entries), demangle};
  }

  SymbolTable table_;
};

template <typename Kind, typename... Arguments>
std::unique_ptr<LoadedObject> make_object(Arguments&&... arguments) {
  return std::make_unique<Kind>(std::forward<Arguments>(arguments)...);
}

SearchRoots search_roots(const SymbolOptions& options) {
  const auto cache_in = [&](const char* home) {
    return !options.buildid_dir.empty() || home == nullptr ? options.buildid_dir
                                                           : std::string(home) + "/.debug";
  };
  const std::string own = cache_in(std::getenv("HOME"));
  return {options.symfs, options.symfs.empty() ? own : cache_in(options.symfs.c_str()), options.fetch, own};
}

}  // namespace
}  // namespace objects

ObjectCache::ObjectCache(const SymbolOptions& options)
    : options_(options),
      binaries_(objects::search_roots(options), options_),
      descriptors_(options.max_descriptors),
      kernel_charge_(binaries_.meter()) {}

Result<std::unique_ptr<objects::LoadedObject>> ObjectCache::load(const detail::SharedDso& dso,
                                                                 const objects::Complaints& complaints) {
  using namespace objects;
  if (prefers_listed(dso)) return make_object<ListedObject>(*dso->listed, options_.demangle);
  switch (dso->kind) {
    case DsoKind::file:
    case DsoKind::vdso: {
      Result<SharedSymbols> symbols = symbols_of(dso);
      if (!symbols.ok()) return symbols.status();
      if (const std::string& stale = (*symbols)->table->stale_debug_file(); !stale.empty()) {
        complaints.add({detail::WarningKind::wrong_debug_file,
                        stale + ": its binary has no build id, and no link with this file's checksum"});
      }
      return make_object<BinaryObject>(binaries_, complaints, identity_of(dso), held_binary_of(dso),
                                       *std::move(symbols));
    }
    case DsoKind::kernel: {
      Result<KernelSymbols> symbols = load_kernel(*dso);
      if (!symbols.ok()) return symbols.status();
      return make_object<KernelObject>(binaries_, complaints, *std::move(symbols), kernel_mutex_);
    }
    case DsoKind::jit: {
      std::vector<std::shared_ptr<JitFile>> files;
      for (const detail::JitProcess& process : dso->jit.lineage) files.push_back(jit_file(*dso, process));
      return jit_object(dso, std::move(files), complaints);
    }
    case DsoKind::jitdump: return jitdump_object(dso, complaints, options_.demangle);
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

// A binary of the same build also has lines and unwind rules.
bool ObjectCache::prefers_listed(const detail::SharedDso& dso) {
  if (!dso->listed || dso->listed->empty()) return false;
  if (dso->kind != DsoKind::file) return options_.kallsyms.empty() && options_.vmlinux.empty();
  if (dso->build_id.empty() && options_.symfs.empty()) return true;
  const Result<objects::SharedSymbols> symbols = symbols_of(dso);
  if (!symbols.ok()) return true;
  const std::lock_guard lock((*symbols)->mutex);
  const auto is_missing = [&](const detail::ListedSymbol& each) {
    return !(*symbols)->table->find(each.start);
  };
  return 2 * std::ranges::count_if(*dso->listed, is_missing) > std::ssize(*dso->listed);
}

// An object of a stored profile has no file, but its build id may still find one.
std::vector<detail::LoadedSegment> ObjectCache::segments_of(const detail::SharedDso& dso) {
  Dso identity = objects::identity_of(dso);
  if (identity.kind == DsoKind::anonymous && !identity.build_id.empty() && identity.path.starts_with('/'))
    identity.kind = DsoKind::file;
  std::vector<detail::LoadedSegment> found;
  if (identity.kind != DsoKind::file) return found;
  const Result<objects::ElfFile> binary =
      objects::open_binary(identity, objects::held_binary_of(dso).get(), binaries_.roots());
  if (!binary.ok()) return found;
  for (const GElf_Phdr& segment : binary->segments()) {
    if (segment.p_type == PT_LOAD) found.push_back({segment.p_offset, segment.p_filesz, segment.p_vaddr});
  }
  return found;
}

std::shared_ptr<objects::JitFile> ObjectCache::jit_file(const Dso& dso, const detail::JitProcess& process) {
  const objects::PerfMapSearch search{process, dso.identity.origin, options_.symfs, dso.jit.folder};
  return jits_.get(search, search, binaries_.meter());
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

objects::SharedSymbols ObjectCache::preload_symbols(const detail::SharedDso& dso) {
  if (dso->kind == DsoKind::kernel) static_cast<void>(load_kernel(*dso));
  if (dso->kind != DsoKind::file) return nullptr;
  const Result<objects::SharedSymbols> symbols = symbols_of(dso);
  return symbols.ok() ? *symbols : nullptr;
}

objects::SharedDebugInfo ObjectCache::preload_debug_info(const detail::SharedDso& dso) {
  if (dso->kind != DsoKind::file) return nullptr;
  Result<objects::ElfFile> binary =
      objects::open_binary(objects::identity_of(dso), objects::held_binary_of(dso).get(), binaries_.roots());
  const Result<objects::SharedDebugInfo> loaded =
      binary.ok() ? binaries_.debug_info(*dso, *std::move(binary)) : binary.status();
  return loaded.ok() ? *loaded : nullptr;
}

}  // namespace PERFHIST_NAMESPACE
