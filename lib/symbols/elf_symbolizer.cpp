#include "perfhist/elf_symbolizer.hpp"

#include <sys/stat.h>

#include <cstdlib>
#include <functional>
#include <map>
#include <set>
#include <unordered_map>
#include <utility>

#include "symbols/binary_files.hpp"
#include "symbols/binary_symbols.hpp"
#include "symbols/kernel_symbols.hpp"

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
class ElfSymbolizer final : public Symbolizer {
 public:
  explicit ElfSymbolizer(const SymbolOptions& options) : options_(options), roots_(search_roots(options)) {}

  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    if (last_ == nullptr || last_->first != dso) {
      auto known = finders_.find(dso);
      if (known == finders_.end()) known = finders_.emplace(dso, load_or_warn(dso)).first;
      last_ = &*known;
    }
    return last_->second ? last_->second(offset) : std::nullopt;
  }

  std::vector<std::string> take_warnings() override { return std::exchange(warnings_, {}); }

 private:
  /// Names the offsets of one object. Empty if it has no symbols.
  using Finder = std::function<std::optional<Symbol>(std::uint64_t)>;

  Finder load_or_warn(const Dso& dso) {
    auto finder = load(dso);
    if (finder.ok()) return *std::move(finder);
    if (const std::string& cause = finder.status().message(); !warned_.contains(cause)) {
      warnings_.push_back("no symbols from " + cause);
      warned_.insert(cause);
    }
    return {};
  }

  Result<Finder> load(const Dso& dso) {
    switch (dso.kind) {
      case DsoKind::file:
      case DsoKind::vdso: return load_binary(dso);
      case DsoKind::kernel: return load_kernel(dso);
      case DsoKind::jit:
      case DsoKind::module:
      case DsoKind::anonymous: break;
    }
    return Finder();
  }

  Result<Finder> load_binary(const Dso& dso) {
    const auto files = find_binary_files(dso, roots_);
    if (!files.ok()) return files.status();
    const std::pair key(files->binary.identity(), files->symbol_file().identity());
    auto known = binaries_.find(key);
    if (known == binaries_.end()) {
      auto symbols = BinarySymbols::load(*files, options_.demangle);
      if (!symbols.ok()) return symbols.status();
      known = binaries_.emplace(key, *std::move(symbols)).first;
    }
    return Finder([symbols = &known->second](std::uint64_t offset) { return symbols->find(offset); });
  }

  Result<Finder> load_kernel(const Dso& dso) {
    const auto symbols = kernels_.load(dso, options_, roots_);
    if (!symbols.ok()) return symbols.status();
    return Finder([symbols = *symbols](std::uint64_t address) { return symbols.find(address); });
  }

  SymbolOptions options_;
  SearchRoots roots_;
  std::map<std::pair<FileIdentity, FileIdentity>, BinarySymbols> binaries_;
  KernelLoader kernels_;
  std::unordered_map<Dso, Finder, HashDso> finders_;
  const std::pair<const Dso, Finder>* last_ = nullptr;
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

Result<std::unique_ptr<Symbolizer>> create_elf_symbolizer(const SymbolOptions& options) {
  PERFHIST_TRY(symbols::check_paths(options));
  return std::unique_ptr<Symbolizer>(std::make_unique<symbols::ElfSymbolizer>(options));
}

}  // namespace perfhist
