// Makes one spike of the anomalies that happen together.
#pragma once
#include <vector>

#include "analysis/timeline/found_spike.hpp"
#include "analysis/timeline/wake_chains.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// Strongest first, and those at the edges last. `chains` is null if there are no wake-ups.
std::vector<FoundSpike> select_spikes(const SeriesSet& set, WakeChains* chains, std::uint32_t max_threads);

}  // namespace PERFHIST_NAMESPACE::timeline
