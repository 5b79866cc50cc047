#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <utility>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE {

/// What a stored profile says about itself. What is 0 or empty is unknown.
struct ProfileInfo {
  std::int64_t time = 0;      ///< When it starts, in nanoseconds since the epoch.
  std::int64_t duration = 0;  ///< In nanoseconds.
  std::int64_t period = 0;    ///< Between two samples, of the next two.
  std::string period_type = {};
  std::string period_unit = {};
  std::string program = {};  ///< A path.
  std::optional<std::int64_t> clock_offset =
      {};  ///< The time since the epoch, less that of the samples' clock.
};

namespace detail {

/// As in pprof, the earliest time, the sum of the durations and the longest period. The order does not
/// matter.
inline ProfileInfo merged(const ProfileInfo& a, const ProfileInfo& b) {
  const auto sampling = [](const ProfileInfo& info) {
    return std::tie(info.period, info.period_type, info.period_unit);
  };
  ProfileInfo both = sampling(a) < sampling(b) ? b : a;
  both.time = a.time != 0 && b.time != 0 ? std::min(a.time, b.time) : a.time + b.time;
  if (__builtin_add_overflow(a.duration, b.duration, &both.duration)) both.duration = INT64_MAX;
  // That of the earliest. Samples of several clocks have no true one.
  both.clock_offset =
      !a.clock_offset || !b.clock_offset
          ? std::max(a.clock_offset, b.clock_offset)
          : std::min(std::pair(a.time, a.clock_offset), std::pair(b.time, b.clock_offset)).second;
  both.program = std::max(a.program, b.program);
  return both;
}

}  // namespace detail
}  // namespace PERFHIST_NAMESPACE
