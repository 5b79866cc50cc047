#include "perfhist/elf_symbolizer.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <deque>
#include <functional>

#include <set>
#include <unordered_map>
#include <utility>

#include "dwarf/dwarf.hpp"
#include "perfhist/detail/resolver.hpp"
#include "symbols/binary_loader.hpp"
#include "symbols/demangle.hpp"
#include "symbols/jit_map.hpp"
#include "symbols/kernel_symbols.hpp"
#include "symbols/module_symbols.hpp"

namespace perfhist {
namespace symbols {
namespace {

struct HashDso {
  std::size_t operator()(const Dso& dso) const {
    const std::hash<std::string> text;
    return text(dso.path) ^ text(dso.build_id) ^
           std::hash<std::uint64_t>()(dso.base + dso.inode + static_cast<std::uint64_t>(dso.recorded_at));
  }
};

SearchRoots search_roots(const SymbolOptions& options) {
  if (!options.symfs.empty()) return {.symfs = options.symfs, .cache = options.symfs + "/.debug"};
  const char* home = std::getenv("HOME");
  return {.cache = home != nullptr ? std::string(home) + "/.debug" : std::string()};
}

/// Loads each object on first use, by its kind, and turns what fails into warnings.
class ElfSymbolizer final : public Symbolizer, public dwarf::UnwindRules, public detail::Preloader {
 public:
  ElfSymbolizer(const SymbolOptions& options, std::unique_ptr<Symbolizer> first)
      : first_(std::move(first)), options_(options), roots_(search_roots(options)) {}

  bool names_unmapped() const override { return first_ && first_->names_unmapped(); }
  Status check_lines() const override { return first_ ? Status() : dwarf::check_support(); }

  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    if (const auto symbol = first_ ? first_->find_symbol(dso, offset) : std::nullopt) return symbol;
    const Object& object = object_of(dso);
    return object.find_symbol ? object.find_symbol(offset) : std::nullopt;
  }

  std::optional<SourceLine> find_line(const Dso& dso, std::uint64_t offset) override {
    if (first_ && first_->find_symbol(dso, offset)) return first_->find_line(dso, offset);
    const auto [debug_info, address] = locate(dso, offset);
    return debug_info != nullptr ? debug_info->find_line(address) : std::nullopt;
  }

  std::vector<InlinedCall> find_inlines(const Dso& dso, std::uint64_t offset) override {
    if (first_ && first_->find_symbol(dso, offset)) return first_->find_inlines(dso, offset);
    const auto [debug_info, address] = locate(dso, offset);
    if (debug_info == nullptr) return {};
    std::vector<InlinedCall> calls = debug_info->find_inlines(address);
    inlined_names_.clear();
    for (InlinedCall& call : calls) {
      if (options_.demangle) call.function = inlined_names_.emplace_back(demangle(call.function.data()));
    }
    return calls;
  }

  const dwarf::UnwindRule* find_rule(const Dso& dso, std::uint64_t offset) override {
    Object& object = object_of(dso);
    if (const auto known = object.rules.find(offset); known != object.rules.end())
      return known->second ? &*known->second : nullptr;
    if (object.open_binary) {
      if (auto binary = object.open_binary(); binary.ok())
        object.call_frames = dwarf::read_call_frames(*std::move(binary));
      object.open_binary = nullptr;
    }
    const auto address = object.call_frames ? object.address_at(offset) : std::nullopt;
    if (!address) return nullptr;
    const auto& rule = object.rules.emplace(offset, object.call_frames->find_rule(*address)).first->second;
    return rule ? &*rule : nullptr;
  }

  void preload(const Dso& dso, detail::Resolution resolution, detail::Crew& crew) override {
    if (first_ || preloaded_[dso] >= resolution) return;
    const bool is_new =
        std::exchange(preloaded_[dso], resolution) == detail::Resolution::none && !objects_.contains(dso);
    const auto known = objects_.find(dso);
    // A helper must not touch tables that are in use, so only the first kernel is loaded ahead.
    if (dso.kind == DsoKind::kernel && is_new)
      crew.add([this, dso] { first_kernel_.get([&] { return kernels_.load(dso, options_, roots_).ok(); }); });
    if (dso.kind != DsoKind::file) return;
    if (resolution == detail::Resolution::line && (known == objects_.end() || known->second.open_debug_info))
      crew.add([this, dso] { binaries_.debug_info(find_debug_info(dso, roots_)); });
    if (is_new)
      crew.add([this, dso] { static_cast<void>(binaries_.symbols(dso, roots_, options_.demangle)); });
  }

  std::vector<std::string> take_warnings() override { return std::exchange(warnings_, {}); }

 private:
  /// How to answer for one object. What it cannot do is empty.
  struct Object {
    std::function<std::optional<Symbol>(std::uint64_t offset)> find_symbol;
    std::function<std::optional<std::uint64_t>(std::uint64_t offset)> address_at;
    std::function<std::optional<ElfFile>()> open_debug_info;  ///< Until it has been tried.
    std::function<Result<ElfFile>()> open_binary;             ///< Likewise.
    dwarf::DebugInfo* debug_info = nullptr;
    std::unique_ptr<dwarf::CallFrames> call_frames;
    std::unordered_map<std::uint64_t, std::optional<dwarf::UnwindRule>> rules;  ///< By offset.
  };

  Object& object_of(const Dso& dso) {
    if (last_ == nullptr || last_->first != dso) {
      auto known = objects_.find(dso);
      if (known == objects_.end()) known = objects_.emplace(dso, load_or_warn(dso)).first;
      last_ = &*known;
    }
    return last_->second;
  }

  /// The object's debug information, or null, and the offset's address in it.
  std::pair<dwarf::DebugInfo*, std::uint64_t> locate(const Dso& dso, std::uint64_t offset) {
    Object& object = object_of(dso);
    if (object.open_debug_info) {
      object.debug_info = binaries_.debug_info(object.open_debug_info());
      object.open_debug_info = nullptr;
    }
    const auto address = object.debug_info != nullptr ? object.address_at(offset) : std::nullopt;
    return {address ? object.debug_info : nullptr, address.value_or(0)};
  }

  Object load_or_warn(const Dso& dso) {
    auto object = load(dso);
    if (object.ok()) return *std::move(object);
    if (const std::string& cause = object.status().message(); !warned_.contains(cause)) {
      const bool lacks_remedy =
          object.status().code() == ErrorCode::io && cause.find("; ") == std::string::npos;
      warnings_.push_back("no symbols from " + cause +
                          (lacks_remedy ? "; bring it along with `perf archive`, or use --symfs" : ""));
      warned_.insert(cause);
    }
    return {};
  }

  Result<Object> load(const Dso& dso) {
    switch (dso.kind) {
      case DsoKind::file:
      case DsoKind::vdso: return load_binary(dso);
      case DsoKind::kernel: return load_kernel(dso);
      case DsoKind::jit: return load_jit(dso);
      case DsoKind::module: return object_with(modules_.load(dso, options_, roots_));
      case DsoKind::ksymbol:
      case DsoKind::anonymous: break;
    }
    return Object();
  }

  Result<Object> load_binary(const Dso& dso) {
    const Result<BinarySymbols*> loaded = binaries_.symbols(dso, roots_, options_.demangle);
    if (!loaded.ok()) return loaded.status();
    BinarySymbols* symbols = *loaded;
    return Object{[symbols](std::uint64_t offset) { return symbols->find(offset); },
                  [symbols](std::uint64_t offset) { return symbols->address_at(offset); },
                  [this, dso] { return find_debug_info(dso, roots_); },
                  [this, dso] { return find_binary(dso, roots_); }};
  }

  static Result<Object> object_with(const Result<SymbolTable*>& table) {
    if (!table.ok()) return table.status();
    return Object{[table = *table](std::uint64_t offset) { return table->find(offset); }};
  }

  Result<Object> load_jit(const Dso& dso) {
    auto table = read_jit_map(dso.path, warnings_);
    if (!table.ok()) return table.status();
    return object_with(&jit_maps_.emplace_back(*std::move(table)));
  }

  Result<Object> load_kernel(const Dso& dso) {
    first_kernel_.get([] { return false; });  // Waits for a helper, or leaves it nothing to do.
    const auto symbols = kernels_.load(dso, options_, roots_);
    if (!symbols.ok()) return symbols.status();
    return Object{[symbols = *symbols](std::uint64_t address) { return symbols.find(address); },
                  [shift = symbols->shift](std::uint64_t address) { return address - shift; },
                  [path = symbols->path]() -> std::optional<ElfFile> {
                    auto vmlinux = ElfFile::open(path);
                    if (!vmlinux.ok() || !dwarf::has_lines(*vmlinux)) return std::nullopt;
                    return *std::move(vmlinux);
                  }};
  }

  std::unique_ptr<Symbolizer> first_;
  SymbolOptions options_;
  SearchRoots roots_;
  BinaryLoader binaries_;
  KernelLoader kernels_;
  Lazy<bool> first_kernel_;
  std::unordered_map<Dso, detail::Resolution, HashDso> preloaded_;

  ModuleLoader modules_;
  std::deque<SymbolTable> jit_maps_;

  std::deque<std::string> inlined_names_;
  std::unordered_map<Dso, Object, HashDso> objects_;
  std::pair<const Dso, Object>* last_ = nullptr;
  std::set<std::string> warned_;
  std::vector<std::string> warnings_;
};

Status about_option(const char* option, const Status& status) {
  return status.ok() ? status : Status(status.code(), option + (" " + status.message()));
}

Status check_paths(const SymbolOptions& options) {
  struct stat info = {};
  if (!options.symfs.empty() && (::stat(options.symfs.c_str(), &info) != 0 || !S_ISDIR(info.st_mode))) {
    return {ErrorCode::io, "symfs " + options.symfs + ": no such folder"};
  }
  if (!options.kallsyms.empty()) {
    PERFHIST_TRY(about_option("kallsyms", RegularFile::open(options.kallsyms).status()));
  }
  return options.vmlinux.empty() ? Status()
                                 : about_option("vmlinux", ElfFile::open(options.vmlinux).status());
}

}  // namespace
}  // namespace symbols

Result<std::unique_ptr<Symbolizer>> create_elf_symbolizer(const SymbolOptions& options,
                                                          std::unique_ptr<Symbolizer> first) {
  PERFHIST_TRY(symbols::check_paths(options));
  return std::unique_ptr<Symbolizer>(std::make_unique<symbols::ElfSymbolizer>(options, std::move(first)));
}

}  // namespace perfhist
