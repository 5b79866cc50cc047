// A profile and its events, as reports and verdicts see them.
#pragma once
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/base/errors.hpp"
#include "perfhist/write.hpp"

namespace PERFHIST_NAMESPACE::analysis {

using Events = std::vector<Evsel*>;

/// The events that have samples: in their rows, or with `is_by_log` in the time log.
Events events_of(Evlist& evlist, bool is_by_log = false);

/// What any of some events has.
struct Recorded {
  bool has_callchains = false;
  bool has_branches = false;
  bool is_unwound = false;

  /// As in perf, a table ignores branches if the recording has unwound user stacks.
  Recorded for_table() const { return {has_callchains, has_branches && !is_unwound, is_unwound}; }
};
Recorded recorded_by(std::span<Evsel* const> events);

/// Whether the event has the data for `table`.
bool has_table(const Evsel& event, Table table);

/// The events that have the data for `table`. If none has, returns all, so that making the table reports the
/// error.
Events events_with(Events events, Table table);

struct ShownProfile : Profile {
  /// `default_event` is for a profile that chooses none. `is_by_log` is as for `events_of`.
  explicit ShownProfile(const Profile& profile, const std::optional<std::string>& default_event = {},
                        bool is_by_log = false);

  /// With no name, returns the default event, or else the first. Throws if there is no such event.
  /// One with no samples is taken only if none with samples will do, and gives an empty report.
  Evsel* event_named(const std::optional<std::string>& wanted) const;
  /// The same, but one with no samples throws too.
  Evsel* sampled_event_named(const std::optional<std::string>& wanted) const;
  /// The chosen event, or else all.
  Events shown_events() const { return event ? Events{event_named(event)} : events; }
  std::uint64_t lost_samples() const { return evlist->lost_samples(); }

  Events events;  ///< Those that have samples.
};

/// The other arguments are those of each `ShownProfile`.
inline std::vector<ShownProfile> shown_profiles(std::span<const Profile> profiles,
                                                const std::optional<std::string>& default_event,
                                                bool is_by_log) {
  std::vector<ShownProfile> shown;
  for (const Profile& profile : profiles) shown.emplace_back(profile, default_event, is_by_log);
  return shown;
}

/// The bits of `dimension` that every profile keeps.
std::uint32_t kept_by(std::span<const ShownProfile> profiles);

inline std::uint64_t lost_samples_of(std::span<const ShownProfile> profiles) {
  std::uint64_t lost = 0;
  for (const ShownProfile& profile : profiles) lost += profile.lost_samples();
  return lost;
}

/// The first name, and how many more there are.
inline std::string name_of_several(const std::string& first, std::size_t count) {
  return first + (count > 1 ? " and " + std::to_string(count - 1) + " more" : "");
}

}  // namespace PERFHIST_NAMESPACE::analysis
