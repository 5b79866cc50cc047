#pragma once
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "dwarf/dwarf.hpp"
#include "symbols/binary_files.hpp"
#include "symbols/binary_symbols.hpp"
#include "symbols/lazy.hpp"

namespace perfhist::symbols {

/// Reads each file's symbols and debug information once, however many objects and threads ask for them.
/// Loading is safe on any thread; what it returns is for one thread only.
class BinaryLoader {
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

}  // namespace perfhist::symbols
