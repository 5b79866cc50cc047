#include "read/machine/wall_clock.hpp"

#include <sys/utsname.h>

#include <algorithm>

#include "objects/base/clocks.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// Times past this are made up, and sums of smaller ones cannot overflow.
constexpr std::int64_t kLatestTime = INT64_MAX / 4;

}  // namespace

bool names_this_host(const Environment& environment) {
  utsname host{};
  return uname(&host) == 0 && environment.hostname == host.nodename &&
         (environment.kernel_release.empty() || environment.kernel_release == host.release);
}

WallClock::WallClock(const Environment& environment) {
  if (environment.modified_at != 0) end_ = environment.modified_at;
  if (environment.last_time > kLatestTime || environment.modified_at > kLatestTime) return;
  const auto last = static_cast<std::int64_t>(environment.last_time);
  const auto first = static_cast<std::int64_t>(std::min(environment.first_time, environment.last_time));
  const EpochTime created = std::clamp<EpochTime>(environment.created_at.value_or(0), 0, kLatestTime);
  const std::int64_t lag = objects::file_time_lag();

  // perf makes the file before the first record, and finishes it after the last. A small copy takes no time.
  is_original_ = end_ && created != 0 && *end_ - created > std::max(last - first - lag, lag);
  const bool has_kept_time = end_ && (created == 0 || *end_ < created);
  if (is_original_) least_offset_ = created - first;
  if (last == 0) return;
  if (is_original_ || has_kept_time) most_offset_ = *end_ + lag - last;

  // For a recording of an earlier boot, our clock gives too late a time. Only a copy that lost its time can
  // hide that.
  const std::int64_t ours = objects::monotonic_epoch();
  if (const auto [wall, own] = environment.clock_reference; wall != 0 && std::max(wall, own) <= kLatestTime) {
    least_offset_ = most_offset_ = static_cast<std::int64_t>(wall) - static_cast<std::int64_t>(own);
  } else if (environment.clock != Environment::Clock::other && !environment.kernel_release.empty() &&
             names_this_host(environment) && ours + last <= end_.value_or(objects::time_now()) + lag &&
             ours >= least_offset_.value_or(ours)) {
    least_offset_ = ours;
  }
  // The time of a copy says nothing, and a pipe has none. A stream's end is not yet known.
  if (least_offset_ && (end_ ? !is_original_ && !has_kept_time : environment.is_whole))
    end_ = std::min(end_.value_or(INT64_MAX), *least_offset_ + last);
}

std::optional<EpochTime> WallClock::shifted(std::uint64_t time, std::optional<std::int64_t> offset) {
  if (!offset || time > kLatestTime) return std::nullopt;
  return static_cast<std::int64_t>(time) + *offset;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
