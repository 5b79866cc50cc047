// This machine's clocks, in nanoseconds.
#pragma once
#include <cstdint>
#include <ctime>

#include "perfhist/identity.hpp"

namespace PERFHIST_NAMESPACE::objects {

inline std::int64_t nanoseconds_on(clockid_t clock, int (*read)(clockid_t, timespec*) = ::clock_gettime) {
  timespec time{};
  read(clock, &time);
  return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

inline detail::EpochTime time_now() { return nanoseconds_on(CLOCK_REALTIME); }
inline std::uint64_t monotonic_time_now() {
  return static_cast<std::uint64_t>(nanoseconds_on(CLOCK_MONOTONIC));
}
inline detail::EpochTime boot_time() { return time_now() - nanoseconds_on(CLOCK_BOOTTIME); }
/// When CLOCK_MONOTONIC was 0, if the machine has not slept since the time that is to be converted.
inline detail::EpochTime monotonic_epoch() { return time_now() - nanoseconds_on(CLOCK_MONOTONIC); }

/// How much earlier than a change its file's time may say. It moves only with the tick, which may be late.
inline std::int64_t file_time_lag() { return 2 * nanoseconds_on(CLOCK_REALTIME_COARSE, ::clock_getres); }

}  // namespace PERFHIST_NAMESPACE::objects
