#include "objects/binary_cache.hpp"

namespace PERFHIST_NAMESPACE::objects {

Result<SharedSymbols> BinaryCache::symbols(const Dso& dso, ElfFile binary) {
  const Result<BinaryFiles> files = find_binary_files(dso, roots_, std::move(binary));
  if (!files.ok()) return files.status();
  SharedSymbols shared =
      symbols_.get({key_of(dso, files->binary), key_of(dso, files->symbol_file())}, meter_);
  const std::lock_guard lock(shared->mutex);
  if (shared->table) return shared;
  Result<BinarySymbols> loaded = BinarySymbols::load(*files, options_);
  if (files->binary.has_changed() || files->symbol_file().has_changed())
    return Status(ErrorCode::format, files->binary.path() + ": it was overwritten while it was read");
  if (!loaded.ok()) return loaded.status();
  PERFHIST_TRY(shared->charge.raise_to(loaded->bytes(), files->binary.path()));
  shared->table = std::make_unique<BinarySymbols>(*std::move(loaded));
  return shared;
}

Result<SharedDebugInfo> BinaryCache::debug_info(const Dso& dso, ElfFile binary) {
  Result<std::optional<ElfFile>> found = find_debug_info(dso, roots_, std::move(binary));
  if (!found.ok()) return found.status();
  std::optional<ElfFile>& file = *found;
  if (!file) return SharedDebugInfo();
  SharedDebugInfo shared = debug_infos_.get(key_of(dso, *file), meter_);
  const std::lock_guard lock(shared->mutex);
  if (shared->table) return shared;
  const std::string path = file->path();
  Result<std::optional<ElfFile>> supplement = find_supplement(*file, roots_);
  std::unique_ptr<dwarf::DebugInfo> loaded = dwarf::read_debug_info(*std::move(file), std::move(supplement));
  if (!loaded) return SharedDebugInfo();
  PERFHIST_TRY(shared->charge.raise_to(loaded->bytes(), path));
  shared->table = std::move(loaded);
  return shared;
}

}  // namespace PERFHIST_NAMESPACE::objects
