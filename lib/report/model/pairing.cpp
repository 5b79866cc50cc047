#include "report/model/pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "report/base/errors.hpp"

namespace PERFHIST_NAMESPACE::report {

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
bool have_one_default(std::span<const Profile> profiles) {
  std::set<std::string_view> meanings;
  for (const Profile& profile : profiles) {
    if (profile.events.empty()) return false;
    const std::string_view name = without_modifiers(profile.event_named({}).info.name);
    if (name != "samples") meanings.insert(name == "cpu-clock" || name == "task-clock" ? "cpu" : name);
  }
  return meanings.size() <= 1;
}

/// Whether the event's samples name their objects. Those of folded text do not.
bool has_objects(const Event& event) {
  const Hists objects(event.evsel, {.sz = sizeof(ph_hists_opts), .sort = "dso"});
  return objects.info().nr_entries != 1 || (objects.key(0, 0).flags & PH_HIST_KEY_UNKNOWN) == 0;
}

/// The events of one profile that are not yet paired, each list in the profile's order.
class Partners {
 public:
  explicit Partners(const Profile& profile) {
    for (const Event& event : profile.events) {
      by_name_[event.info.name].push_back(&event);
      by_plain_name_[without_modifiers(event.info.name)].push_back(&event);
    }
  }

  /// The first of the same name, or else of the same name but for modifiers. Null if there is none.
  const Event* find(std::string_view name, const std::set<const char*>& taken) {
    for (auto* events : {&by_name_[name], &by_plain_name_[without_modifiers(name)]}) {
      while (!events->empty() && taken.contains(events->front()->info.name)) events->pop_front();
      if (!events->empty()) return events->front();
    }
    return nullptr;
  }

 private:
  std::map<std::string_view, std::list<const Event*>> by_name_, by_plain_name_;
};

}  // namespace

std::vector<EventSet> pair_events(std::span<const Profile> profiles, const Warn& warn) {
  if (std::ranges::any_of(profiles,
                          [](const Profile& profile) { return profile.chosen_event.has_value(); })) {
    EventSet chosen;
    for (const Profile& profile : profiles) chosen.push_back(profile.event_named(profile.chosen_event));
    return {chosen};
  }

  std::vector<EventSet> sets;
  std::set<const char*> taken;  // By the address of its name, since an event may outlive its evsel.
  std::vector<Partners> others(profiles.begin() + 1, profiles.end());
  for (const Event& event : profiles[0].events) {
    EventSet set{event};
    for (Partners& partners : others) {
      if (const Event* partner = partners.find(event.info.name, taken)) set.push_back(*partner);
    }
    if (set.size() != profiles.size()) continue;
    for (const Event& member : set) taken.insert(member.info.name);
    // A profile's default event goes first.
    sets.insert((event.info.flags & PH_EVSEL_DEFAULT) != 0 ? sets.begin() : sets.end(), std::move(set));
  }
  if (sets.empty() && have_one_default(profiles)) {
    for (const Profile& profile : profiles)
      (sets.empty() ? sets.emplace_back() : sets[0]).push_back(profile.event_named({}));
    return sets;
  }

  std::string unpaired;
  for (const Profile& profile : profiles) {
    if (profile.events.empty()) throw Failure(PH_ERR_NOT_KEPT, profile.name + " has no samples");
    for (const Event& event : profile.events) {
      if (!taken.contains(event.info.name))
        unpaired += fmt::format("{}'{}' of {}", unpaired.empty() ? "" : ", ", event.info.name, profile.name);
    }
  }
  if (sets.empty())
    throw Failure(PH_ERR_NOT_KEPT,
                  "no event is in every file: " + unpaired + "; pair them with an --event for each file");
  if (!unpaired.empty()) warn("these events have no partner and are left out: " + unpaired);
  return sets;
}

void pair_frames(ViewSettings& view, const EventSet& events) {
  if (!std::ranges::all_of(events, has_objects))
    view.aliases.push_back({sizeof(ph_dso_alias), nullptr, "[unknown]"});
  view.by_name = view.waits_in_callers = true;
}

}  // namespace PERFHIST_NAMESPACE::report
