#include "objects/jit_object.hpp"

#include <optional>
#include <string>
#include <utility>

namespace PERFHIST_NAMESPACE::objects {
namespace {

using detail::SharedDso, detail::WarningKind;

class JitObject final : public LoadedObject {
 public:
  JitObject(const SharedDso& dso, std::vector<std::shared_ptr<JitFile>> files, Complaints complaints)
      : files_(std::move(files)),
        complaints_(std::move(complaints)),
        has_jitdump_(dso.has_hint(SharedDso::kHasJitdump)),
        is_on_huge_pages_(dso.has_hint(SharedDso::kOnHugePages)) {
    JitObject::refresh();
  }

  std::optional<Symbol> find_symbol(std::uint64_t address) override {
    for (const std::shared_ptr<JitFile>& file : files_) {
      const std::optional<JitMap::Found> found = file->find(address, name_);
      if (!found) continue;
      if (found->is_ambiguous && !std::exchange(has_told_ambiguity_, true))
        complaints_.add({WarningKind::ambiguous_jit_map, file->path()});
      return found->symbol;
    }
    return std::nullopt;
  }

  bool refresh() override {
    std::uint64_t version = 0;
    Status failure;
    for (const std::shared_ptr<JitFile>& file : files_) {
      const JitFile::State state = file->update();
      version += state.version;
      if (failure.ok() || (failure.code() == ErrorCode::io && !state.failure.ok())) failure = state.failure;
      if (state.first_bad_line != 0 && !std::exchange(has_told_bad_line_, true))
        complaints_.add({WarningKind::bad_jit_line, file->path(), state.first_bad_line});
    }
    // One map among them is enough.
    const bool is_fault =
        !failure.ok() && (failure.code() != ErrorCode::io || (version == 0 && !has_jitdump_));
    if (is_fault && std::exchange(told_failure_, failure.message()) != failure.message())
      complaints_.add({kind_of(failure.code()), failure.message()});
    return std::exchange(version_, version) != version;
  }

 private:
  WarningKind kind_of(ErrorCode code) const {
    if (code == ErrorCode::limit) return WarningKind::past_limit;
    if (code != ErrorCode::io) return WarningKind::wrong_jit_map;
    return is_on_huge_pages_ ? WarningKind::jit_on_huge_pages : WarningKind::missing_jit_map;
  }

  std::vector<std::shared_ptr<JitFile>> files_;
  Complaints complaints_;
  bool has_jitdump_, is_on_huge_pages_;
  bool has_told_ambiguity_ = false, has_told_bad_line_ = false;
  std::uint64_t version_ = 0;
  std::string name_, told_failure_;
};

}  // namespace

std::unique_ptr<LoadedObject> jit_object(const SharedDso& dso, std::vector<std::shared_ptr<JitFile>> files,
                                         Complaints complaints) {
  return std::make_unique<JitObject>(dso, std::move(files), std::move(complaints));
}

}  // namespace PERFHIST_NAMESPACE::objects
