#include "analysis/verdict/reducer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/base/views.hpp"
#include "analysis/verdict/comparable.hpp"
#include "analysis/verdict/trimmed_runs.hpp"
#include "perfhist/detail/base/path_tail.hpp"
#include "perfhist/detail/base/units.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// Once a side's paths take this many bytes, its further runs add none, so memory hardly grows with the runs.
constexpr std::size_t kRoomForPaths = 4'000'000;
/// Of a side: the runs whose lines and inlined code are looked up.
constexpr std::size_t kDetailedRuns = 12;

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

/// Paths and inlined code are of the first runs only, and give the proportions.
void scale_to_means(RunTable& table) {
  const TrimmedRuns runs(table.totals, table.is_interleaved);
  for (const std::size_t side : {kBase, kNew}) {
    std::vector<double> sums(table.functions.size()), means;
    for (RunTable::Function& function : table.functions) {
      const double mean = means.emplace_back(runs.mean(function.periods, side));
      double sum = 0;
      for (const auto& [frame, period] : function.by_source[side]) sum += period;
      for (auto& [frame, period] : function.by_source[side]) period *= sum != 0 ? mean / sum : 0;
    }
    for (const RunTable::Path& path : table.paths[side]) sums[path.function] += path.period;
    for (RunTable::Path& path : table.paths[side]) {
      if (sums[path.function] != 0) path.period *= means[path.function] / sums[path.function];
    }
  }
}

}  // namespace

void Reducer::add(const ShownProfile& profile, std::size_t side, const RunCosts& costs,
                  const ViewOptions& view, const Visit& visit) {
  const std::map<std::string_view, std::size_t> path_bytes = path_bytes_of(side);
  const bool keeps_chains = (profile.evlist->kept() & dimension::callchain) != 0;
  Run run{profile.name, side, profile.event.has_value(), profile.lost_samples(), is_unsound(*profile.evlist),
          costs};
  for (const auto& [name, event] : events_to_reduce(profile)) {
    if (event->scale() != 1)
      throw Failure(ErrorCode::invalid, "a verdict needs whole runs, not evlists that have decayed");
    auto measure = std::ranges::find(run.measures, name, &Measure::name);
    if (measure == run.measures.end() || name == event->name())
      measure = run.measures.insert(run.measures.end(), {name, std::string(event->unit())});
    measure->members.emplace_back(event->name());
    measure->is_default |= event->is_default();
    measure->is_user_only |= samples_only_user_code(*event);
    const detail::EvselTraits& traits = detail::Access::rows(*event).traits;
    measure->is_of_binaries |= traits.is_from_perf || traits.has_moved_callers;
    const bool has_room = !path_bytes.contains(name) || path_bytes.at(name) < kRoomForPaths;
    const bool wants_paths = keeps_chains && event->has_callchains() && has_room;
    const Hists hists =
        must(create_hists(*event, {.sort = "dso,symbol",
                                   .view = view_by(view, FrameKey::function, event->is_unwound()),
                                   .callchains = wants_paths}));
    add_entries(*measure, hists, wants_paths);
    if (nr_runs(side) >= kDetailedRuns) continue;
    const detail::Tables& tables = detail::Access::data(hists).tables;
    for (const detail::DsoId id : tables.dsos.ids())
      measure->builds.emplace(tables.dsos[id].dso->name, tables.dsos[id].dso->build_id);
    add_sources(*measure, *event, view);
    visit(*event, hists);
  }
  runs_.push_back(std::move(run));
}

std::size_t Reducer::nr_runs(std::size_t side) const {
  return static_cast<std::size_t>(std::ranges::count(runs_, side, &Run::side));
}

std::map<std::string_view, std::size_t> Reducer::path_bytes_of(std::size_t side) const {
  std::map<std::string_view, std::size_t> bytes;
  for (const Run& run : runs_) {
    if (run.side != side) continue;
    for (const Measure& measure : run.measures) bytes[measure.name] += measure.path_bytes;
  }
  return bytes;
}

std::uint32_t Reducer::number_of(PathWalker& walker, const Hists& hists, std::uint32_t entry) {
  const Namesake namesake{walker.function_of(entry), std::string(hists.key(entry, 1).path)};
  if (!numbers_.contains(namesake)) {
    namesakes_.push_back(namesake);
    numbers_[namesake] = static_cast<std::uint32_t>(namesakes_.size() - 1);
  }
  return numbers_[namesake];
}

void Reducer::add_sources(Measure& measure, Evsel& event, const ViewOptions& view) {
  // Inlined frames that came with their names are in the paths. An object that has any has them all.
  std::set<std::string_view> objects;
  for (const RunTable::Path& path : measure.paths) {
    if (path.nr_after_self != 0 && !event.is_unwound()) objects.insert(ids_.dso(path.frames.back()));
  }
  for (const RunTable::Path& path : measure.paths) {
    if (objects.contains(ids_.dso(path.frames.back())))
      measure.sources.push_back({path.function, ids_.of(ids_.name(path.frames.back()), {}), path.period});
  }
  if (!objects.empty() || !measure.is_of_binaries) return;
  const Hists hists = must(create_hists(event, {.sort = "dso,symbol,srcfunc,srcfile", .view = view}));
  PathWalker walker(hists, ids_);
  for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
    if (hists.key(entry, 3).unknown || hists.key(entry, 1).inlined) continue;
    const std::string_view name = hists.key(entry, 2).text;
    measure.sources.push_back({number_of(walker, hists, entry), ids_.of(name, {}),
                               static_cast<double>(hists.entry(entry).self.period)});
  }
}

void Reducer::add_entries(Measure& measure, const Hists& hists, bool wants_paths) {
  measure.total += static_cast<double>(hists.totals().base);
  measure.count += static_cast<double>(hists.totals().all.count);
  PathWalker walker(hists, ids_);
  for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
    const std::uint32_t number = number_of(walker, hists, entry);
    measure.has_kernel |= hists.key(entry, 1).mode == Mode::kernel;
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
  table.is_of_binaries = has_objects && std::ranges::all_of(measures, &Measure::is_of_binaries);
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

void Reducer::find_unchanged_objects(std::span<const Measure* const> measures, RunTable& table) {
  std::map<std::string_view, std::set<std::string_view>> ids;
  std::map<std::string_view, std::array<bool, 2>> is_on;
  for (std::size_t run = 0; run < measures.size(); ++run) {
    for (const auto& [name, id] : measures[run]->builds) {
      if (id.empty()) continue;  // A recording lists only the ids of objects with samples.
      ids[name].insert(id);
      is_on[name][run < table.totals[kBase].size() ? kBase : kNew] = true;
    }
  }
  for (RunTable::Function& function : table.functions) {
    const std::string& dso = function.name.dso;
    const std::size_t nr_ids = ids[dso].size();
    function.is_rebuilt =
        nr_ids > 1 || (!dso.starts_with("[kernel") && (!is_on[dso][kBase] || !is_on[dso][kNew]));
  }
}

// The base's come first.
std::vector<const Reducer::Run*> Reducer::list_runs(RunTable& table) const {
  const bool has_costs = std::ranges::all_of(runs_, [](const Run& run) { return run.costs.elapsed != 0; });
  std::array<std::size_t, 2> nr_sound{};
  for (const Run& run : runs_) nr_sound[run.side] += run.is_unsound ? 0 : 1;
  table.nr_unsound_runs = runs_.size() - nr_sound[kBase] - nr_sound[kNew];
  table.has_unsound_runs = table.nr_unsound_runs != 0 && std::ranges::min(nr_sound) < kMinRuns;
  table.is_interleaved = table.nr_unsound_runs == 0;
  std::vector<const Run*> runs;
  for (const std::size_t side : {kBase, kNew}) {
    if (nr_runs(side) == 0) throw UsageError("a verdict needs runs of both builds");
    std::size_t number = 0;
    for (const Run& run : runs_) {
      if (run.side != side) continue;
      if (number++ == 0) table.side_names[side] = name_of_several(run.name, nr_runs(side));
      table.lost_samples += run.lost_samples;
      if (has_costs) {
        table.elapsed[side].push_back(static_cast<double>(run.costs.elapsed));
        table.cpu_times[side].push_back(static_cast<double>(run.costs.cpu_time));
        table.peak_bytes[side].push_back(static_cast<double>(run.costs.peak_bytes));
      }
      if (run.is_unsound && !table.has_unsound_runs) continue;
      runs.push_back(&run);
      table.run_numbers[side].push_back(number - 1);
    }
    table.totals[side].resize(table.run_numbers[side].size());
  }
  return runs;
}

RunTable Reducer::table() const {
  RunTable table;
  const std::vector<const Run*> runs = list_runs(table);
  const std::vector<const Measure*> measures =
      paired_measures(runs, [&](std::string_view text) { table.warnings.emplace_back(text); });
  table.event = measures[0]->members.size() == 1 ? measures[0]->members[0] : measures[0]->name;
  std::vector<Counted> counted;
  for (const Measure* measure : measures) {
    const Run& run = *runs[counted.size()];
    counted.push_back({run.name, measure->name, measure->unit, run.has_chosen_event, measure->is_user_only,
                       measure->has_kernel});
  }
  table.unit = common_unit_of(counted);
  table.is_user_only = std::ranges::any_of(measures, &Measure::is_user_only);
  table.samples_cpu = is_cpu_time(measures[0]->name);
  const auto [functions, frames] = list_functions(measures, table);

  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Measure& measure = *measures[index];
    const std::size_t side = runs[index]->side,
                      run = side == kBase ? index : index - table.totals[kBase].size();
    const auto factor = static_cast<double>(detail::unit_ratio(measure.unit, table.unit));
    if (side == kBase) table.mean_count += measure.count / static_cast<double>(table.totals[kBase].size());
    table.event_names[side].insert(measure.members.begin(), measure.members.end());
    table.totals[side][run] = factor * measure.total;
    for (const auto& [number, period] : measure.periods)
      table.functions[functions[number]].periods[side][run] += factor * period;
    for (const Source& source : measure.sources)
      table.functions[functions[source.number]].by_source[side][source.id] += factor * source.period;
    for (const RunTable::Path& path : measure.paths) {
      RunTable::Path& copy = table.paths[side].emplace_back(path);
      copy.function = functions[path.function];
      copy.period *= factor;
      for (std::uint32_t& frame : copy.frames) frame = frames[frame];
    }
  }
  find_unchanged_objects(measures, table);
  scale_to_means(table);
  return table;
}

}  // namespace PERFHIST_NAMESPACE::analysis
