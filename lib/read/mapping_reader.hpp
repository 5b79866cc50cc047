#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

#include "read/base/core.hpp"
#include "read/own_mappings.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Gives an evlist the mappings that /proc lists for one process. Hosts ask again and again, so it adds only
/// those that have changed since.
class MappingReader {
 public:
  /// `lines` is the process's `maps`, and `folder` the one that it is in. `own` is null for another process.
  Status read(ReaderPort& port, std::int32_t pid, const std::string& folder, std::string lines,
              OwnMappings* own);

 private:
  /// A file's device, inode, size and time of change. A library may be rewritten and loaded again at its old
  /// address, and only this tells.
  using Stamp = std::tuple<std::uint64_t, std::uint64_t, std::int64_t, std::int64_t>;
  struct File {
    std::string path;
    std::optional<Stamp> stamp;  // With none, it is examined each time.
  };

  std::optional<Stamp> stamp_of(const std::string& path) const;
  bool is_unchanged(const File& file) const { return file.stamp && stamp_of(file.path) == file.stamp; }
  Status add_changes(ReaderPort& port, std::int32_t pid, std::string_view lines, OwnMappings* own);

  std::string root_;
  // As they were after the last read. Whoever else changes the maps, changes their version.
  std::string lines_;
  std::optional<std::uint64_t> version_;
  std::map<std::uint64_t, File> files_;  // By the start of their mappings.
  bool has_jit_ = false;
};

}  // namespace PERFHIST_NAMESPACE::read
