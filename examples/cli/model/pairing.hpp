// What makes profiles comparable: which events, and which objects, are the same.
#pragma once
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/profile.hpp"
#include "model/view_settings.hpp"

namespace cli {

/// The events to compare with each other, one from each profile.
using EventSet = std::vector<Event>;

class Pairing {
 public:
  /// Compares only the named event. Call it once, or once for each profile.
  void choose_event(const std::string& name) { event_names_.push_back(name); }
  /// Treats two binaries as the same one. Only the last part of each path counts.
  void rename(const std::string& old_path, const std::string& new_path);

  /// Returns a set for each event of the first profile that all other profiles have too. Calls `warn` with
  /// the events that are left out, and throws if no set is found.
  std::vector<EventSet> pair_events(std::span<const Profile> profiles,
                                    const std::function<void(std::string_view)>& warn) const;

  /// Makes `view` match frames by name, and ignore objects if one of the events has none. `view` then points
  /// into this object.
  void apply(ViewSettings& view, const EventSet& events);

 private:
  std::vector<std::string> event_names_;
  std::deque<std::string> texts_;
  std::vector<ph_dso_alias> aliases_;
};

}  // namespace cli
