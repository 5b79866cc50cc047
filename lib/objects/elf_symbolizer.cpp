#include "perfhist/elf_symbolizer.hpp"

#include <sys/stat.h>

#include <functional>
#include <set>
#include <unordered_map>
#include <utility>

#include "objects/object_loader.hpp"

namespace PERFHIST_NAMESPACE {
namespace objects {
namespace {

using detail::Resolution;
using detail::Warning;

struct HashDso {
  std::size_t operator()(const Dso& dso) const {
    const std::hash<std::string> text;
    return text(dso.path) ^ text(dso.build_id) ^
           std::hash<std::uint64_t>()(dso.base + dso.inode + static_cast<std::uint64_t>(dso.recorded_at));
  }
};

/// Asks the host's symbolizer first, and then the object. It loads each object once, and turns a failure to
/// load into a warning.
class ElfSymbolizer final : public Symbolizer, public detail::ObjectSource {
 public:
  ElfSymbolizer(const SymbolOptions& options, std::unique_ptr<Symbolizer> first)
      : first_(std::move(first)), loader_(options) {}

  bool names_unmapped() const override { return first_ && first_->names_unmapped(); }
  Status check_lines() const override { return first_ ? Status() : dwarf::check_support(); }
  detail::ObjectSource* internal() override { return this; }

  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    if (const auto symbol = first_ ? first_->find_symbol(dso, offset) : std::nullopt) return symbol;
    return object_of(dso).find_symbol(offset);
  }

  std::optional<SourceLine> find_line(const Dso& dso, std::uint64_t offset) override {
    if (first_ && first_->find_symbol(dso, offset)) return first_->find_line(dso, offset);
    return object_of(dso).find_line(offset);
  }

  std::vector<InlinedCall> find_inlines(const Dso& dso, std::uint64_t offset) override {
    if (first_ && first_->find_symbol(dso, offset)) return first_->find_inlines(dso, offset);
    return object_of(dso).find_inlines(offset);
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> texts;
    for (const Warning& warning : take_object_warnings()) {
      if (std::string text = text_of(warning); told_.insert(text).second) texts.push_back(std::move(text));
    }
    return texts;
  }

  detail::Object& object_of(const Dso& dso) override {
    if (last_ == nullptr || last_->first != dso) last_ = &*known_.try_emplace(dso).first;
    std::unique_ptr<detail::Object>& object = last_->second.object;
    if (!object) object = load_or_warn(dso);
    return *object;
  }

  void preload(const Dso& dso, Resolution resolution, detail::Crew& crew) override {
    if (first_) return;
    Known& known = known_[dso];
    if (resolution == Resolution::line && known.preloaded < resolution) loader_.preload_debug_info(dso, crew);
    if (known.preloaded == Resolution::none && !known.object) loader_.preload_symbols(dso, crew);
    known.preloaded = std::max(known.preloaded, resolution);
  }

  std::vector<Warning> take_object_warnings() override {
    if (first_) {
      for (std::string& text : first_->take_warnings()) warnings_.push_back({.subject = std::move(text)});
    }
    return std::exchange(warnings_, {});
  }

 private:
  struct Known {
    std::unique_ptr<detail::Object> object;  // Null until it is first used.
    Resolution preloaded = Resolution::none;
  };

  std::unique_ptr<detail::Object> load_or_warn(const Dso& dso) {
    ObjectLoader::Loaded loaded = loader_.load(dso, warnings_);
    if (loaded.ok()) return *std::move(loaded);
    const Status& cause = loaded.status();
    const bool lacks_remedy =
        cause.code() == ErrorCode::io && cause.message().find("; ") == std::string::npos;
    warnings_.push_back(
        {.kind = lacks_remedy ? detail::WarningKind::missing_file : detail::WarningKind::unusable_file,
         .subject = cause.message(),
         .object = detail::SharedDso(dso)});
    return std::make_unique<detail::Object>();
  }

  std::unique_ptr<Symbolizer> first_;
  ObjectLoader loader_;
  std::unordered_map<Dso, Known, HashDso> known_;
  std::pair<const Dso, Known>* last_ = nullptr;
  std::vector<Warning> warnings_;
  std::set<std::string> told_;  // By `take_warnings`, which an evlist does not call.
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
}  // namespace objects

Result<std::unique_ptr<Symbolizer>> create_elf_symbolizer(const SymbolOptions& options,
                                                          std::unique_ptr<Symbolizer> first) {
  PERFHIST_TRY(objects::check_paths(options));
  return std::unique_ptr<Symbolizer>(std::make_unique<objects::ElfSymbolizer>(options, std::move(first)));
}

}  // namespace PERFHIST_NAMESPACE
