#pragma once
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

#include "perfhist/identity.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Equal for two paths that lead to one file, unchanged.
struct FileIdentity {
  std::uint64_t device = 0;
  std::uint64_t inode = 0;
  std::uint64_t size = 0;
  std::uint64_t generation = 0;  ///< Of the inode; 0 if the file system does not tell.
  std::uint64_t nr_links = 1;    ///< 0 once it is deleted.
  detail::EpochTime modified_at = 0;
  detail::EpochTime changed_at = 0;  ///< Its ctime, which unlike the other cannot be set back.
  std::optional<detail::EpochTime> created_at = {};  ///< If the file system keeps it.
  auto operator<=>(const FileIdentity&) const = default;
};

/// An open regular file. A profile may name a FIFO or a device, which merely opening can block or disturb.
class RegularFile {
 public:
  /// Fails with `ErrorCode::io`, or `limit` if the process is out of descriptors. Here and in all of
  /// `objects/`, a message reads `PATH: cause`.
  static Result<RegularFile> open(const std::string& path) { return open(path, path); }
  /// `name` stands for the path in messages.
  static Result<RegularFile> open(const std::string& path, const std::string& name);

  /// A second descriptor for an open file. `path` is its name in messages.
  static Result<RegularFile> duplicate(int descriptor, const std::string& path);

  /// Takes over a descriptor that a host has opened, and closes it even if this fails.
  static Result<RegularFile> adopt(int descriptor, const std::string& path);

  RegularFile(RegularFile&& other) noexcept;
  RegularFile& operator=(RegularFile&& other) noexcept;
  ~RegularFile();

  int descriptor() const { return descriptor_; }
  const std::string& path() const { return path_; }
  const FileIdentity& identity() const { return identity_; }

  /// Whether it was written to since it was opened.
  bool has_changed() const;

  /// 0 if that cannot be told.
  std::uint64_t current_size() const;

  /// Its path and identity stay.
  void close();

  /// Returns how many bytes it read: fewer than fit only at the end of the file.
  Result<std::size_t> read(std::uint64_t offset, std::span<char> buffer) const;

 private:
  explicit RegularFile(std::string path);
  Status identify();

  int descriptor_ = -1;
  std::string path_;
  FileIdentity identity_;
};

/// Of a file or folder, if there is one and its file system keeps that.
std::optional<detail::EpochTime> creation_time_of(const std::string& path);
std::optional<detail::EpochTime> creation_time_of(int descriptor);

/// The failure that `errno` stands for. A lack of memory is thrown, so that it never passes for a missing
/// file.
Status system_failure(const std::string& path);

// A heap reads mappings while allocations wait for it, and those may hold the locks of locales and of stdio.
// So these two stand in for `strerror` and for streams, which take them.

std::string error_text(int error);

/// Calls `visit` with each line that has its end, until that returns false. A file that cannot be read has
/// none.
void for_each_line_of(const std::string& path, const std::function<bool(std::string_view)>& visit);

/// For a regular file of at most 1 GiB.
Result<std::string> read_whole_file(const std::string& path);

}  // namespace PERFHIST_NAMESPACE::objects
