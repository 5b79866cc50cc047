#include "model/profile_file.hpp"

#include <fmt/core.h>

#include <sched.h>

#include <algorithm>
#include <map>

#include "base/errors.hpp"

namespace cli {
namespace {

constexpr std::uint32_t kMaxWarnings = 10, kMostOfOneRemedy = 3;

const char* or_null(const std::optional<std::string>& text) { return text ? text->c_str() : nullptr; }

}  // namespace

std::uint32_t usable_cpus() {
  cpu_set_t cpus;
  return sched_getaffinity(0, sizeof cpus, &cpus) == 0 ? static_cast<std::uint32_t>(CPU_COUNT(&cpus)) : 1;
}

ReadOpts::ReadOpts(const InputSettings& input)
    : input_(input), events_(null_terminated(input.events)), fields_(null_terminated(input.fields)) {
  opts = {.sz = sizeof opts,
          .times = input.times.data(),
          .nr_times = input.times.size(),
          .flags = input.read_flags,
          .events = events_.data(),
          .fields = fields_.data(),
          .weight = or_null(input.weight)};
}

void ReadOpts::check_read(int code) const {
  if ((code == PH_ERR_INVALID || code == PH_ERR_IO) && input_.unknown_key)
    throw UsageError(*input_.unknown_key + "; and as a field: " + ph_last_error());
  if (code == PH_ERR_INVALID && (!input_.fields.empty() || input_.weight)) throw UsageError(ph_last_error());
  check(code);
}

Evlist new_evlist(const InputSettings& input, const Needs& needs) {
  ph_object_cache_opts objects{.sz = sizeof objects,
                               .symfs = or_null(input.symfs),
                               .kallsyms = or_null(input.kallsyms),
                               .vmlinux = or_null(input.vmlinux),
                               .max_descriptors = input.max_descriptors,
                               .buildid_dir = or_null(input.buildid_dir),
                               .ctx = input.debuginfod.get(),
                               .fetch = input.debuginfod ? Debuginfod::fetch : nullptr};
  if (!input.demangle) objects.flags |= PH_OBJECT_CACHE_NO_DEMANGLE;
  if (input.guess_functions) objects.flags |= PH_OBJECT_CACHE_GUESS_FUNCTIONS;
  const std::unique_ptr<ph_object_cache, Deleter<ph_object_cache__delete>> cache(
      receive<ph_object_cache>(ph_object_cache__new, &objects));
  ph_evlist_opts opts = needs.evlist_opts();
  opts.drop &= ~input.needs();
  opts.max_threads = input.jobs;
  opts.cache = cache.get();
  return Evlist(opts);
}

ProfileFile::ProfileFile(const InputSettings& input, const Needs& needs, std::span<const std::string> paths,
                         StartProgress start_progress)
    : Profile{new_evlist(input, needs), paths[0]},
      debuginfod_(input.debuginfod),
      has_only_header_((input.read_flags & PH_READ_HEADER_ONLY) != 0),
      quiet_(input.quiet) {
  ReadOpts how(input);
  if (needs.all_symbols) how.opts.flags |= PH_READ_PRELOAD;
  for (const std::string& path : paths) read(path, how, needs.facts, start_progress());
  events = events_of(evlist);
  is_truncated = truncation_.has_value();
  if (truncation_ && events.empty() && !has_only_header_) throw std::runtime_error(*truncation_);
}

void ProfileFile::read(const std::string& path, const ReadOpts& how, bool wants_facts,
                       const Progress& progress) {
  struct Listener {
    const Progress& progress;
    std::vector<Fact>& facts;
  } listener{progress, facts_};
  ph_read_opts opts = how.opts;
  opts.ctx = &listener;
  if (progress) {
    opts.progress = [](void* self, std::uint64_t done, std::uint64_t total) {
      static_cast<Listener*>(self)->progress(done, total);
      return 0;
    };
  }
  if (wants_facts) {
    opts.describe = [](void* self, const ph_fact* fact) noexcept {
      static_cast<Listener*>(self)->facts.push_back({fact->kind, fact->name, fact->text, fact->count});
      return 0;
    };
  }
  const int code = ph_evlist__read(evlist.handle(), path.c_str(), &opts);
  if (code != PH_ERR_TRUNCATED) return how.check_read(code);
  truncation_ = (truncation_ ? *truncation_ + "; " : "") + ph_last_error();
}

std::vector<std::string> ProfileFile::messages() const {
  std::vector<std::string> lines;
  if (quiet_) return lines;
  std::map<std::string_view, std::uint32_t> by_remedy;
  std::uint32_t nr_shown = 0, nr_left_out = 0;
  for (std::uint32_t index = 0, end = evlist.info().nr_warnings; index < end; ++index) {
    const std::string_view warning = evlist.warning(index);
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
  if (events.empty() && !has_only_header_) lines.push_back(fmt::format("warning: {} has no samples", name));
  return lines;
}

std::vector<Fact> record_counts(const ProfileFile& profile) {
  std::vector<Fact> counts = profile.facts();
  std::erase_if(counts, [](const Fact& fact) { return fact.kind != PH_FACT_RECORDS; });
  if (!counts.empty()) return counts;
  for (const Event& event : profile.events)
    counts.push_back(
        {PH_FACT_RECORDS, "SAMPLE", event.info.name, static_cast<std::uint64_t>(event.info.count)});
  return counts;
}

}  // namespace cli
