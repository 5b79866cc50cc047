#include "perfhist/elf_symbolizer.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <set>
#include <unordered_map>
#include <utility>

#include "objects/base/demangle.hpp"
#include "objects/object_cache.hpp"
#include "objects/preloaded.hpp"

namespace PERFHIST_NAMESPACE {
namespace objects {
namespace {

using detail::Resolution;
using detail::SharedDso;
using detail::Warning;

struct HashDso {
  std::size_t operator()(const Dso& dso) const { return detail::hash_of(dso); }
};

/// The objects of one evlist. It loads each once, turns a failure to load into a warning, and keeps an object
/// for as long as a map, a store or a snapshot has its `SharedDso`.
class ElfSymbolizer final : public Symbolizer, public detail::ObjectSource {
 public:
  ElfSymbolizer(std::shared_ptr<ObjectCache> cache, std::unique_ptr<Symbolizer> first)
      : first_(std::move(first)), cache_(std::move(cache)) {}

  bool names_unmapped() const override { return first_ && first_->names_unmapped(); }
  Status check_lines() const override { return first_ ? Status() : dwarf::check_support(); }
  detail::ObjectSource* internal() override { return this; }

  // An evlist does not call these four. It asks the host and the objects by itself.
  std::optional<Symbol> find_symbol(const Dso& dso, std::uint64_t offset) override {
    if (const auto symbol = first_ ? first_->find_symbol(dso, offset) : std::nullopt) return symbol;
    return pinned_object(dso).find_symbol(offset);
  }

  std::optional<SourceLine> find_line(const Dso& dso, std::uint64_t offset) override {
    if (first_ && first_->find_symbol(dso, offset)) return first_->find_line(dso, offset);
    return pinned_object(dso).find_line(offset);
  }

  std::vector<InlinedCall> find_inlines(const Dso& dso, std::uint64_t offset) override {
    if (first_ && first_->find_symbol(dso, offset)) return first_->find_inlines(dso, offset);
    return pinned_object(dso).find_inlines(offset);
  }

  std::vector<std::string> take_warnings() override {
    std::vector<std::string> texts;
    for (const Warning& warning : take_object_warnings()) {
      if (std::string text = text_of(warning, Audience::host); told_.insert(text).second)
        texts.push_back(std::move(text));
    }
    return texts;
  }

  Symbolizer* host() const override { return first_.get(); }
  Result<SharedDso> capture(Dso dso, const Mapping& mapping, const detail::MappingUse& use) override {
    return cache_->capture(std::move(dso), mapping, use);
  }
  void settle(Dso& dso, const detail::ListedId& listed) override { cache_->settle(dso, listed); }
  detail::SymbolTest symbol_test() override {
    return [this](const SharedDso& dso, std::uint64_t offset) {
      return known_of(dso).tables->has_symbol(*cache_, dso, offset);
    };
  }
  Result<std::unique_ptr<detail::CodeLog>> open_code_log(const Dso& dump,
                                                         const std::string& folder) override {
    return cache_->open_code_log(dump, folder);
  }
  std::string demangled(std::string_view name) const override {
    const std::string given(name);
    return cache_->options().demangle && name.starts_with('_') ? demangle(given.c_str()) : given;
  }
  bool knows_kernel_addresses() const override { return !cache_->options().kallsyms.empty(); }
  Usage usage() const override { return cache_->usage(); }
  std::uint64_t nr_releases() const override { return nr_releases_; }

  detail::Object& object_of(const SharedDso& dso) override {
    Known& known = known_of(dso);
    if (known.object) return *known.object;
    const Complaints complaints{&warnings_, *dso};
    Result<std::unique_ptr<LoadedObject>> loaded = cache_->load(dso, complaints);
    if (!loaded.ok()) complaints.lacks_symbols(loaded.status());
    known.failure = {!loaded.ok(), loaded.status().code() == ErrorCode::limit, dso.hold() != nullptr,
                     cache_->bytes()};
    known.object = loaded.ok() ? *std::move(loaded) : std::make_unique<LoadedObject>();
    return *known.object;
  }

  std::vector<detail::LoadedSegment> segments_of(const SharedDso& dso) override {
    return cache_->segments_of(dso);
  }

  // Under a cap, the order of loading decides what has names. A host's callbacks stay on its own thread.
  bool allows_workers() const override {
    return !first_ && cache_->options().max_bytes == 0 && !cache_->options().fetch;
  }

  void preload(const SharedDso& dso, Resolution resolution, detail::WorkerPool& pool) override {
    if (!allows_workers()) return;
    resolution = std::min(resolution, Resolution::line);
    Known& known = known_of(dso);
    if (resolution == Resolution::line && known.preloaded < resolution)
      pool.add([this, dso, tables = known.tables] { tables->load_debug_info(*cache_, dso); });
    if (known.preloaded == Resolution::none && !known.object)
      pool.add([this, dso, tables = known.tables] { tables->load_symbols(*cache_, dso); });
    known.preloaded = std::max(known.preloaded, resolution);
  }

  void preload_inlines(const SharedDso& dso, std::vector<std::uint64_t>&& offsets,
                       detail::WorkerPool& pool) override {
    if (!allows_workers() || known_of(dso).tables->lacks_debug_info()) return;
    pool.add([this, dso, offsets = std::move(offsets), tables = known_of(dso).tables] {
      tables->load_inlines(*cache_, dso, offsets);
    });
  }

  bool refresh(const SharedDso& dso) override {
    const auto found = known_.find(*dso);
    if (found == known_.end() || !found->second.object) return false;
    Known& known = known_of(dso);
    const Failure& failure = known.failure;
    if (!failure.has_failed) return known.object->refresh();
    const bool may_have_room = cache_->options().max_bytes == 0 || cache_->bytes() < failure.bytes_held;
    if (!(failure.lacked_room && may_have_room) && (failure.had_hold || !dso.hold())) return false;
    known.object.reset();
    ++nr_releases_;
    return true;
  }

  void release_unused() override {
    last_ = nullptr;
    for (auto& [dso, known] : known_)
      std::erase_if(known.users, [](const auto& user) { return user.expired(); });
    nr_releases_ += std::erase_if(known_, [](const auto& entry) { return entry.second.users.empty(); });
  }

  std::vector<Warning> take_object_warnings() override {
    if (first_) {
      for (std::string& text : first_->take_warnings()) warnings_.push_back({.subject = std::move(text)});
    }
    return std::exchange(warnings_, {});
  }

 private:
  /// An object that failed to load is tried again once there may be room for it, or its file is held.
  struct Failure {
    bool has_failed = false, lacked_room = false, had_hold = false;
    std::size_t bytes_held = 0;
  };

  struct Known {
    std::vector<std::weak_ptr<const void>> users;  // The equal `SharedDso`s that it was asked for by.
    std::optional<SharedDso> pin;                  // For a caller that has only a `Dso`.
    std::unique_ptr<LoadedObject> object;          // Null until it is first used.
    Failure failure;
    Resolution preloaded = Resolution::none;
    std::shared_ptr<Preloaded> tables = std::make_shared<Preloaded>();
  };

  Known& known_of(const SharedDso& dso) {
    const auto is_it = [wanted = dso.watch()](const std::weak_ptr<const void>& user) {
      return !user.owner_before(wanted) && !wanted.owner_before(user);
    };
    if (last_ != nullptr && is_it(last_->users.back())) return *last_;
    Known& known = known_[*dso];
    if (std::none_of(known.users.begin(), known.users.end(), is_it)) known.users.push_back(dso.watch());
    return *(last_ = &known);
  }

  detail::Object& pinned_object(const Dso& dso) {
    std::optional<SharedDso>& pin = known_[dso].pin;
    return object_of(pin ? *pin : pin.emplace(dso));
  }

  std::unique_ptr<Symbolizer> first_;
  std::shared_ptr<ObjectCache> cache_;
  std::vector<Warning> warnings_;
  std::unordered_map<Dso, Known, HashDso> known_;
  Known* last_ = nullptr;
  std::uint64_t nr_releases_ = 0;
  std::set<std::string> told_;  // By `take_warnings`.
};

Status about_option(const char* option, const Status& status) {
  return status.ok() ? status : Status(status.code(), option + (" " + status.message()));
}

Status check_paths(const SymbolOptions& options) {
  for (const auto& [option, path] :
       {std::pair("symfs ", options.symfs), {"buildid-dir ", options.buildid_dir}}) {
    struct stat info = {};
    if (!path.empty() && (::stat(path.c_str(), &info) != 0 || !S_ISDIR(info.st_mode)))
      return {ErrorCode::io, option + path + ": no such folder"};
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
  Result<std::shared_ptr<ObjectCache>> cache = create_object_cache(options);
  if (!cache.ok()) return cache.status();
  return create_cached_symbolizer(*std::move(cache), std::move(first));
}

Result<std::shared_ptr<ObjectCache>> create_object_cache(const SymbolOptions& options) {
  PERFHIST_TRY(objects::check_paths(options));
  return std::make_shared<ObjectCache>(options);
}

std::unique_ptr<Symbolizer> create_cached_symbolizer(std::shared_ptr<ObjectCache> cache,
                                                     std::unique_ptr<Symbolizer> first) {
  return std::make_unique<objects::ElfSymbolizer>(std::move(cache), std::move(first));
}

}  // namespace PERFHIST_NAMESPACE
