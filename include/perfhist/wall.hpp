// Events that are made of wall time. Part of perfhist::io, not of the header-only core.
#pragma once
#include <cstdint>
#include <string_view>

#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

inline constexpr std::string_view kCriticalPathEvent = "critical-path", kLatencyEvent = "latency";

struct CriticalPathOptions {
  /// 0 means the first thread of the recorded program, or else the thread that is seen first.
  std::int32_t tid = 0;
  /// Only this part of the thread's life, in nanoseconds. The end is exclusive.
  std::uint64_t start = 0;
  std::uint64_t end = UINT64_MAX;
};

// Each call adds to an event of `into`, and returns that. `wall` is an event of spans of another evlist,
// which keeps the time log, threads, labels and all that `into` keeps. As in a merge, `into` also gets that
// evlist's warnings and losses. After a failure, it may have a part of the samples.

/// The event "critical-path" gives each moment of a thread's life to the thread that it was in the end
/// waiting for, with that thread's context and stack. Where a chain ends in a wait, an innermost frame such
/// as `[timer]` says what ended that. It needs the label "waker", as `Waker` describes.
Result<Evsel*> add_critical_path(Evlist& into, const Evsel& wall, const CriticalPathOptions& options = {});

/// The event "latency" has the running time, each moment of it over the number of threads that ran then. So
/// it sums to the time in which any thread ran.
Result<Evsel*> add_latency(Evlist& into, const Evsel& wall);

}  // namespace PERFHIST_NAMESPACE
