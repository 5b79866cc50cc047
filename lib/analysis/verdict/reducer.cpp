#include "analysis/verdict/reducer.hpp"

#include "analysis/base/path_walker.hpp"
#include "perfhist/detail/base/path_tail.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// Once a side's paths take this much, its further runs add none.
constexpr std::size_t kRoomForPaths = 4'000'000;

/// `cpu_core/cycles/P` and `cpu_atom/cycles/P` are both `cycles:P`.
std::string name_for_all_cores(std::string_view name) {
  const std::size_t open = name.find('/'), close = name.rfind('/');
  const bool is_of_a_core =
      name.starts_with("cpu_") || name.starts_with("armv8_") || name.starts_with("armv9_");
  if (!is_of_a_core || open == close) return std::string(name);
  std::string_view modifiers = name.substr(close + 1);
  if (modifiers.starts_with(':')) modifiers.remove_prefix(1);
  return std::string(name.substr(open + 1, close - open - 1))
      .append(modifiers.empty() ? "" : ":")
      .append(modifiers);
}

/// The events to reduce, each with the name of the measure that it joins.
std::vector<std::pair<std::string, Event>> events_to_reduce(const ShownProfile& profile) {
  std::vector<std::pair<std::string, Event>> found;
  const std::optional<std::string>& chosen = profile.chosen_event;
  for (Evsel* event : profile.events) {
    const std::string name = name_for_all_cores(event->name());
    if (chosen == event->name()) return {{*chosen, event}};
    if (!chosen || (name != event->name() && (name == chosen || without_modifiers(name) == chosen)))
      found.emplace_back(name, event);
  }
  if (found.empty() && chosen)
    profile.event_named(chosen);  // It throws, and lists the events that there are.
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

Reducer::Run Reducer::reduce(const ShownProfile& profile, bool is_new, const ViewSettings& view,
                             bool keeps_chains) {
  Run run{profile.name, is_new ? kNew : kBase, profile.chosen_event.has_value(), profile.lost_samples()};
  for (const auto& [name, event] : events_to_reduce(profile)) {
    if (event.info.scale != 1)
      throw Failure(ErrorCode::invalid, "a verdict needs whole runs, not evlists that have decayed");
    auto measure = std::ranges::find(run.measures, name, &Measure::name);
    if (measure == run.measures.end() || name == event->name())
      measure = run.measures.insert(run.measures.end(), {name, event->unit(), {}});
    const bool wants_paths =
        keeps_chains && event->has_callchains() && path_bytes_[{run.side, name}] < kRoomForPaths;
    add_event(*measure, event, view.opts(FrameKey::function, event.info.flags), wants_paths);
  }
  return run;
}

void Reducer::add_event(Measure& measure, Evsel* event, const ViewOptions& view, bool wants_paths) {
  const Hists hists(
      event.evsel,
      {.sort = "dso,symbol", .view = &view, .flags = wants_paths ? std::uint32_t{PH_HISTS_CALLCHAINS} : 0});
  measure.members.emplace_back(event->name());
  measure.flags |= event.info.flags;
  measure.total += static_cast<double>(hists.totals().base);
  PathWalker walker(hists, ids_);
  for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
    const Namesake namesake{walker.function_of(entry), hists.key(entry, 1).path};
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
    });
  }
}

void Reducer::keep(Run run) {
  for (const Measure& measure : run.measures) {
    for (const RunTable::Path& path : measure.paths)
      path_bytes_[{run.side, measure.name}] += sizeof path + sizeof(std::uint32_t) * path.frames.size();
  }
  runs_.push_back(std::move(run));
}

std::vector<const Reducer::Measure*> Reducer::paired_measures(const std::vector<const Run*>& runs,
                                                              const Warn& warn) {
  std::vector<ShownProfile> outlines;  // Pairing looks only at names and flags.
  for (const Run* run : runs) {
    ShownProfile& outline = outlines.emplace_back(ShownProfile{Evlist(nullptr), run->name});
    for (const Measure& measure : run->measures) {
      outline.events.push_back({static_cast<std::uint32_t>(outline.events.size()),
                                nullptr,
                                {.name = measure.name.c_str(), .flags = measure.flags}});
    }
    if (run->has_chosen_event) outline.chosen_event = run->measures[0].name;
  }
  const EventSet events = pair_events(outlines, warn)[0];
  std::vector<const Measure*> measures;
  measures.reserve(runs.size());
  for (std::size_t run = 0; run < runs.size(); ++run)
    measures.push_back(&runs[run]->measures[events[run].index]);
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

RunTable Reducer::table(const Warn& warn) const {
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
  const std::vector<const Measure*> measures = paired_measures(runs, warn);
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
