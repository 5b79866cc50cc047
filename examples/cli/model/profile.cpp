#include "model/profile.hpp"

#include <fmt/core.h>

#include <sched.h>

#include <algorithm>
#include <map>

#include "base/errors.hpp"

namespace cli {
namespace {

constexpr std::uint32_t kMaxWarnings = 10, kMostOfOneRemedy = 3;
constexpr std::uint32_t kDroppable = PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_CPU | PH_DIM_LABELS |
                                     PH_DIM_CALLCHAIN | PH_DIM_BRANCHES | PH_DIM_HISTORIES | PH_DIM_BLOCKS;

const char* or_null(const std::optional<std::string>& text) { return text ? text->c_str() : nullptr; }

}  // namespace

std::uint32_t usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? static_cast<std::uint32_t>(CPU_COUNT(&cpus)) : 1;
}

ph_evlist_opts Needs::evlist_opts() const {
  return {.sz = sizeof(ph_evlist_opts),
          .drop = kDroppable & ~dimensions,
          .flags = (dimensions & PH_DIM_DISTRIBUTIONS) != 0 ? std::uint32_t{PH_EVLIST_DISTRIBUTIONS} : 0,
          .time_quantum = (dimensions & PH_DIM_TIME) != 0 ? time_quantum : 0};
}

ph_evlist_opts evlist_opts(const InputSettings& input, const Needs& needs) {
  ph_evlist_opts opts = needs.evlist_opts();
  if (!input.demangle) opts.flags |= PH_EVLIST_NO_DEMANGLE;
  opts.max_threads = input.jobs;
  opts.symfs = or_null(input.symfs);
  opts.kallsyms = or_null(input.kallsyms);
  opts.vmlinux = or_null(input.vmlinux);
  return opts;
}

void reject_before_reading(const Needs& needs, const std::function<void(Evlist&)>& create_snapshot) {
  Evlist empty(needs.evlist_opts());
  try {
    create_snapshot(empty);
  } catch (const std::runtime_error& error) {
    throw UsageError(error.what());
  }
}

Event event_at(Evlist& evlist, std::uint32_t index) {
  ph_evsel* evsel = evlist.evsel(index);
  return {index, evsel, get<ph_evsel_info>(ph_evsel__info, evsel)};
}

std::vector<Event> events_of(Evlist& evlist) {
  std::vector<Event> events;
  for (std::uint32_t index = 0, end = evlist.info().nr_evsels; index < end; ++index) {
    if (const Event event = event_at(evlist, index); event.info.nr_rows != 0) events.push_back(event);
  }
  return events;
}

std::uint32_t recorded_by(std::span<const Event> events) {
  std::uint32_t flags = 0;
  for (const Event& event : events) flags |= event.info.flags;
  return flags;
}

Profile::Profile(const InputSettings& input, const Needs& needs, std::span<const std::string> paths,
                 StartProgress start_progress)
    : has_only_header_((input.read_flags & PH_READ_HEADER_ONLY) != 0),
      path_(paths[0]),
      quiet_(input.quiet),
      evlist_(evlist_opts(input, needs)) {
  ph_read_opts opts = input.read_opts();
  if (needs.all_symbols) opts.flags |= PH_READ_PRELOAD;
  for (const std::string& path : paths) read(path, opts, needs.facts, start_progress());
  events_ = events_of(evlist_);
  if (truncation_ && events_.empty() && !has_only_header_) throw std::runtime_error(*truncation_);
}

void Profile::read(const std::string& path, ph_read_opts opts, bool wants_facts, const Progress& progress) {
  struct Listener {
    const Progress& progress;
    std::vector<Fact>& facts;
  } listener{progress, facts_};
  opts.ctx = &listener;
  opts.progress = [](void* self, std::uint64_t done, std::uint64_t total) {
    static_cast<Listener*>(self)->progress(done, total);
    return 0;
  };
  if (wants_facts) {
    opts.describe = [](void* self, const ph_fact* fact) noexcept {
      static_cast<Listener*>(self)->facts.push_back({fact->kind, fact->name, fact->text, fact->count});
      return 0;
    };
  }
  const int code = ph_evlist__read(evlist_.handle(), path.c_str(), &opts);
  if (code != PH_ERR_TRUNCATED) return check(code);
  truncation_ = (truncation_ ? *truncation_ + "; " : "") + ph_last_error();
}

std::uint32_t Profile::recorded() const { return recorded_by(events_); }

std::vector<Event> events_with(std::vector<Event> events, std::uint32_t table) {
  const std::uint32_t flag = table == PH_TABLE_BLOCKS ? PH_EVSEL_CYCLES : PH_EVSEL_BRANCHES;
  if (table != PH_TABLE_SAMPLES && (recorded_by(events) & flag) != 0)
    std::erase_if(events, [&](const Event& event) { return (event.info.flags & flag) == 0; });
  return events;
}

const Event& Profile::event_named(const std::optional<std::string>& name) const {
  const auto found = std::ranges::find_if(events_, [&](const Event& event) {
    return name ? *name == event.info.name
                : (event.info.flags & PH_EVSEL_DEFAULT) == (recorded() & PH_EVSEL_DEFAULT);
  });
  if (found != events_.end()) return *found;
  throw std::runtime_error(fmt::format("{} has no samples{}{}", path_, name ? " of '" + *name + "'" : "",
                                       events_.empty() ? "" : "; it has " + event_names()));
}

std::string Profile::event_names() const {
  std::string names;
  for (const Event& event : events_) names.append(names.empty() ? "" : ", ").append(event.info.name);
  return names;
}

std::vector<std::string> Profile::messages() const {
  std::vector<std::string> lines;
  if (quiet_) return lines;
  std::map<std::string_view, std::uint32_t> by_remedy;
  std::uint32_t nr_shown = 0, nr_left_out = 0;
  for (std::uint32_t index = 0; index < evlist_.info().nr_warnings; ++index) {
    const std::string_view warning = evlist_.warning(index);
    if (++by_remedy[warning.substr(warning.rfind(';') + 1)] > kMostOfOneRemedy ||
        nr_shown++ >= kMaxWarnings) {
      ++nr_left_out;
    } else {
      lines.push_back(fmt::format("warning: {}", warning));
    }
  }
  if (nr_left_out > 0) lines.push_back(fmt::format("and {} more warnings", nr_left_out));
  for (const std::string& warning : own_warnings_) lines.push_back("warning: " + warning);
  if (events_.empty() && !has_only_header_) lines.push_back(fmt::format("warning: {} has no samples", path_));
  return lines;
}

std::vector<Fact> record_counts(const Profile& profile) {
  std::vector<Fact> counts = profile.facts();
  std::erase_if(counts, [](const Fact& fact) { return fact.kind != PH_FACT_RECORDS; });
  if (!counts.empty()) return counts;
  for (const Event& event : profile.events())
    counts.push_back(
        {PH_FACT_RECORDS, "SAMPLE", event.info.name, static_cast<std::uint64_t>(event.info.count)});
  return counts;
}

}  // namespace cli
