// A profile and its events, as reports see them.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "report/base/handles.hpp"

namespace PERFHIST_NAMESPACE::report {

struct Event {
  std::uint32_t index;
  ph_evsel* evsel;
  ph_evsel_info info;
};

Event event_at(Evlist& evlist, std::uint32_t index);
/// The events that have samples: in their rows, or with `is_by_log` in the time log.
std::vector<Event> events_of(Evlist& evlist, bool is_by_log = false);
/// The union of the events' enum ph_evsel_flags.
std::uint32_t recorded_by(std::span<const Event> events);
/// Adjusts enum ph_evsel_flags for a report: as in perf, branches are ignored if the recording has unwound
/// user stacks.
inline std::uint32_t report_traits(std::uint32_t recorded) {
  return (recorded & PH_EVSEL_UNWOUND) != 0 ? recorded & ~std::uint32_t{PH_EVSEL_BRANCHES} : recorded;
}
/// The events that have the data for `table`, an enum ph_table. If none has, returns all, so that making the
/// table reports the error.
std::vector<Event> events_with(std::vector<Event> events, std::uint32_t table);

struct Profile {
  Evlist evlist;
  std::string name;
  std::vector<Event> events;                ///< Those that have samples.
  std::optional<std::string> chosen_event;  ///< The name of the only one to show.
  bool is_truncated = false;

  /// With no name, returns the default event, or else the first. Throws if there is no such event.
  const Event& event_named(const std::optional<std::string>& wanted) const;
  /// The chosen event, or else all.
  std::vector<Event> shown_events() const {
    return chosen_event ? std::vector{event_named(chosen_event)} : events;
  }
  std::string event_names() const;
  std::uint64_t lost_samples() const { return evlist.info().lost_samples; }
};

inline std::uint64_t lost_samples_of(std::span<const Profile> profiles) {
  std::uint64_t lost = 0;
  for (const Profile& profile : profiles) lost += profile.lost_samples();
  return lost;
}

/// The first name, and how many more there are.
inline std::string name_of_several(const std::string& first, std::size_t count) {
  return first + (count > 1 ? " and " + std::to_string(count - 1) + " more" : "");
}

}  // namespace PERFHIST_NAMESPACE::report
