#include "objects/held_binary.hpp"

namespace PERFHIST_NAMESPACE::objects {

bool HeldBinary::offer(const RegularFile& file) {
  const std::lock_guard lock(mutex_);
  const bool was_open = file_.has_value();
  if (!was_open && symbols_ != nullptr) return false;
  file_.emplace(file);  // The one that it had may have been overwritten since.
  return !was_open;
}

Result<ElfFile> HeldBinary::open(const Dso& dso, const SearchRoots& roots) {
  const std::lock_guard lock(mutex_);
  Status failure;
  if (file_ && file_->is_ours()) {
    Result<RegularFile> file = file_->open();
    if (!file.ok()) return file.status();
    if (Result<ElfFile> elf = if_matching(dso, ElfFile::open(*std::move(file)), roots); elf.ok()) return elf;
    failure = {ErrorCode::format, dso.path + ": it was overwritten in place; deploy by renaming a new file"};
  } else if (was_spilled_) {
    failure = {ErrorCode::limit, dso.path + ": it was closed to stay within max_descriptors, and is gone"};
  }
  Result<ElfFile> copy = find_binary(dso, roots);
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
