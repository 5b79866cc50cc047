// What a report shows. Part of perfhist::io, not of the header-only core.
#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "perfhist/annotation.hpp"
#include "perfhist/diff_value.hpp"
#include "perfhist/hists_options.hpp"
#include "perfhist/requests.hpp"
#include "perfhist/status.hpp"
#include "perfhist/timeline.hpp"

namespace PERFHIST_NAMESPACE {

/// Takes a sentence that the user should see.
using Warn = std::function<void(std::string_view warning)>;

/// What a report is of.
enum class Subject : std::uint8_t {
  entries,   ///< A table with callchains, as `perf report` prints it.
  blocks,    ///< Basic blocks, as with `perf report --total-cycles`.
  streams,   ///< The hottest whole paths.
  lines,     ///< The source lines of functions.
  assembly,  ///< Their instructions.
  timeline,  ///< What each thread did over time, and the spikes.
  requests,  ///< Why the slow requests are slow.
  summary,   ///< What matters, on one screen.
};

/// How an entry's callchains are shown: perf's -g.
struct CallGraphOptions {
  enum class Layout : std::uint8_t { none, graph, fractal, flat, folded };
  enum class Value : std::uint8_t { percent, period, count };

  /// By default a graph, but none in a diff. For streams, `folded` gives folded lines.
  std::optional<Layout> layout = {};
  std::optional<ChainOrder> order = {};  ///< By default `caller` with children, and `callee` without.
  Value value = Value::percent;
  bool branches = false;  ///< A sample's chain is the branches before it: perf's --branch-history.
  /// By default the view's, or for branch histories `address`, and for their streams `srcline`.
  std::optional<FrameKey> frame_key = {};
  std::optional<double> threshold = {};  ///< In percent. By default the percent limit, or with none 0.5.
  std::uint32_t limit = 0;               ///< The most children of any node; 0 for all.

  /// Applies the words of perf's -g, such as `fractal,2,callee`. Changes nothing if it fails.
  Status apply(std::string_view words);
};

/// Each member stands for the flag of `perfhist report` or `diff` of the same name. A default never fails for
/// the lack of what an evlist has dropped.
struct ReportOptions {
  Subject subject = Subject::entries;
  std::optional<std::string> sort = {};    ///< As perf's -s.
  std::optional<std::string> fields = {};  ///< As perf's -F.
  CallGraphOptions call_graph = {};
  std::optional<bool> children = {};      ///< By default on, except in a hierarchy or a diff.
  std::optional<bool> branch_stack = {};  ///< Count branches. By default on for an event that has them.
  bool hierarchy = false;
  bool mem_mode = false;  ///< The default keys are those of memory accesses.

  // These add columns.
  bool nr_samples = false;
  bool periods = false;
  bool cpu_utilization = false;
  bool parent = false;   ///< The function that matches the view's `parent`.
  bool formula = false;  ///< In a diff.

  double percent_limit = 0;
  /// By default all entries, five streams, or in text 20 names of requests.
  std::optional<std::uint32_t> max_entries = {};
  /// Whether events are shown side by side. By default those of a recorded group are.
  std::optional<bool> group = {};
  std::uint32_t group_order = 0;  ///< The member that orders a group's rows.
  std::string separator = {};     ///< Between columns, in place of blanks.
  bool quiet = false;             ///< No headers.
  bool preamble = true;           ///< The lines about filters and losses before the first table.

  DiffOptions diff = {.order = 1};
  // The `view` of the next three is ignored, in favour of the report's.
  /// With none, a page has no source. For a page, a `max_functions` of 0 means 20.
  std::optional<AnnotationOptions> annotation = {};
  /// Where the baseline's sources are, if not where `annotation` says. The rest of it is ignored.
  std::optional<AnnotationOptions> baseline_annotation = {};
  TimelineOptions timeline = {};

  Warn warn = {};  ///< With none, warnings join those of the evlist; in a diff, of the second.
  /// Its `view` and `event` are ignored, in favour of the report's.
  std::optional<RequestsOptions> requests = {};
  std::uint32_t max_bytes = 4000;  ///< Of a summary's text; at least 256.
  /// Unless 0, the text of entries, trees and streams has short names of at most so many columns.
  std::uint32_t name_width = 0;
};

}  // namespace PERFHIST_NAMESPACE
