#include "perfhist/write.hpp"

#include "evlist.hpp"
#include "options.hpp"
#include "perfhist/runs.hpp"
#include "perfhist/text.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_runs {
  std::unique_ptr<Runs> runs;
  const ph_evlist* adding = nullptr;  ///< The run of the call under way, which a build's sum is modelled on.
  bool keeps_sums = false;
  LastError last_error;
};

namespace {

using WriteCallback = int (*)(void*, const void*, size_t);

ph_write_opts checked(const ph_write_opts* opts) {
  const ph_write_opts given = options(opts, "opts");
  constexpr std::uint32_t kRetired = 0x8000;
  if ((given.flags & kRetired) != 0) {
    refuse(ErrorCode::unsupported,
           "opts->flags has PH_WRITE_PLAIN_TYPES (0x8000), which is retired; remove it, as every pprof file "
           "now has such types");
  }
  known_bits(given.flags, 2 * PH_WRITE_SHORT_NAMES - 1, "opts->flags");
  known_bits(given.reserved, 0, "opts->reserved");
  known_value(given.subject, PH_SUBJECT_SUMMARY, "opts->subject");
  return given;
}

Sink to_sink(WriteCallback write, void* ctx) {
  if (write == nullptr) refuse_null("write");
  return [write, ctx](std::string_view bytes) { return write(ctx, bytes.data(), bytes.size()) == 0; };
}

Warn to_warn(const ph_write_opts& given, void* ctx) {
  if (given.warn == nullptr) return {};
  return [warn = given.warn, ctx](std::string_view text) {
    if (warn(ctx, std::string(text).c_str()) != 0) refuse(ErrorCode::canceled, "the warn callback said stop");
  };
}

/// Of a pair of flags that say yes and no.
std::optional<bool> choice(std::uint32_t flags, std::uint32_t yes, std::uint32_t no) {
  if ((flags & yes) != 0 && (flags & no) != 0)
    refuse(ErrorCode::invalid, "opts->flags has a flag and its opposite");
  return (flags & (yes | no)) != 0 ? std::optional((flags & yes) != 0) : std::nullopt;
}

Subject to_subject(std::uint32_t subject) {
  switch (subject) {
    case PH_SUBJECT_BLOCKS: return Subject::blocks;
    case PH_SUBJECT_STREAMS: return Subject::streams;
    case PH_SUBJECT_LINES: return Subject::lines;
    case PH_SUBJECT_ASSEMBLY: return Subject::assembly;
    case PH_SUBJECT_TIMELINE: return Subject::timeline;
    case PH_SUBJECT_REQUESTS: return Subject::requests;
    case PH_SUBJECT_SUMMARY: return Subject::summary;
    default: return Subject::entries;
  }
}

ReportOptions to_report_options(const ph_write_opts& given, void* ctx) {
  const auto has = [&](std::uint32_t flag) { return (given.flags & flag) != 0; };
  ReportOptions report{.subject = to_subject(given.subject),
                       .sort = optional_text(given.sort),
                       .fields = optional_text(given.fields),
                       .children = choice(given.flags, PH_WRITE_CHILDREN, PH_WRITE_NO_CHILDREN),
                       .branch_stack = choice(given.flags, 0, PH_WRITE_NO_BRANCHES),
                       .hierarchy = has(PH_WRITE_HIERARCHY),
                       .mem_mode = has(PH_WRITE_MEM_MODE),
                       .nr_samples = has(PH_WRITE_NR_SAMPLES),
                       .periods = has(PH_WRITE_PERIODS),
                       .cpu_utilization = has(PH_WRITE_CPU_UTILIZATION),
                       .parent = options(given.view, "view").parent != nullptr,
                       .formula = has(PH_WRITE_FORMULA),
                       .percent_limit = given.percent_limit,
                       .group = choice(given.flags, PH_WRITE_GROUP, PH_WRITE_NO_GROUP),
                       .group_order = given.group_order,
                       .separator = std::string(text_or(given.separator)),
                       .quiet = has(PH_WRITE_QUIET),
                       .preamble = !has(PH_WRITE_NO_PREAMBLE),
                       .timeline = to_timeline_options(given.timeline),
                       .warn = to_warn(given, ctx),
                       .requests = to_requests_options(given.requests),
                       .name_width = flag_if(has(PH_WRITE_SHORT_NAMES), kShortNameWidth)};
  if (given.max_bytes != 0)
    report.max_bytes = static_cast<std::uint32_t>(std::min<std::uint64_t>(given.max_bytes, UINT32_MAX));
  if (given.call_graph != nullptr) check(report.call_graph.apply(given.call_graph));
  if (given.max_entries != 0)
    report.max_entries =
        static_cast<std::uint32_t>(std::clamp<std::int64_t>(given.max_entries, 0, UINT32_MAX));
  if (given.diff != nullptr) report.diff = to_diff_options(given.diff);
  if (given.annotation != nullptr) {
    report.annotation = to_annotation_options(given.annotation);
    if (text_or(given.format) == "html")  // A page has its own default.
      report.annotation->max_functions = options(given.annotation, "annotation").max_functions;
  }
  if (given.baseline_annotation != nullptr)
    report.baseline_annotation = to_annotation_options(given.baseline_annotation);
  return report;
}

WriteOptions to_write_options(const ph_write_opts& given, void* ctx) {
  return {.format = std::string(text_or(given.format, "pprof")),
          .event = optional_text(given.event),
          .view = to_view(given.view),
          .info = {given.time, given.duration, given.period, std::string(text_or(given.period_type)),
                   std::string(text_or(given.period_unit)), std::string(text_or(given.program))},
          .addresses = (given.flags & PH_WRITE_ADDRESSES) != 0,
          .times = (given.flags & PH_WRITE_TIMES) != 0,
          .service = std::string(text_or(given.service)),
          .report = to_report_options(given, ctx)};
}

bool is_new(const ph_write_side& side) { return (side.flags & PH_SIDE_NEW) != 0; }

Profile to_profile(const ph_write_side& side) {
  known_bits(side.reserved, 0, "a side's reserved");
  known_bits(side.flags, PH_SIDE_NEW | PH_SIDE_TRUNCATED | PH_SIDE_WAITS, "a side's flags");
  return {&required(side.evlist, "a side's evlist").evlist,
          std::string(text_or(side.name, is_new(side) ? "new" : "baseline")), optional_text(side.event),
          (side.flags & PH_SIDE_TRUNCATED) != 0,
          side.view != nullptr ? std::optional(to_view(side.view)) : std::nullopt};
}

/// The baselines, then the evlist itself, and then the other new sides.
std::vector<ph_write_side> sides_of(ph_evlist& self, const ph_write_opts& given) {
  std::vector<ph_write_side> sides{
      {.evlist = &self,
       .name = given.name != nullptr ? given.name : "profile",
       .flags = PH_SIDE_NEW | flag_if((given.flags & PH_WRITE_TRUNCATED) != 0, PH_SIDE_TRUNCATED),
       .view = given.side_view}};
  const InputArray others(given.others, given.nr_others, given.other_stride, "others");
  for (std::size_t index = 0; index < given.nr_others; ++index) {
    const ph_write_side side = others[index];
    sides.insert(is_new(side) ? sides.end() : std::ranges::partition_point(sides, std::not_fn(is_new)), side);
  }
  return sides;
}

void start_runs(ph_runs& self, const ph_write_opts& given) {
  RunsOptions converted{.view = to_view(given.view), .event = optional_text(given.event)};
  self.keeps_sums = text_or(given.format) == "html";
  if (self.keeps_sums) {
    converted.new_evlist = [&self] {
      ph_evlist_opts uncapped = self.adding->opts;
      uncapped.max_bytes = 0;
      return ph_evlist(uncapped, self.adding->cache).evlist;
    };
  }
  self.runs = take(create_runs(converted));
}

void add_run(ph_runs& self, const ph_write_side& side) {
  self.adding = side.evlist;
  const Runs::Build build = is_new(side) ? Runs::Build::changed : Runs::Build::baseline;
  check((side.flags & PH_SIDE_WAITS) != 0
            ? self.runs->add_waits(to_profile(side), build)
            : self.runs->add(to_profile(side), build, {side.elapsed_ns, side.cpu_ns, side.peak_bytes}));
}

void write_verdict(ph_runs& self, const Sink& sink, const ph_write_opts& given, Warn warn) {
  if (text_or(given.format) == "html" && !self.keeps_sums)
    refuse(ErrorCode::invalid, "for a page, give ph_runs__new() the format html too");
  // In the options 0 means the default, and a negative number means 0.
  const auto criterion = [](double value, double by_default) {
    return value == 0 ? by_default : value < 0 ? 0 : value;
  };
  const Criteria criteria{
      criterion(given.min_effect, Criteria().min_effect), criterion(given.alpha, Criteria().alpha),
      given.rule_out != 0 ? given.rule_out : std::max(Criteria().rule_out, given.min_effect),
      (given.flags & PH_WRITE_LAST_RUNS) != 0    ? Stopping::last
      : (given.flags & PH_WRITE_SEQUENTIAL) != 0 ? Stopping::sequential
                                                 : Stopping::fixed};
  const Outcome outcome =
      take(self.runs->write(sink, {std::string(text_or(given.format, "text")), criteria, std::move(warn)}));
  if (given.verdict != nullptr) *given.verdict = static_cast<std::uint32_t>(outcome);
}

}  // namespace

int ph_evlist__write(ph_evlist* evlist, WriteCallback write, void* ctx, const ph_write_opts* opts) {
  return guard(evlist, [&] {
    ph_evlist& self = required(evlist, "evlist");
    const ph_write_opts given = checked(opts);
    const Sink sink = to_sink(write, ctx);
    const std::vector<ph_write_side> sides = sides_of(self, given);
    if (given.subject == PH_SUBJECT_VERDICT) {
      if (is_new(sides[0]))
        refuse(ErrorCode::invalid, "a verdict needs the runs of a baseline in opts->others");
      ph_runs runs;
      start_runs(runs, given);
      for (const ph_write_side& side : sides) add_run(runs, side);
      const Warn join_own = [&](std::string_view text) { self.evlist.add_warning(text); };
      return write_verdict(runs, sink, given, given.warn != nullptr ? to_warn(given, ctx) : join_own);
    }
    std::vector<Profile> profiles(sides.size());
    std::ranges::transform(sides, profiles.begin(), to_profile);
    if (profiles.size() == 1) return check(write_profile(profiles[0], sink, to_write_options(given, ctx)));
    if (is_new(sides[0]) || !is_new(sides[1]))
      refuse(ErrorCode::invalid, "a diff has one baseline; only a verdict takes several");
    check(write_diff(profiles, sink, to_write_options(given, ctx)));
  });
}

int ph_runs__new(const ph_write_opts* opts, ph_runs** runs) {
  return guard([&] {
    ph_runs*& out = cleared(runs, "runs");
    auto made = std::make_unique<ph_runs>();
    start_runs(*made, checked(opts));
    out = made.release();
  });
}

void ph_runs__delete(ph_runs* runs) { delete runs; }

int ph_runs__last_error(const ph_runs* runs, char* text, size_t size) {
  return runs != nullptr ? runs->last_error.copy_to(text, size) : LastError().copy_to(text, size);
}

int ph_runs__add(ph_runs* runs, const ph_write_side* run) {
  return guard(runs, [&] {
    ph_runs& self = required(runs, "runs");
    add_run(self, input(run, "run"));
  });
}

int ph_runs__write(ph_runs* runs, WriteCallback write, void* ctx, const ph_write_opts* opts) {
  return guard(runs, [&] {
    ph_runs& self = required(runs, "runs");
    const ph_write_opts given = checked(opts);
    write_verdict(self, to_sink(write, ctx), given, to_warn(given, ctx));
  });
}
