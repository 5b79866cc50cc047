#pragma once
#include <cstdint>

#include "perfhist/warning.hpp"

namespace PERFHIST_NAMESPACE {

/// What an evlist keeps of each sample. A view that needs more fails with `ErrorCode::not_kept`.
struct EvlistOptions {
  std::uint32_t drop = 0;          ///< Bits of `dimension`.
  std::uint64_t time_quantum = 0;  ///< Keep time, in buckets of this many nanoseconds.
  /// A cap on `Evlist::bytes`, or 0. Tables grow by whole pages, so give at least 1 MiB. At the cap, a sample
  /// that needs a new row counts for `[overflow]`, until a decay or reset frees memory.
  std::uint64_t max_bytes = 0;
  /// How many threads each step of a call may use, its caller's included. Results are the same for any
  /// number.
  std::uint32_t max_threads = 1;
  /// Keep a `Distribution` of the periods on each row. A sample with a count of n is taken as n samples of
  /// equal period, and one with a count under 1 is left out.
  bool distributions = false;
  /// Log each sample's time, in about 12 bytes, for windows of time and timelines. The log does not decay. It
  /// has at least a quarter of `max_bytes`, and drops its oldest samples to stay within that cap. Near the
  /// cap, a decay drops them sooner, if their faded rows would crowd out new ones.
  bool time_log = false;
  std::uint64_t time_log_duration = 0;  ///< Keep only the last this many nanoseconds of the log; 0 for all.
  Audience audience = Audience::host;
  /// Keep so many of the slowest requests, with their samples, when the log drops their time; at most
  /// `kMaxSlowestRequests`. Only a reset ends them.
  std::uint32_t slowest_requests = 0;
};

}  // namespace PERFHIST_NAMESPACE
