// What is known of the code that ran, beyond its path and build id. It is not for hosts, and may change.
#pragma once
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Nanoseconds since the epoch.
using EpochTime = std::int64_t;

/// Where the code ran.
enum class Provenance : std::uint8_t {
  unstated,  ///< The profile names no host, or the host names one of its own files.
  this_host,
  other_host,
  live,  ///< In a process of this machine that is being sampled now.
};

/// All the evidence that a file must agree with to give names. `objects::match` is its one judge.
struct Identity {
  /// What the file looked like while a live process had it mapped.
  struct Contents {
    std::uint64_t size = 0;
    EpochTime modified_at = 0;
    auto operator<=>(const Contents&) const = default;
  };

  Provenance origin = Provenance::unstated;
  /// As the kernel gave them, or 0. The generation changes when a file system uses an inode again.
  std::uint64_t device = 0, inode = 0, generation = 0;
  bool is_deleted = false;     ///< It was mapped as `PATH (deleted)`, so the path may lead to another file.
  bool has_others_id = false;  ///< The build id that `perf record` listed for it may be another file's.
  bool shares_path = false;    ///< Another file that is not at hand had the same path in the same profile.

  std::optional<EpochTime> in_use_at = {};       ///< A file that has changed since then has other contents.
  std::optional<EpochTime> recorded_until = {};  ///< When the profile was finished.

  std::optional<Contents> contents = {};
  /// A hash of a live file's symbols, or 0. GNU ld leaves their names out of the build id.
  std::uint64_t symbols_digest = 0;

  auto operator<=>(const Identity&) const = default;
};

/// The kernel that a kernel object, a module or a vdso belongs to.
struct KernelOrigin {
  std::string release = {};           ///< `uname -r`, or empty.
  std::string reference_symbol = {};  ///< The symbol that was at `Dso::base`, usually `_text`.
  std::string kallsyms = {};          ///< A copy of /proc/kallsyms that came with the recording.

  bool operator==(const KernelOrigin& other) const {
    return release == other.release && reference_symbol == other.reference_symbol;
  }
};

/// A process that may have written a perf map. Its pid does not tell it from others, so the times must.
struct JitProcess {
  std::int32_t pid = -1;
  std::optional<std::int64_t> start_since_boot = {};  ///< If it was seen running.
  std::optional<EpochTime> started_after = {}, ended_at = {};
  std::optional<EpochTime> sampled_from = {}, sampled_until = {};

  auto operator<=>(const JitProcess&) const = default;
};

/// The functions of an object that a recording lists by itself, as simpleperf's does.
struct ListedSymbol {
  std::uint64_t start, size;  ///< `start` is an offset.
  std::string name;

  bool operator==(const ListedSymbol&) const = default;
};

/// Where the names of anonymous code are.
struct JitOrigin {
  std::vector<JitProcess> lineage = {};  ///< The process itself, and then those that it was forked from.
  std::string folder = {};               ///< That of the recording, where copies of their maps may be.

  bool operator==(const JitOrigin&) const = default;
};

}  // namespace PERFHIST_NAMESPACE::detail
