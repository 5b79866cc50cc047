#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "objects/base/lazy.hpp"
#include "objects/dwarf/dwarf.hpp"
#include "objects/elf/binary_symbols.hpp"
#include "objects/find/binary_files.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Reads each file's symbols and debug information once, however many objects and threads ask for them. Any
/// thread may load, but only one may use the results.
class BinaryCache {
 public:
  Result<BinarySymbols*> symbols(const Dso& dso, const SearchRoots& roots, bool demangle) {
    auto files = find_binary_files(dso, roots);
    if (!files.ok()) return files.status();
    Result<BinarySymbols>& loaded =
        slot(symbols_, std::pair(files->binary.identity(), files->symbol_file().identity())).get([&] {
          return BinarySymbols::load(*files, demangle);
        });
    if (!loaded.ok()) return loaded.status();
    return &*loaded;
  }

  /// Null if there is no file.
  dwarf::DebugInfo* debug_info(std::optional<ElfFile> file) {
    if (!file) return nullptr;
    return slot(debug_infos_, file->identity())
        .get([&] { return dwarf::read_debug_info(*std::move(file)); })
        .get();
  }

 private:
  template <typename Key, typename Value>
  Value& slot(std::map<Key, Value>& slots, const Key& key) {
    const std::lock_guard lock(mutex_);
    return slots[key];
  }

  std::mutex mutex_;
  std::map<std::pair<FileIdentity, FileIdentity>, Lazy<Result<BinarySymbols>>> symbols_;
  std::map<FileIdentity, Lazy<std::unique_ptr<dwarf::DebugInfo>>> debug_infos_;
};

}  // namespace PERFHIST_NAMESPACE::objects
