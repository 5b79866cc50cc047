#pragma once
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// What a recording says about the machine that it was made on.
struct Environment {
  enum class Clock : std::uint8_t { perf, monotonic, other };
  /// Turns the CPU's ticks into perf's own clock.
  struct Ticks {
    std::uint64_t shift, factor, zero;
  };

  Clock clock = Clock::other;
  std::optional<Ticks> ticks;
  std::uint32_t nr_cpus = 0;
  std::vector<std::int32_t> sockets;  ///< By CPU.
  std::string hostname;
  std::string kernel_release;
  std::string architecture;
  std::string kernel_path;  ///< That of its build id, such as a vmlinux.
  std::string kernel_build_id;
  std::map<std::string, std::string, std::less<>> build_ids;  ///< By path.
  bool is_in_folder = false;                                  ///< perf made a folder for it.
  bool is_directory = false;                                  ///< Its records are in several files.
  std::string folder;            ///< That of its file, where others may have come along. Empty for a stream.
  std::string kallsyms;          ///< The copy that `perf record --kcore` made, or empty.
  std::string tracing_data;      ///< Empty unless fields of tracepoints were asked for.
  std::int64_t recorded_at = 0;  ///< See `Dso::recorded_at`.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
