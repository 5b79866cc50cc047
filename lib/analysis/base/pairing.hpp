// What makes profiles comparable: which events, and which objects, are the same.
#pragma once
#include <functional>
#include <span>
#include <string_view>
#include <vector>

#include "analysis/base/profile.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// The events to compare with each other, one from each profile.
using EventSet = Events;

/// If a profile has a chosen event, returns one set, of the chosen or default events. Otherwise returns a set
/// for each event of the first profile that all others have too, and warns of the rest. Throws if there is no
/// set.
std::vector<EventSet> pair_events(std::span<const ShownProfile> profiles, const Warn& warn);

/// The finest of some events' units, and what turns each one's periods into that.
struct CommonUnit {
  /// If their units are not of one kind, `unit` is the first's, and no period is converted.
  explicit CommonUnit(const EventSet& events);

  std::string unit;
  std::vector<std::int64_t> factors;
  bool exists = true;
};

/// `cycles:uP` and `cpu/cycles/` are both `cycles`.
std::string_view without_modifiers(std::string_view name);

/// Makes `view` match frames by name, and ignore objects if one of the events has none.
void pair_frames(ViewOptions& view, const EventSet& events);

}  // namespace PERFHIST_NAMESPACE::analysis
