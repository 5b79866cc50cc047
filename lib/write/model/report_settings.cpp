#include "write/model/report_settings.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::write {
namespace {

// These two are perf's.
constexpr double kDefaultThreshold = 0.5;
constexpr std::uint32_t kDefaultStreams = 5;

void check_options(const ReportOptions& options) {
  check_percentage(options.percent_limit, "percent_limit");
  check_percentage(options.call_graph.threshold.value_or(0), "the call graph's threshold");
  if (options.diff.compute == DiffCompute::share)
    throw UsageError("a report of a diff cannot compute shares");
  if (options.separator.starts_with('.'))
    throw UsageError("a dot cannot separate fields, as they contain dots");
}

/// A view's table and frame key are another way to ask for some of the options.
void take_from_view(ReportSettings& settings) {
  const ViewOptions& view = settings.view;
  if (view.table == Table::blocks) settings.subject = Subject::blocks;
  if (view.table == Table::branches && settings.subject != Subject::streams) settings.branch_stack = true;
  if (view.table == Table::histories) settings.call_graph.branches = true;
  if (view.frame_key != FrameKey::function && !settings.call_graph.frame_key)
    settings.call_graph.frame_key = view.frame_key;
}

/// The defaults leave out what an evlist has dropped, and do not fail for the lack of it.
void fit_defaults(ReportSettings& settings, std::uint32_t kept) {
  const auto lacks = [&](std::uint32_t dimensions) { return (kept & dimensions) == 0; };
  CallGraphOptions& call_graph = settings.call_graph;
  if (lacks(dimension::callchain) && !call_graph.branches) {
    call_graph.layout = call_graph.layout.value_or(Layout::none);
    settings.children = settings.children.value_or(false);
  }
  const bool has_window = settings.view.has_window();  // The time log has no branches.
  if (settings.subject == Subject::streams) {
    if (lacks(dimension::histories) || has_window) settings.branch_stack = false;
  } else if (lacks(dimension::branches) || has_window) {
    settings.branch_stack = settings.branch_stack.value_or(false);
  }
  if (lacks(dimension::comm) && !settings.sort && !settings.fields && !settings.mem_mode &&
      !call_graph.branches)
    settings.sort = settings.branch_stack == true ? "dso_from,symbol_from,symbol_to,cycles" : "dso,sym";
}

void fit_to_diff(ReportSettings& settings) {
  CallGraphOptions& call_graph = settings.call_graph;
  call_graph.layout = call_graph.layout.value_or(Layout::none);
  if (call_graph.layout > Layout::graph || call_graph.value != CallGraphOptions::Value::percent ||
      call_graph.branches)
    throw UsageError("-g in diff shows a graph of changes in percent, so it takes no other mode or value");
  settings.children = settings.children.value_or(false);
  settings.branch_stack = false;
  std::optional<std::string>& sort = settings.sort;
  if (!sort || sort->starts_with('+')) sort = "dso,sym" + (sort ? "," + sort->substr(1) : "");
}

}  // namespace

ReportSettings::ReportSettings(const ViewOptions& given_view, const ReportOptions& options, bool is_diff,
                               std::uint32_t kept)
    : ReportOptions(options), view(given_view) {
  check_options(options);
  take_from_view(*this);
  fit_defaults(*this, kept);
  const bool shows_changes = is_diff && subject == Subject::entries;
  if (shows_changes) fit_to_diff(*this);
  callchain = {
      .layout = call_graph.layout.value_or(Layout::graph),
      .value = call_graph.value,
      .shows_changes = shows_changes,
      .branches = call_graph.branches,
      .key = call_graph.frame_key.value_or(call_graph.branches ? FrameKey::address : FrameKey::function),
      .threshold = call_graph.threshold.value_or(percent_limit != 0 ? percent_limit : kDefaultThreshold),
      .limit = call_graph.limit,
      .names = name_width != 0 ? std::make_shared<ShortNames>(name_width) : nullptr};
}

ViewOptions ReportSettings::streams_view(const Recorded& recorded) const {
  const bool is_history = branch_stack.value_or(true) && recorded.has_branches;
  return view_by(view, call_graph.frame_key.value_or(is_history ? FrameKey::srcline : FrameKey::function),
                 recorded.is_unwound, is_history ? Table::histories : Table::samples);
}

std::uint32_t ReportSettings::max_streams() const { return max_entries.value_or(kDefaultStreams); }

std::vector<FixedKey> fixed_keys(const ViewOptions& view) {
  constexpr std::pair<FilterKind, std::string_view> kKeys[] = {
      {FilterKind::comm, "comm"}, {FilterKind::dso, "dso"}, {FilterKind::symbol, "symbol"}};
  std::vector<FixedKey> fixed;
  for (const auto& [kind, key] : kKeys) {
    if (std::ranges::count(view.filters, kind, &Filter::kind) != 1) continue;
    const Filter& only = *std::ranges::find(view.filters, kind, &Filter::kind);
    if (only.text) fixed.push_back({key, *only.text});
  }
  return fixed;
}

}  // namespace PERFHIST_NAMESPACE::write
