#include "report/model/profile.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace PERFHIST_NAMESPACE::report {

Event event_at(Evlist& evlist, std::uint32_t index) {
  ph_evsel* evsel = evlist.evsel(index);
  return {index, evsel, get<ph_evsel_info>(ph_evsel__info, evsel)};
}

std::vector<Event> events_of(Evlist& evlist, bool is_by_log) {
  std::vector<Event> events;
  for (std::uint32_t index = 0, end = evlist.info().nr_evsels; index < end; ++index) {
    const Event event = event_at(evlist, index);
    if (event.info.nr_rows != 0 || (is_by_log && (event.info.flags & PH_EVSEL_LOGGED) != 0))
      events.push_back(event);
  }
  return events;
}

std::uint32_t recorded_by(std::span<const Event> events) {
  std::uint32_t flags = 0;
  for (const Event& event : events) flags |= event.info.flags;
  return flags;
}

std::vector<Event> events_with(std::vector<Event> events, std::uint32_t table) {
  const std::uint32_t flag = table == PH_TABLE_BLOCKS ? PH_EVSEL_CYCLES : PH_EVSEL_BRANCHES;
  if (table != PH_TABLE_SAMPLES && (recorded_by(events) & flag) != 0)
    std::erase_if(events, [&](const Event& event) { return (event.info.flags & flag) == 0; });
  return events;
}

const Event& Profile::event_named(const std::optional<std::string>& wanted) const {
  const std::uint32_t default_flag = recorded_by(events) & PH_EVSEL_DEFAULT;
  const auto found = std::ranges::find_if(events, [&](const Event& event) {
    return wanted ? *wanted == event.info.name : (event.info.flags & PH_EVSEL_DEFAULT) == default_flag;
  });
  if (found != events.end()) return *found;
  throw Failure(PH_ERR_NOT_KEPT,
                fmt::format("{} has no samples{}{}", name, wanted ? " of '" + *wanted + "'" : "",
                            events.empty() ? "" : "; it has " + event_names()));
}

std::string Profile::event_names() const {
  std::string names;
  for (const Event& event : events) names.append(names.empty() ? "" : ", ").append(event.info.name);
  return names;
}

}  // namespace PERFHIST_NAMESPACE::report
