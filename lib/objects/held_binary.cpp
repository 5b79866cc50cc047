#include "objects/held_binary.hpp"

#include "objects/elf/names_digest.hpp"

namespace PERFHIST_NAMESPACE::objects {

bool HeldBinary::offer(RegularFile file) {
  const std::lock_guard lock(mutex_);
  const bool was_open = file_.has_value();
  if (was_open ? !file_->has_changed() : symbols_ != nullptr) return false;
  file_ = std::move(file);
  return !was_open;
}

Result<ElfFile> HeldBinary::open(const Dso& dso, const SearchRoots& roots) {
  const std::lock_guard lock(mutex_);
  const auto has_own_names = [&](const ElfFile& file) {
    return dso.names_digest == 0 || names_digest(file) == dso.names_digest;
  };
  Status failure;
  if (file_) {
    Result<RegularFile> file = RegularFile::duplicate(file_->descriptor(), dso.path);
    if (!file.ok()) return file.status();
    Result<ElfFile> elf = ElfFile::open(*std::move(file));
    if (elf.ok() && check_identity(dso, dso.path, elf->identity(), elf->build_id()).ok() &&
        (!file_->has_changed() || has_own_names(*elf)))
      return elf;
    failure = {ErrorCode::format, dso.path + ": it was overwritten in place; deploy by renaming a new file"};
  } else if (was_spilled_) {
    failure = {ErrorCode::format,
               dso.path + ": it was closed to save a descriptor, and is gone; raise max_descriptors"};
  }
  Result<ElfFile> copy = find_binary(dso, roots);
  if (copy.ok() && !has_own_names(*copy))
    copy = Status(ErrorCode::format,
                  copy->path() + ": it has the build id, but not the names, of the file that ran");
  if (copy.ok() || failure.ok() || copy.status().code() == ErrorCode::limit) return copy;
  return failure;
}

Result<SharedSymbols> HeldBinary::symbols(const Dso& dso, BinaryCache& cache) {
  if (const std::lock_guard lock(mutex_); symbols_) return symbols_;
  Result<ElfFile> file = open(dso, cache.roots());
  Result<SharedSymbols> loaded = file.ok() ? cache.symbols(dso, *std::move(file)) : file.status();
  const std::lock_guard lock(mutex_);
  if (loaded.ok()) symbols_ = *loaded;
  return loaded;
}

void HeldBinary::spill(BinaryCache& cache) {
  const auto close = [](HeldBinary* self) {  // Even if loading throws.
    const std::lock_guard lock(self->mutex_);
    self->file_.reset();
    self->was_spilled_ = true;
  };
  const std::unique_ptr<HeldBinary, decltype(close)> closer(this, close);
  static_cast<void>(symbols(dso_, cache));  // A failure comes again, with a warning, if the names are needed.
}

}  // namespace PERFHIST_NAMESPACE::objects
