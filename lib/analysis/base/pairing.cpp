#include "analysis/base/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "analysis/base/errors.hpp"
#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/store/row_table.hpp"
#include "perfhist/hists.hpp"

namespace PERFHIST_NAMESPACE::analysis {

std::string_view without_modifiers(std::string_view name) {
  const std::size_t colon = name.rfind(':');
  if (colon != name.npos && name.find_first_not_of("ukhGHpPISDWeb", colon + 1) == name.npos)
    name = name.substr(0, colon);
  if (name.starts_with("cpu/")) name = name.substr(4, name.find_first_of("/,:", 4) - 4);
  return name;
}

namespace {

/// Whether the profiles' default events measure the same thing. Formats differ: CPU time is `cpu-clock` or
/// `cpu`, and folded text has only `samples`.
bool have_one_default(std::span<const ShownProfile> profiles) {
  std::set<std::string_view> meanings;
  for (const ShownProfile& profile : profiles) {
    if (profile.events.empty()) return false;
    const std::string_view name = without_modifiers(profile.event_named({})->name());
    if (name != "samples") meanings.insert(name == "cpu-clock" || name == "task-clock" ? "cpu" : name);
  }
  return meanings.size() <= 1;
}

/// Whether the event's samples name their objects. Those of folded text do not.
bool has_objects(Evsel* event) {
  const Hists objects = must(create_hists(*event, {.sort = "dso"}));
  return objects.size() != 1 || !objects.key(0, 0).unknown;
}

/// The events of one profile that are not yet paired, each list in the profile's order.
class Partners {
 public:
  explicit Partners(const ShownProfile& profile) {
    for (Evsel* event : profile.events) {
      by_name_[event->name()].push_back(event);
      by_plain_name_[without_modifiers(event->name())].push_back(event);
    }
  }

  /// The first of the same name, or else of the same name but for modifiers. Null if there is none.
  Evsel* find(std::string_view name, const std::set<const Evsel*>& taken) {
    for (auto* events : {&by_name_[name], &by_plain_name_[without_modifiers(name)]}) {
      while (!events->empty() && taken.contains(events->front())) events->pop_front();
      if (!events->empty()) return events->front();
    }
    return nullptr;
  }

 private:
  std::map<std::string_view, std::list<Evsel*>> by_name_, by_plain_name_;
};

}  // namespace

std::vector<EventSet> pair_events(std::span<const ShownProfile> profiles, const Warn& warn) {
  if (std::ranges::any_of(profiles, [](const ShownProfile& profile) { return profile.event.has_value(); })) {
    EventSet chosen;
    for (const ShownProfile& profile : profiles) chosen.push_back(profile.event_named(profile.event));
    return {chosen};
  }
  const auto is_idle = [](const ShownProfile& profile) {
    return profile.events.empty() && profile.evlist->nr_evsels() != 0;
  };
  if (std::ranges::any_of(profiles, is_idle)) {  // Its empty events are a side like any other.
    std::vector<ShownProfile> whole(profiles.begin(), profiles.end());
    for (ShownProfile& profile : whole) {
      if (is_idle(profile)) profile.events = detail::evsels_of(*profile.evlist);
    }
    return pair_events(whole, warn);
  }

  std::vector<EventSet> sets;
  std::set<const Evsel*> taken;
  std::vector<Partners> others(profiles.begin() + 1, profiles.end());
  for (Evsel* event : profiles[0].events) {
    EventSet set{event};
    for (Partners& partners : others) {
      if (Evsel* partner = partners.find(event->name(), taken)) set.push_back(partner);
    }
    if (set.size() != profiles.size()) continue;
    for (Evsel* member : set) taken.insert(member);
    // A profile's default event goes first.
    sets.insert(event->is_default() ? sets.begin() : sets.end(), std::move(set));
  }
  if (sets.empty() && have_one_default(profiles)) {
    for (const ShownProfile& profile : profiles)
      (sets.empty() ? sets.emplace_back() : sets[0]).push_back(profile.event_named({}));
    return sets;
  }

  std::vector<std::string> alone;
  for (const ShownProfile& profile : profiles) {
    if (profile.events.empty()) throw Failure(ErrorCode::not_kept, profile.name + " has no samples");
    for (Evsel* event : profile.events) {
      if (!taken.contains(event)) alone.push_back(fmt::format("'{}' of {}", event->name(), profile.name));
    }
  }
  const std::string unpaired = fmt::format("{}", fmt::join(alone, ", "));
  if (sets.empty())
    throw Failure(ErrorCode::not_kept,
                  "no event is in every file: " + unpaired + "; pair them with an --event for each file");
  if (!unpaired.empty()) warn("these events have no partner and are left out: " + unpaired);
  return sets;
}

CommonUnit::CommonUnit(const EventSet& events) : unit(events[0]->unit()), factors(events.size(), 1) {
  std::optional<std::string_view> finest = events[0]->unit();
  for (const Evsel* event : events) finest = finest ? detail::finer_unit(*finest, event->unit()) : finest;
  exists = finest.has_value();
  if (!finest) return;
  unit = *finest;
  for (std::size_t side = 0; side < events.size(); ++side) {
    factors[side] = detail::unit_ratio(events[side]->unit(), unit);
    if (detail::Access::rows(*events[side])[Table::samples].magnitudes().period > INT64_MAX / factors[side])
      must(detail::total_overflows());
  }
}

void pair_frames(ViewOptions& view, const EventSet& events) {
  if (!std::ranges::all_of(events, has_objects)) view.aliases.push_back({.to = "[unknown]"});
  view.by_name = view.waits_in_callers = true;
}

}  // namespace PERFHIST_NAMESPACE::analysis
