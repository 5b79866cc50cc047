#pragma once
#include "analysis/timeline/found_spike.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// Gives a spike its hottest path, the frame of that which explains it, and the threads in which that
/// function is as unusual at the time.
void find_cause(const SeriesSet& set, FoundSpike& spike);

}  // namespace PERFHIST_NAMESPACE::timeline
