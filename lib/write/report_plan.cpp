// Each plan tries its snapshot on an empty evlist, so it refuses exactly the options that the core would.
#include "perfhist/report_plan.hpp"

#include "perfhist/block_hist_entry.hpp"
#include "perfhist/streams.hpp"
#include "perfhist/timeline.hpp"
#include "write/format.hpp"
#include "write/model/hists_view.hpp"

namespace PERFHIST_NAMESPACE {
namespace write {
namespace {

/// `dimensions`, and what the view needs. An output that `names_all` functions preloads, unless the view
/// leaves some out.
ReportPlan plan_of(const ViewOptions& view, std::uint32_t dimensions, bool names_all = false) {
  for (const Filter& filter : view.filters) dimensions |= dimension_of(filter.kind);
  if (view.has_window()) dimensions |= dimension::time_log;
  if (view.exclude_other || view.ignore_callees || view.hide || view.shows_allocators ||
      view.inlines == Inlines::hidden)
    dimensions |= dimension::callchain;
  return {dimensions, names_all && view.filters.empty() && view.inlines != Inlines::hidden};
}

Evlist empty_evlist(const ReportPlan& plan) { return Evlist(plan.evlist_options(1)); }

/// For an output that is made of whole stacks.
ReportPlan plan_stacks(const ViewOptions& view, std::uint32_t dimensions, bool names_all = false) {
  const ReportPlan plan = plan_of(view, dimension::callchain | dimensions, names_all);
  Evlist empty = empty_evlist(plan);
  must(create_streams(empty, 0, view));
  return plan;
}

ReportPlan plan_page(const ViewOptions& view, std::uint32_t dimensions = 0) {
  return plan_stacks(view_by(view, FrameKey::function),
                     dimension::comm | dimension::thread | dimension::labels | dimension::blocks | dimensions,
                     true);
}

/// The profile may or may not have branches, so the plan serves both.
ReportPlan plan_entries(const ReportSettings& settings) {
  const HistsView plain(settings, {.has_callchains = true}),
      with_branches(settings, {.has_callchains = true, .has_branches = true});
  std::uint32_t dimensions = 0;
  for (const HistsView* view : {&plain, &with_branches}) {
    dimensions |= view->fields().needs | dimension_of(view->table());
    // A stored profile has the innermost function only among its frames.
    if (view->children() || view->callchains() || view->fields().sort.find("srcfunc") != std::string::npos)
      dimensions |= dimension::callchain;
  }
  const ReportPlan plan =
      plan_of(settings.view, dimensions,
              plain.callchains() || plain.fields().sort.find("symbol") != std::string::npos);
  with_branches.create_hists(empty_evlist(plan).add_evsel("samples"));
  return plan;
}

ReportPlan plan_blocks(const ViewOptions& view) {
  const ReportPlan plan = plan_of(view, dimension::blocks);
  must(create_block_hists(empty_evlist(plan).add_evsel("samples"), view_by(view, FrameKey::address)));
  return plan;
}

ReportPlan plan_timeline(const ReportSettings& settings) {
  const ReportPlan plan = plan_of(
      settings.view,
      dimension::time_log | dimension::callchain | dimension::comm | dimension::thread | dimension::labels,
      true);
  TimelineOptions options = settings.timeline;
  options.view = view_by(settings.view, FrameKey::function);
  must(create_timeline(empty_evlist(plan).add_evsel("samples"), options));
  return plan;
}

ReportPlan plan_subject(const ReportSettings& settings) {
  switch (settings.subject) {
    case Subject::entries: return plan_entries(settings);
    case Subject::blocks: return plan_blocks(settings.view);
    case Subject::streams:
      return plan_stacks(settings.streams_view({}),
                         settings.branch_stack != false ? dimension::histories : 0);
    case Subject::timeline: return plan_timeline(settings);
    case Subject::requests:
    case Subject::summary:
      return plan_stacks(view_by(settings.view, FrameKey::function),
                         dimension::time_log | dimension::comm | dimension::thread | dimension::labels);
    default: return plan_stacks(view_by(settings.view, FrameKey::function), dimension::blocks);
  }
}

ReportPlan plan_one(const WriteOptions& options) {
  const Content content = format_of(options, false).content;
  if (content == Content::samples)
    return plan_stacks(options.view, dimension::comm | dimension::thread | dimension::labels |
                                         dimension::cpu | (options.times ? dimension::time_log : 0));
  if (content == Content::stacks) return plan_stacks(options.view, 0);
  if (content == Content::page) return plan_page(options.view, dimension::time_log);
  ReportSettings settings(options.view, options.report, false);
  if (options.format == "summary") settings.subject = Subject::summary;
  return plan_subject(settings);
}

ReportPlan plan_several(const WriteOptions& options) {
  const bool is_page = format_of(options, true).content == Content::page;
  ReportOptions report = options.report;
  const bool is_of_blocks = report.subject == Subject::blocks;
  if (is_of_blocks) report.subject = Subject::entries;  // Blocks are compared within their functions.
  const ReportSettings settings(options.view, report, true);
  if ((select_fields(settings, false, Table::samples).needs & dimension::branches) != 0)
    throw UsageError("diff compares samples, so it takes no key of branches; try -c cycles or --stream");
  ReportPlan plan = plan_subject(settings);
  if (is_of_blocks) plan.dimensions |= dimension::blocks;
  return is_page ? plan_page(options.view) : plan;
}

}  // namespace
}  // namespace write

EvlistOptions ReportPlan::evlist_options(std::uint64_t time_quantum) const {
  constexpr std::uint32_t kKeptByDefault = dimension::comm | dimension::thread | dimension::cpu |
                                           dimension::labels | dimension::callchain | dimension::branches |
                                           dimension::histories | dimension::blocks;
  return {.drop = kKeptByDefault & ~dimensions,
          .time_quantum = (dimensions & dimension::time) != 0 ? time_quantum : 0,
          .distributions = (dimensions & dimension::distributions) != 0,
          .time_log = (dimensions & dimension::time_log) != 0};
}

Result<ReportPlan> plan_profile(const WriteOptions& options) {
  return analysis::attempt([&] { return write::plan_one(options); });
}

Result<ReportPlan> plan_diff(const WriteOptions& options) {
  return analysis::attempt([&] { return write::plan_several(options); });
}

Result<ReportPlan> plan_runs(const RunsOptions& options) {
  return analysis::attempt([&] {
    return options.new_evlist ? write::plan_page(options.view)
                              : write::plan_stacks(analysis::view_by(options.view, FrameKey::function), 0);
  });
}

}  // namespace PERFHIST_NAMESPACE
