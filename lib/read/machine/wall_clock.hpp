#pragma once
#include <cstdint>
#include <optional>

#include "read/base/core.hpp"
#include "read/machine/environment.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Whether the recording has the host name of this machine, and its kernel's release or none.
bool names_this_host(const Environment& environment);

/// Turns a recording's times into times of day, which those of files can be compared with. Only `perf record
/// -k` writes how the two relate. Otherwise our own clock tells, or the times of the recording's own file.
class WallClock {
 public:
  explicit WallClock(const Environment& environment);

  /// Whether the file was written here while its records were taken, and is no copy.
  bool is_original() const { return is_original_; }

  /// These bound the true time, to within the difference of perf's clock from CLOCK_MONOTONIC.
  std::optional<EpochTime> earliest(std::uint64_t time) const { return shifted(time, least_offset_); }
  std::optional<EpochTime> latest(std::uint64_t time) const { return shifted(time, most_offset_); }

  /// When the recording was finished, or later.
  std::optional<EpochTime> end() const { return end_; }

 private:
  static std::optional<EpochTime> shifted(std::uint64_t time, std::optional<std::int64_t> offset);

  bool is_original_ = false;
  std::optional<std::int64_t> least_offset_, most_offset_;
  std::optional<EpochTime> end_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
