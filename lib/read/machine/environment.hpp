#pragma once
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// What a recording says about the machine that it was made on.
struct Environment {
  enum class Clock : std::uint8_t { perf, monotonic, other };
  /// Turns the CPU's ticks into perf's own clock.
  struct Ticks {
    std::uint64_t shift, factor, zero;
  };

  /// The functions that simpleperf lists for a file. Each starts at its distance from the first code of the
  /// file.
  struct ListedFile {
    std::vector<ListedSymbol> symbols;
    std::optional<std::uint64_t>
        code_offset;  ///< Where that code lies. If it is not known, the mapping starts there.
  };

  Clock clock = Clock::other;
  std::optional<Ticks> ticks;
  std::uint32_t nr_cpus = 0, nr_online_cpus = 0;
  std::vector<std::string> command_line;  ///< That of perf.
  std::vector<std::int32_t> sockets;      ///< By CPU.
  std::string hostname;
  std::string kernel_release;
  std::string architecture;
  std::string kernel_path;  ///< That of its build id, such as a vmlinux.
  std::string kernel_build_id;
  std::map<std::string, std::string, std::less<>> build_ids;    ///< By path.
  std::map<std::string, ListedFile, std::less<>> listed_files;  ///< By path.
  bool is_in_folder = false;                                    ///< perf made a folder for it.
  bool is_directory = false;                                    ///< Its records are in several files.
  std::string folder;        ///< That of its file, where others may have come along. Empty for a stream.
  std::string kallsyms;      ///< The copy that `perf record --kcore` made, or empty.
  std::string tracing_data;  ///< Empty unless wall time or fields of tracepoints were asked for.
  bool is_whole = false;     ///< All its records are seen before the first is applied.
  bool is_live = false;      ///< Its processes may still be running.

  /// The times of its file, in nanoseconds since the epoch. Empty and 0 for a stream.
  std::optional<std::int64_t> created_at;
  std::int64_t modified_at = 0;
  /// One moment, as the time of day and on the recording's clock; or zeros.
  std::pair<std::uint64_t, std::uint64_t> clock_reference;
  /// The span of the times that have been seen so far.
  std::uint64_t first_time = UINT64_MAX, last_time = 0;

  void note_time(std::uint64_t time) {
    if (time == 0 || time > INT64_MAX) return;  // Those of made-up records, and of summed waits.
    first_time = std::min(first_time, time);
    last_time = std::max(last_time, time);
  }
};

}  // namespace PERFHIST_NAMESPACE::read::perf
