#include "model/profile_file.hpp"

#include <fmt/core.h>

#include <sched.h>

#include <algorithm>
#include <map>
#include <perfhist/merge.hpp>
#include <perfhist/report_table.hpp>

#include "base/errors.hpp"

namespace cli {
namespace {

constexpr std::uint32_t kMaxWarnings = 10, kMostOfOneRemedy = 3;

std::shared_ptr<ObjectCache> new_object_cache(const InputSettings& input) {
  SymbolOptions options = input.symbols;
  if (input.debuginfod) options.fetch = std::bind_front(&Debuginfod::fetch, input.debuginfod);
  return take(create_object_cache(options));
}

}  // namespace

std::uint32_t usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? static_cast<std::uint32_t>(CPU_COUNT(&cpus)) : 1;
}

void InputSettings::check_read(const Status& status) const {
  const bool is_invalid = status.code() == ErrorCode::invalid;
  if ((is_invalid || status.code() == ErrorCode::io) && unknown_key)
    throw UsageError(*unknown_key + "; and as a field: " + message_of(status));
  if (is_invalid && reads_fields()) throw UsageError(message_of(status));
  check(status);
}

Evlist new_evlist(const InputSettings& input, ReportPlan plan, std::shared_ptr<ObjectCache> objects) {
  // The reader makes wall time of these, whatever is shown of it.
  if (input.reads_wall())
    plan.dimensions |= dimension::comm | dimension::thread | dimension::labels | dimension::callchain;
  if (!input.spans.empty()) plan.dimensions |= dimension::time_log | dimension::thread;
  EvlistOptions options = plan.evlist_options(input.time_quantum);
  options.max_threads = input.jobs;
  options.audience = Audience::command;
  return Evlist(options, create_cached_symbolizer(objects ? std::move(objects) : new_object_cache(input)));
}

ProfileFile::ProfileFile(const InputSettings& input, const ReportPlan& plan,
                         std::span<const std::string> paths, StartProgress start_progress,
                         std::shared_ptr<ObjectCache> objects)
    : Profile{.name = paths[0]},
      objects_(objects ? std::move(objects) : new_object_cache(input)),
      owned_(std::make_unique<Evlist>(new_evlist(input, plan, objects_))),
      debuginfod_(input.debuginfod),
      has_only_header_(input.read.header_only),
      quiet_(input.quiet) {
  evlist = owned_.get();
  if (!input.spans.empty() && (paths.size() > 1 || input.derived != Derived::none))
    throw UsageError("--spans takes one profile, and goes with neither --critical-path nor --latency");
  for (const std::string& path : paths) {
    input.derived == Derived::none || has_only_header_
        ? read(*evlist, input, path, plan.preload, start_progress())
        : read_derived(input, plan, path, start_progress());
  }
  for (const std::string& path : has_only_header_ ? std::vector<std::string>() : input.spans) {
    const Status status = read_spans(*evlist, path);
    status.code() == ErrorCode::truncated ? add_warning(message_of(status) + "; its whole spans are used")
                                          : check(status);
  }
  events_ = sampled_events(*evlist);
  is_truncated = truncation_.has_value();
  if (truncation_ && events_.empty() && !has_only_header_) throw std::runtime_error(*truncation_);
}

void ProfileFile::read_derived(InputSettings input, ReportPlan plan, const std::string& path,
                               const Progress& progress) {
  plan.dimensions |= dimension::time_log;
  Evlist recorded = new_evlist(input, plan, objects_);
  input.read.wall = Wall::if_recorded;  // If it is not, the next step says best what is missing.
  read(recorded, input, path, plan.preload, progress);
  if (recorded.nr_evsels() == 0) return;
  const bool is_path = input.derived == Derived::critical_path;
  const Evsel& first = recorded.evsel(0);
  const bool is_stored =
      recorded.nr_evsels() == 1 && first.name() == (is_path ? kCriticalPathEvent : kLatencyEvent);
  const Status status = is_stored ? merge(*evlist, recorded)
                        : is_path ? add_critical_path(*evlist, first, input.critical_path).status()
                                  : add_latency(*evlist, first).status();
  if (!status.ok()) throw std::runtime_error(path + ": " + message_of(status));
}

void ProfileFile::read(Evlist& into, const InputSettings& input, const std::string& path, bool preload,
                       const Progress& progress) {
  ReadOptions options = input.read;
  options.preload = preload;
  if (progress) {
    options.progress = [&](std::uint64_t done, std::uint64_t total) {
      progress(done, total);
      return true;
    };
  }
  if (input.keeps_facts) {
    options.describe = [this](const Fact& fact) {
      facts_.push_back(fact);
      return true;
    };
  }
  const Status status = read_profile(into, path, options);
  if (status.code() != ErrorCode::truncated) return input.check_read(status);
  truncation_ = (truncation_ ? *truncation_ + "; " : "") + message_of(status);
}

std::vector<std::string> ProfileFile::messages() const {
  std::vector<std::string> lines;
  if (quiet_) return lines;
  std::map<std::string_view, std::uint32_t> by_remedy;
  std::uint32_t nr_shown = 0, nr_left_out = 0;
  for (const std::string_view warning : evlist->warnings()) {
    if (++by_remedy[warning.substr(warning.rfind(';') + 1)] > kMostOfOneRemedy ||
        nr_shown++ >= kMaxWarnings) {
      ++nr_left_out;
    } else {
      lines.push_back(fmt::format("warning: {}", warning));
    }
  }
  if (nr_left_out > 0) lines.push_back(fmt::format("and {} more warnings", nr_left_out));
  for (const std::string& warning : own_warnings_) lines.push_back("warning: " + warning);
  if (debuginfod_ && !debuginfod_->failure().empty()) lines.push_back("warning: " + debuginfod_->failure());
  if (events_.empty() && !has_only_header_) lines.push_back(fmt::format("warning: {} has no samples", name));
  return lines;
}

std::vector<ProfileFile>& files_kept_until_exit() {
  static auto& files = *new std::vector<ProfileFile>;
  return files;
}

std::vector<Fact> record_counts(const ProfileFile& profile) {
  std::vector<Fact> counts = profile.facts();
  std::erase_if(counts, [](const Fact& fact) { return fact.kind != Fact::Kind::records; });
  if (!counts.empty()) return counts;
  for (const Evsel* event : profile.events())
    counts.push_back(
        {Fact::Kind::records, "SAMPLE", event->name(), static_cast<std::uint64_t>(event->total().count)});
  return counts;
}

}  // namespace cli
