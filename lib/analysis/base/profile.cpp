#include "analysis/base/profile.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// Null if there is none.
Evsel* find_event(const Events& events, const std::optional<std::string>& wanted) {
  const auto found = wanted ? std::ranges::find(events, *wanted, &Evsel::name)
                            : std::ranges::find_if(events, &Evsel::is_default);
  if (found != events.end()) return *found;
  return !wanted && !events.empty() ? events[0] : nullptr;
}

}  // namespace

Events events_of(Evlist& evlist, bool is_by_log) {
  Events events;
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) {
    Evsel& event = evlist.evsel(index);
    if (event.nr_rows() != 0 || (is_by_log && event.is_logged())) events.push_back(&event);
  }
  return events;
}

Recorded recorded_by(std::span<Evsel* const> events) {
  return {std::ranges::any_of(events, &Evsel::has_callchains),
          std::ranges::any_of(events, &Evsel::has_branches), std::ranges::any_of(events, &Evsel::is_unwound)};
}

bool has_table(const Evsel& event, Table table) {
  return table == Table::samples || (table == Table::blocks ? event.has_cycles() : event.has_branches());
}

Events events_with(Events events, Table table) {
  const auto lacks = [&](const Evsel* event) { return !has_table(*event, table); };
  if (!std::ranges::all_of(events, lacks)) std::erase_if(events, lacks);
  return events;
}

ShownProfile::ShownProfile(const Profile& profile, const std::optional<std::string>& default_event,
                           bool is_by_log)
    : Profile(profile) {
  if (evlist == nullptr) throw UsageError(name + " has no evlist");
  if (!event) event = default_event;
  is_truncated |= detail::Access::state(*evlist).gaps.is_truncated;
  events = events_of(*evlist, is_by_log);
}

Evsel* ShownProfile::event_named(const std::optional<std::string>& wanted) const {
  Evsel* found = find_event(events, wanted);
  if (found == nullptr) found = find_event(detail::evsels_of(*evlist), wanted);
  return found != nullptr ? found : sampled_event_named(wanted);
}

Evsel* ShownProfile::sampled_event_named(const std::optional<std::string>& wanted) const {
  if (Evsel* found = find_event(events, wanted)) return found;
  std::vector<std::string_view> names;
  for (const Evsel* each : events) names.push_back(each->name());
  throw Failure(ErrorCode::not_kept,
                fmt::format("{} has no samples{}{}{}", name, wanted ? " of '" + *wanted + "'" : "",
                            events.empty() ? "" : "; it has ", fmt::join(names, ", ")));
}

std::uint32_t kept_by(std::span<const ShownProfile> profiles) {
  std::uint32_t kept = UINT32_MAX;
  for (const ShownProfile& profile : profiles) kept &= profile.evlist->kept();
  return kept;
}

}  // namespace PERFHIST_NAMESPACE::analysis
