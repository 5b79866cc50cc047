#pragma once
#include <algorithm>
#include <array>
#include <mutex>
#include <string>

#include "objects/elf/elf_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// As `Dso::names_digest`. It reads the whole string table.
inline std::uint64_t names_digest(const ElfFile& file) {
  const ElfSection* symbols = file.section_of_type(SHT_SYMTAB);
  std::string names;
  return symbols != nullptr && file.append_strings(*symbols, names).ok() ? std::hash<std::string>()(names)
                                                                         : 0;
}

/// Remembers the digests of the latest files, as many processes map the same few. Any thread may use it.
class NamesDigests {
 public:
  std::uint64_t of(const ElfFile& file) {
    if (file.section_of_type(SHT_SYMTAB) == nullptr) return 0;
    const std::lock_guard lock(mutex_);
    const auto* known = std::ranges::find(latest_, file.identity(), &Known::file);
    if (known == latest_.end())
      known = &(latest_[nr_read_++ % latest_.size()] = {file.identity(), names_digest(file)});
    return known->digest;
  }

 private:
  struct Known {
    FileIdentity file;
    std::uint64_t digest = 0;
  };

  std::mutex mutex_;
  std::array<Known, 128> latest_;
  std::size_t nr_read_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::objects
