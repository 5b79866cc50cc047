// What a recording says about itself, in perf's words.
#pragma once
#include <map>

#include "read/base/destination.hpp"
#include "read/events/events.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Passes over a feature that has no fact in it.
void describe_feature(std::uint64_t feature, Cursor bytes, const Destination& destination);

/// The events must have their evsels.
void describe_events(Events& events, const Destination& destination);

/// `counts` is by record type.
void describe_records(const std::map<std::uint32_t, std::uint64_t>& counts, Events& events,
                      const Destination& destination);

}  // namespace PERFHIST_NAMESPACE::read::perf
