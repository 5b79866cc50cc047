#pragma once
#include <cstdint>
#include <string>

#include "objects/base/regular_file.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A file that stays open between calls. Meanwhile the host's program may close its descriptor, and open
/// another file under that number. So it takes a high number, and is checked before each use.
class HeldFile {
 public:
  explicit HeldFile(const RegularFile& file);
  HeldFile(const HeldFile&) = delete;
  HeldFile& operator=(const HeldFile&) = delete;
  ~HeldFile();

  bool is_ours() const;
  /// A descriptor for one call. It fails if the file is no longer held.
  Result<RegularFile> open() const;

 private:
  std::string path_;
  std::uint64_t device_, inode_;
  std::int64_t position_;  // No other open file is at it. Reads never move it.
  int descriptor_ = -1;
};

}  // namespace PERFHIST_NAMESPACE::objects
