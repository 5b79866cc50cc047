#pragma once
#include "analysis/timeline/spike_finder.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// Gives a spike that is no stall the hottest path through its function, and on that path the function to
/// name. Its amount and usual rate are then that function's, and the rate leaves the spike out.
void find_cause(const SeriesSet& set, FoundSpike& spike);

}  // namespace PERFHIST_NAMESPACE::timeline
