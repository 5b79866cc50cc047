#include "analysis/verdict/reducer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/base/path_walker.hpp"
#include "analysis/base/views.hpp"
#include "perfhist/detail/base/path_tail.hpp"
#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// Once a side's paths take this many bytes, its further runs add none, so memory hardly grows with the runs.
constexpr std::size_t kRoomForPaths = 4'000'000;

/// `cpu_core/cycles/P` and `cpu_atom/cycles/P` are both `cycles:P`.
std::string name_for_all_cores(std::string_view name) {
  const std::size_t open = name.find('/'), close = name.rfind('/');
  const bool is_of_a_core =
      name.starts_with("cpu_") || name.starts_with("armv8_") || name.starts_with("armv9_");
  if (!is_of_a_core || open == close) return std::string(name);
  std::string_view modifiers = name.substr(close + 1);
  if (modifiers.starts_with(':')) modifiers.remove_prefix(1);
  return fmt::format("{}{}{}", name.substr(open + 1, close - open - 1), modifiers.empty() ? "" : ":",
                     modifiers);
}

/// The events to reduce, each with the name of the measure that it joins.
std::vector<std::pair<std::string, Evsel*>> events_to_reduce(const ShownProfile& profile) {
  std::vector<std::pair<std::string, Evsel*>> found;
  const std::optional<std::string>& chosen = profile.event;
  for (Evsel* event : profile.events) {
    const std::string name = name_for_all_cores(event->name());
    if (chosen == event->name()) return {{*chosen, event}};
    if (!chosen || (name != event->name() && (name == chosen || without_modifiers(name) == chosen)))
      found.emplace_back(name, event);
  }
  if (found.empty() && chosen)
    profile.sampled_event_named(chosen);  // It throws, and lists the events that there are.
  return found;
}

void scale_paths_to_means(RunTable& table) {
  for (const std::size_t side : {kBase, kNew}) {
    std::vector<double> sums(table.functions.size());
    for (const RunTable::Path& path : table.paths[side]) sums[path.function] += path.period;
    for (RunTable::Path& path : table.paths[side]) {
      if (sums[path.function] != 0)
        path.period *= mean_of(table.functions[path.function].periods[side]) / sums[path.function];
    }
  }
}

}  // namespace

void Reducer::add(const ShownProfile& profile, std::size_t side, const ViewOptions& view,
                  const Visit& visit) {
  const std::map<std::string_view, std::size_t> path_bytes = path_bytes_of(side);
  const bool keeps_chains = (profile.evlist->kept() & dimension::callchain) != 0;
  Run run{profile.name, side, profile.event.has_value(), profile.lost_samples()};
  for (const auto& [name, event] : events_to_reduce(profile)) {
    if (event->scale() != 1)
      throw Failure(ErrorCode::invalid, "a verdict needs whole runs, not evlists that have decayed");
    auto measure = std::ranges::find(run.measures, name, &Measure::name);
    if (measure == run.measures.end() || name == event->name())
      measure = run.measures.insert(run.measures.end(), {name, std::string(event->unit())});
    measure->members.emplace_back(event->name());
    measure->is_default |= event->is_default();
    const bool has_room = !path_bytes.contains(name) || path_bytes.at(name) < kRoomForPaths;
    const bool wants_paths = keeps_chains && event->has_callchains() && has_room;
    const Hists hists =
        must(create_hists(*event, {.sort = "dso,symbol",
                                   .view = view_by(view, FrameKey::function, event->is_unwound()),
                                   .callchains = wants_paths}));
    add_entries(*measure, hists, wants_paths);
    visit(*event, hists);
  }
  runs_.push_back(std::move(run));
}

std::map<std::string_view, std::size_t> Reducer::path_bytes_of(std::size_t side) const {
  std::map<std::string_view, std::size_t> bytes;
  for (const Run& run : runs_) {
    if (run.side != side) continue;
    for (const Measure& measure : run.measures) bytes[measure.name] += measure.path_bytes;
  }
  return bytes;
}

void Reducer::add_entries(Measure& measure, const Hists& hists, bool wants_paths) {
  measure.total += static_cast<double>(hists.totals().base);
  PathWalker walker(hists, ids_);
  for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
    const Namesake namesake{walker.function_of(entry), std::string(hists.key(entry, 1).path)};
    if (!numbers_.contains(namesake)) {
      namesakes_.push_back(namesake);
      numbers_[namesake] = static_cast<std::uint32_t>(namesakes_.size() - 1);
    }
    const std::uint32_t number = numbers_[namesake];
    measure.periods.emplace_back(number, static_cast<double>(hists.entry(entry).self.period));
    if (!wants_paths) continue;
    walker.walk(entry, true, [&](const PathWalker::Path& path) {
      measure.paths.push_back({{path.frames.begin(), path.frames.end()},
                               number,
                               path.nr_after_self,
                               static_cast<double>(path.period)});
      measure.path_bytes += sizeof(RunTable::Path) + path.frames.size_bytes();
    });
  }
}

void Reducer::roll_back(const Checkpoint& checkpoint) noexcept {
  while (runs_.size() > checkpoint.nr_runs) runs_.pop_back();
  for (; namesakes_.size() > checkpoint.nr_namesakes; namesakes_.pop_back())
    numbers_.erase(namesakes_.back());
  ids_.truncate(checkpoint.nr_ids);
}

// Pairing looks only at events' names and at which is the default, so an empty event stands for each measure.
std::vector<const Reducer::Measure*> Reducer::paired_measures(const std::vector<const Run*>& runs,
                                                              const Warn& warn) {
  Evlist stand_ins;
  std::vector<ShownProfile> profiles;
  profiles.reserve(runs.size());
  for (const Run* run : runs) profiles.emplace_back(Profile{&stand_ins, run->name});
  std::vector<const Measure*> by_evsel;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    if (runs[run]->has_chosen_event) profiles[run].event = runs[run]->measures[0].name;
    for (const Measure& measure : runs[run]->measures) {
      Evsel& event = stand_ins.add_evsel(measure.name);
      detail::Access::rows(event).traits.is_default = measure.is_default;
      profiles[run].events.push_back(&event);
      by_evsel.push_back(&measure);
    }
  }
  const EventSet events = pair_events(profiles, warn)[0];
  std::vector<const Measure*> measures;
  measures.reserve(runs.size());
  for (const Evsel* event : events) measures.push_back(by_evsel[event->index()]);
  return measures;
}

// As in a diff: objects count only if every run has them, and files only if a run has two functions of one
// name.
std::pair<std::vector<std::uint32_t>, std::vector<std::uint32_t>> Reducer::list_functions(
    std::span<const Measure* const> measures, RunTable& table) const {
  const bool has_objects = std::ranges::all_of(measures, [&](const Measure* measure) {
    return measure->periods.empty() || std::ranges::any_of(measure->periods, [&](const auto& own) {
             return ids_.dso(namesakes_[own.first].first) != "[unknown]";
           });
  });
  FunctionIds merged;
  std::vector<std::uint32_t> frames;
  frames.reserve(ids_.size());
  for (std::uint32_t id = 0; id < ids_.size(); ++id)
    frames.push_back(merged.of(ids_.name(id), has_objects ? ids_.dso(id) : ""));
  for (std::uint32_t frame = 0; frame < merged.size(); ++frame)
    table.frames.push_back({merged.name(frame), merged.dso(frame)});

  std::vector<std::size_t> nr_parts(merged.size());
  for (const Measure* measure : measures) {
    std::map<std::uint32_t, std::set<std::string>> paths;
    for (const auto& [number, period] : measure->periods)
      paths[frames[namesakes_[number].first]].insert(namesakes_[number].second);
    for (const auto& [frame, alike] : paths)
      nr_parts[frame] = std::max(nr_parts[frame], detail::nr_telling_parts(alike));
  }
  std::map<std::pair<std::uint32_t, std::string_view>, std::uint32_t> known;
  std::vector<std::uint32_t> functions(namesakes_.size());
  for (const Measure* measure : measures) {
    for (const auto& [number, period] : measure->periods) {
      const std::uint32_t frame = frames[namesakes_[number].first];
      const std::string_view file = detail::path_tail(namesakes_[number].second, nr_parts[frame]);
      const auto [found, is_first] =
          known.try_emplace({frame, file}, static_cast<std::uint32_t>(known.size()));
      if (is_first)
        table.functions.push_back(
            {{merged.name(frame), merged.dso(frame), std::string(file)}, frame, table.zeros()});
      functions[number] = found->second;
    }
  }
  return {functions, frames};
}

RunTable Reducer::table() const {
  RunTable table;
  std::vector<const Run*> runs;
  for (const std::size_t side : {kBase, kNew}) {
    const std::size_t first = runs.size();
    for (const Run& run : runs_) {
      if (run.side == side) runs.push_back(&run);
    }
    if (runs.size() == first) throw UsageError("a verdict needs runs of both builds");
    table.side_names[side] = name_of_several(runs[first]->name, runs.size() - first);
    table.totals[side].resize(runs.size() - first);
  }
  const std::vector<const Measure*> measures =
      paired_measures(runs, [&](std::string_view text) { table.pairing_warnings.emplace_back(text); });
  table.event = measures[0]->members.size() == 1 ? measures[0]->members[0] : measures[0]->name;
  table.unit = measures[0]->unit;
  const auto [functions, frames] = list_functions(measures, table);

  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Measure& measure = *measures[index];
    const std::size_t side = runs[index]->side,
                      run = side == kBase ? index : index - table.totals[kBase].size();
    table.lost_samples += runs[index]->lost_samples;
    table.event_names[side].insert(measure.members.begin(), measure.members.end());
    table.totals[side][run] = measure.total;
    for (const auto& [number, period] : measure.periods)
      table.functions[functions[number]].periods[side][run] += period;
    for (const RunTable::Path& path : measure.paths) {
      RunTable::Path& copy = table.paths[side].emplace_back(path);
      copy.function = functions[path.function];
      for (std::uint32_t& frame : copy.frames) frame = frames[frame];
    }
  }
  scale_paths_to_means(table);
  return table;
}

}  // namespace PERFHIST_NAMESPACE::analysis
