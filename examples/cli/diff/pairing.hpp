// What makes profiles comparable: which events, and which objects, are the same.
#pragma once
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "profile.hpp"
#include "view_flags.hpp"

namespace cli {

/// An event of each profile.
using EventSet = std::vector<Event>;

class Pairing {
 public:
  Flags flags();

  /// A set for each event of the first profile that all others have too. It names those that it leaves out
  /// on standard error, and throws if that is all of them.
  std::vector<EventSet> pair_events(std::span<const Profile> profiles) const;

  /// Makes the view go by name, and leave objects out if one of the events has none. It then points into
  /// this.
  void apply(ViewFlags& view, const EventSet& events);

 private:
  std::vector<std::string> event_names_;
  std::deque<std::string> texts_;
  std::vector<ph_dso_alias> aliases_;
};

}  // namespace cli
