#include "report/settings_of_request.hpp"

#include <algorithm>
#include <cmath>

namespace PERFHIST_NAMESPACE::report {
namespace {

/// Of a pair of flags that say yes and no.
std::optional<bool> choice(std::uint32_t flags, std::uint32_t yes, std::uint32_t no) {
  if ((flags & yes) != 0 && (flags & no) != 0) throw UsageError("opts->flags has a flag and its opposite");
  return (flags & (yes | no)) != 0 ? std::optional((flags & yes) != 0) : std::nullopt;
}

double percentage(double given, double by_default, const std::string& name) {
  if (std::isnan(given) || given < 0 || given > 100) throw UsageError(name + " must be from 0 to 100");
  return given != 0 ? given : by_default;
}

void take_hists(const Request& request, HistsSettings& hists) {
  const ph_write_opts& opts = request.opts;
  const auto has = [&](std::uint32_t flag) { return (opts.flags & flag) != 0; };
  take_view(request, hists.view);
  if (opts.sort != nullptr) hists.fields.sort = opts.sort;
  if (opts.fields != nullptr) hists.fields.fields = opts.fields;
  hists.fields.hierarchy = has(PH_WRITE_HIERARCHY);
  hists.fields.mem_mode = has(PH_WRITE_MEM_MODE);
  hists.fields.nr_samples = has(PH_WRITE_NR_SAMPLES);
  hists.fields.total_period = has(PH_WRITE_PERIODS) && request.sides.size() == 1;
  hists.fields.cpu_utilization = has(PH_WRITE_CPU_UTILIZATION);
  hists.children = choice(opts.flags, PH_WRITE_CHILDREN, PH_WRITE_NO_CHILDREN);
  hists.branch_stack = request.view.table == PH_TABLE_BRANCHES ? std::optional(true)
                       : has(PH_WRITE_NO_BRANCHES)             ? std::optional(false)
                                                               : std::nullopt;
  hists.percent_limit = percentage(opts.percent_limit, 0, "opts->percent_limit");

  CallchainSettings& callchain = hists.callchain;
  if (hists.percent_limit != 0) callchain.threshold = hists.percent_limit;
  if (request.view.frame_key != PH_BY_FUNCTION) callchain.frame_key = request.view.frame_key;
  callchain.branches = request.view.table == PH_TABLE_HISTORIES;
  if (opts.call_graph != nullptr) callchain.apply(opts.call_graph);
}

/// The defaults leave out what an evlist has dropped, and do not fail for the lack of it.
void fit_defaults(const Request& request, ReportSettings& settings) {
  HistsSettings& hists = settings.hists;
  const auto lacks = [&](std::uint32_t dimension) { return (request.kept & dimension) == 0; };
  if (lacks(PH_DIM_CALLCHAIN) && !hists.callchain.branches) {
    if (!hists.callchain.requested) hists.callchain.mode = CallchainSettings::Mode::kNone;
    hists.children = hists.children.value_or(false);
  }
  const bool has_window = hists.view.filters.has_window();  // The time log has no branches.
  if (lacks(PH_DIM_BRANCHES) || has_window) hists.branch_stack = hists.branch_stack.value_or(false);
  if (lacks(PH_DIM_HISTORIES) || has_window) settings.streams.branch_stack = false;
  const FieldSettings& fields = hists.fields;
  if (lacks(PH_DIM_COMM) && !fields.sort && !fields.fields && !fields.mem_mode && !hists.callchain.branches)
    hists.fields.sort = hists.branch_stack == true ? "dso_from,symbol_from,symbol_to,cycles" : "dso,sym";
}

}  // namespace

void take_view(const Request& request, ViewSettings& view) {
  const ph_view_opts& given = request.view;
  const auto kept = [&](const char* text) { return text != nullptr ? view.filters.keep(text) : nullptr; };
  for (const ph_filter& filter : request.filters)
    view.filters.add(
        {.text = kept(filter.text), .key = kept(filter.key), .min = filter.min, .max = filter.max},
        filter.kind);
  for (const ph_dso_alias& alias : request.aliases)
    view.aliases.push_back({sizeof alias, kept(alias.from), kept(alias.to)});
  if (given.parent != nullptr) view.parent = given.parent;
  if (given.ignore_callees != nullptr) view.ignore_callees = given.ignore_callees;
  view.max_stack = given.max_stack;
  view.hide_unresolved = (given.flags & PH_VIEW_HIDE_UNRESOLVED) != 0;
  view.exclude_other = (given.flags & PH_VIEW_EXCLUDE_OTHER) != 0;
  view.relative = (given.flags & PH_VIEW_RELATIVE) != 0;
  view.inlines = choice(given.flags, PH_VIEW_INLINES, PH_VIEW_NO_INLINES);
  view.waits_in_callers = (given.flags & PH_VIEW_WAITS_IN_CALLERS) != 0;
  view.by_name = (given.flags & PH_VIEW_BY_NAME) != 0;
  view.exact_names = (given.flags & PH_VIEW_EXACT_NAMES) != 0;
}

Criteria criteria_of(const ph_write_opts& opts) {
  const auto criterion = [](double given, double by_default, const char* name) {
    return given < 0 ? 0 : percentage(given, by_default, name);
  };
  return {criterion(opts.min_effect, Criteria().least_effect, "opts->min_effect"),
          criterion(opts.alpha, Criteria().alpha, "opts->alpha"),
          percentage(opts.rule_out, 0, "opts->rule_out")};
}

void take_settings(const Request& request, ReportSettings& settings) {
  const ph_write_opts& opts = request.opts;
  take_hists(request, settings.hists);
  settings.subject = static_cast<ReportSettings::Subject>(opts.subject);
  if (request.view.table == PH_TABLE_BLOCKS) settings.subject = ReportSettings::Subject::kBlocks;
  if (opts.max_entries != 0) {
    settings.hists.max_entries = settings.streams.max_streams =
        static_cast<std::uint32_t>(std::clamp<std::int64_t>(opts.max_entries, 0, UINT32_MAX));
  }
  settings.streams.frame_key = settings.hists.callchain.frame_key;
  settings.streams.branch_stack = (opts.flags & PH_WRITE_NO_BRANCHES) == 0;
  if (request.diff.sz != 0) {
    if (request.diff.compute > PH_DIFF_WDIFF) throw UsageError("a diff cannot show PH_DIFF_SHARE");
    settings.opts = request.diff;
    if (settings.opts.baseline_weight == 0) settings.opts.baseline_weight = 1;
    if (settings.opts.weight == 0) settings.opts.weight = 1;
  }
  if (opts.separator != nullptr) settings.separator = opts.separator;
  if (settings.separator.starts_with('.'))
    throw UsageError("a dot cannot separate fields, as they contain dots");
  settings.group = choice(opts.flags, PH_WRITE_GROUP, PH_WRITE_NO_GROUP);
  settings.group_order = opts.group_order;
  settings.jobs = request.max_threads;
  settings.periods = (opts.flags & PH_WRITE_PERIODS) != 0;
  settings.formula = (opts.flags & PH_WRITE_FORMULA) != 0;
  settings.json = std::string_view(opts.format) == "json";
  settings.quiet = (opts.flags & PH_WRITE_QUIET) != 0;
  settings.preamble = (opts.flags & PH_WRITE_NO_PREAMBLE) == 0;
  fit_defaults(request, settings);
}

}  // namespace PERFHIST_NAMESPACE::report
