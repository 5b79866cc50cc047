#pragma once
#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "analysis/timeline/anomalies.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// As `ThreadPart`.
struct FoundThread {
  Activity::Thread thread;
  ThreadState state = ThreadState::running;
  double amount = 0;
  std::span<const LocationId> path = {};
  std::uint32_t frame = kNone;
  bool is_guess = false;
};

/// The anomaly is what the scan found. Its function may be any caller or callee of the cause.
struct FoundSpike : Anomaly {
  struct Cause {
    std::span<const LocationId> path = {};  ///< Leaf first. Empty for a stall.
    std::uint32_t frame = kNone;
    std::array<double, kStateNames.size()> amounts = {};  ///< By state.
    double usual_amount = 0;                              ///< In the spike's state.
  };

  bool has_thread(std::int32_t tid) const {
    return std::ranges::any_of(threads, [&](const FoundThread& each) { return each.thread.tid == tid; });
  }

  std::uint32_t thread = 0;  ///< `kNone` if all threads stalled.
  ThreadState state = ThreadState::running;
  bool is_at_edge = false;
  double rank = 0;
  Cause cause = {};
  std::vector<FoundThread> threads = {}, wakers = {};  ///< These three are as in `Spike`.
  std::optional<Waker> ending = {};
};

}  // namespace PERFHIST_NAMESPACE::timeline
