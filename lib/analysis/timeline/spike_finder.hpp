// Makes one spike of the anomalies that happen together.
#pragma once
#include <span>
#include <vector>

#include "analysis/timeline/anomalies.hpp"

namespace PERFHIST_NAMESPACE::timeline {

struct FoundSpike : Anomaly {
  std::uint32_t thread = 0;  ///< `kNone` if all threads stalled.
  ThreadState state = ThreadState::running;
  bool is_at_edge = false;
  std::span<const LocationId> path = {};  ///< Leaf first. Empty for a stall.
  std::uint32_t cause = 0;                ///< Where `function` is in the path.
  double rank = 0;
};

/// Strongest first, and those at the edges last. They have no path yet.
std::vector<FoundSpike> select_spikes(const SeriesSet& set, std::uint32_t max_threads);

}  // namespace PERFHIST_NAMESPACE::timeline
