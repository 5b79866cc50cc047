#pragma once
#include <algorithm>
#include <array>
#include <mutex>
#include <string>

#include "objects/base/clocks.hpp"
#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Gives `Identity::symbols_digest`. That reads a whole table, and many processes map the same few files, so
/// it remembers the latest. Any thread may use it.
class SymbolsDigests {
 public:
  std::uint64_t of(const ElfFile& file) {
    const ElfSection* symbols = file.section_of_type(SHT_SYMTAB);
    if (symbols == nullptr && file.build_id().empty()) symbols = file.section_of_type(SHT_DYNSYM);
    if (symbols == nullptr) return 0;
    // Another write within a tick of the last would leave its times as they are.
    if (file.identity().changed_at > time_now() - file_time_lag()) return digest(file, *symbols);
    const std::lock_guard lock(mutex_);
    const auto* known = std::ranges::find(latest_, file.identity(), &Known::file);
    if (known == latest_.end())
      known = &(latest_[nr_read_++ % latest_.size()] = {file.identity(), digest(file, *symbols)});
    return known->digest;
  }

 private:
  struct Known {
    FileIdentity file;
    std::uint64_t digest = 0;
  };

  /// A build id covers all but the names.
  static std::uint64_t digest(const ElfFile& file, const ElfSection& symbols) {
    std::string bytes(file.build_id().empty() ? ElfFile::bytes(symbols) : std::string_view());
    return file.append_strings(symbols, bytes).ok() ? std::hash<std::string>()(bytes) : 0;
  }

  std::mutex mutex_;
  std::array<Known, 128> latest_;
  std::size_t nr_read_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
