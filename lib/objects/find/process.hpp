// A running process's own view of its files, through /proc.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "objects/base/regular_file.hpp"
#include "perfhist/mapping.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// A line of /proc/PID/maps, if it is one and maps code. The path points into it.
std::optional<Mapping> parse_code_mapping(std::string_view line);

/// Here a `pid` of 0 is this process.
std::int32_t real_pid(std::int32_t pid);
std::string proc_folder(std::int32_t pid);

/// The contents of a file of /proc. Empty if it cannot be read.
std::string proc_text(const std::string& path);
/// The processes or threads that a folder of /proc lists.
std::vector<std::int32_t> ids_in(const std::string& folder);
/// The last number of a field of a task's `status`, such as `PPid`.
std::optional<std::int32_t> status_number(const std::string& folder, const std::string& field);

/// False for this process, and for a number that Linux gives to none.
bool is_other_process(std::int32_t pid);

class Process {
 public:
  /// A `pid` of 0 is this process.
  explicit Process(std::int32_t pid);

  /// Its folder in /proc, or that of another thread if the main one has exited. Empty if it has ended, or may
  /// not be looked at.
  const std::string& folder() const { return folder_; }

  /// In nanoseconds since the boot. It tells apart the processes that have had one pid. 0 if there is none.
  std::int64_t started_at() const;
  /// It changes when the pid runs another program, or is another process's.
  std::uint64_t image() const;
  /// Whether the file is its program.
  bool runs(const FileIdentity& file) const;

  /// Its pid in its own namespace.
  std::int32_t inner_pid() const;

  /// Opens `path` as the process would, so that no link leads out of its root.
  Result<RegularFile> open(const std::string& path) const;

  /// The process's mapping that covers the start of `wanted` with the same path, if it has one now. The
  /// result's path is `wanted`'s.
  std::optional<Mapping> find_mapping(const Mapping& wanted, bool& is_deleted) const;

  /// The very file of a mapping with these exact bounds, even if it was deleted. Without privileges the
  /// kernel allows that only for the executable.
  Result<RegularFile> open_mapped(const Mapping& mapping) const;

 private:
  std::int32_t pid_;
  std::string folder_;
};

}  // namespace PERFHIST_NAMESPACE::objects
