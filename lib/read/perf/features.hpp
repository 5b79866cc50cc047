#pragma once
#include <cstdint>

#include "read/events/events.hpp"
#include "read/machine/environment.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

inline constexpr std::uint64_t kTracingDataFeature = 1;

/// Whether `apply_feature` has a use for a header feature.
bool is_wanted_feature(std::uint64_t feature);

/// Takes in one header feature, which may also name events.
void apply_feature(std::uint64_t feature, Cursor bytes, Environment& environment, Events& events);

/// Takes in an entry of the build id table, or the record that looks the same.
void apply_build_id(const Record& record, Environment& environment);

}  // namespace PERFHIST_NAMESPACE::read::perf
