#include "flags/diff_flags.hpp"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/errors.hpp"
#include "flags/filter_flags.hpp"
#include "flags/shared_flags.hpp"
#include "flags/time_ranges.hpp"
#include "flags/values.hpp"

namespace cli {
namespace {

void parse_compute(DiffSettings& settings, const std::string& text) {
  constexpr std::pair<std::string_view, DiffCompute> kComputes[] = {
      {"delta-abs", DiffCompute::delta_abs}, {"delta", DiffCompute::delta}, {"ratio", DiffCompute::ratio}};
  const auto* plain = std::ranges::find(kComputes, text, [](const auto& compute) { return compute.first; });
  const std::vector<std::string_view> weights =
      split_list(std::string_view(text).substr(std::min(text.size(), sizeof "wdiff")));
  settings.report.subject = text == "cycles" ? Subject::blocks : Subject::entries;
  if (plain != std::end(kComputes)) {
    settings.report.diff.compute = plain->second;
  } else if (text.starts_with("wdiff:") && weights.size() == 2) {
    settings.report.diff.compute = DiffCompute::wdiff;
    settings.report.diff.baseline_weight = count_in(weights[0], 1);
    settings.report.diff.weight = count_in(weights[1], 1);
  } else if (settings.report.subject != Subject::blocks) {
    throw UsageError(fmt::format("'{}' is not delta-abs, delta, ratio, wdiff:W1,W2 or cycles", text));
  }
}

void parse_times(DiffSettings& settings, const std::string& text) {
  settings.times_of_files.clear();
  const bool is_for_all = text.find(':') == std::string::npos;
  settings.input.read.times = is_for_all ? parse_time_ranges(text) : std::vector<TimeRange>();
  if (is_for_all) return;
  const std::vector<std::string> parts = absl::StrSplit(text, ':');
  for (const std::string& part : parts) {
    settings.times_of_files.emplace_back(part.empty() ? std::vector<TimeRange>() : parse_time_ranges(part),
                                         part);
  }
}

void settle_paths(DiffSettings& settings) {
  std::vector<std::string>& paths = settings.paths;
  const std::size_t nr_ranges = settings.times_of_files.size();
  const bool has_side_labels = !settings.base_filters.empty() || !settings.new_filters.empty();
  if (has_side_labels && paths.empty()) paths.emplace_back("perf.data");
  if ((nr_ranges > 0 || has_side_labels) && paths.size() == 1) {
    if (paths[0] == "-")
      throw UsageError("standard input can be read only once; save it to compare its stretches");
    paths.resize(std::max<std::size_t>(nr_ranges, 2), std::string(paths[0]));
  }
  if (paths.size() == 1 && !settings.input.read.times.empty() && !std::filesystem::exists("perf.data.old"))
    throw std::runtime_error(
        "perf.data.old is missing; to compare two stretches of one file, give --time A:B");
  if (paths.size() < 2) paths.insert(paths.begin(), "perf.data.old");
  if (paths.size() < 2) paths.emplace_back("perf.data");
  if (settings.input.spans.size() > 1 && settings.input.spans.size() != paths.size())
    throw UsageError("give --spans once, or once for each file");
  if (nr_ranges > 0 && nr_ranges != paths.size())
    throw UsageError(
        fmt::format("--time has ranges for {} files, but there are {}", nr_ranges, paths.size()));
}

void refuse_flags_of_other_subjects(const DiffSettings& settings, const GivenFlags& given) {
  const auto refuse = [&](std::initializer_list<const char*> names, const char* reason) {
    for (const char* name : names) {
      if (given.contains(name)) throw UsageError(fmt::format("{} {}", name, reason));
    }
  };
  if (settings.html) {
    refuse({"--compute", "--stream", "--baseline-only", "--period", "--formula", "--order", "--sort",
            "--call-graph", "--inverted", "--children", "--hierarchy", "--field-separator", "--percent-limit",
            "--json"},
           "does not go with --html, whose page has its own views");
  }
  if (settings.report.subject != Subject::streams) refuse({"--max-streams", "--by"}, "needs --stream");
  if (settings.report.subject != Subject::entries) {
    refuse({"--period", "--formula", "--order", "--sort", "--call-graph", "--inverted", "--children",
            "--hierarchy"},
           "goes with neither --stream nor -c cycles");
  }
  if (given.contains("--stream")) {
    refuse({"--compute", "--baseline-only", "--field-separator", "--percent-limit"},
           "does not go with --stream");
  }
}

}  // namespace

Flags diff_flags(DiffSettings& settings, GivenFlags& given) {
  Flags inherited = join({input_flags(settings), hists_flags(settings), stream_flags(settings.report),
                          event_flags(settings), span_flags(settings)});
  const auto inherited_flag = [&](std::string_view name) {
    return *std::ranges::find_if(
        inherited, [&](const Flag& flag) { return std::string_view(flag.names).ends_with(name); });
  };
  const Flags own = {
      {"-c,--compute", "HOW", "delta-abs (the default), delta, ratio, wdiff:W1,W2 or cycles",
       [&settings](const std::string& value) { parse_compute(settings, value); }},
      {"--stream", nullptr, "Compare the hottest whole paths",
       [&settings](const std::string&) { settings.report.subject = Subject::streams; }},
      {"-b,--baseline-only", nullptr, "Only entries that the baseline and another file have",
       [&settings](const std::string&) { settings.report.diff.baseline_only = true; }},
      switch_flag("-p,--period", "Show the periods", settings.report.periods),
      switch_flag("-F,--formula", "Show how each result is computed", settings.report.formula),
      {"-o,--order", "N", "Order by the results of file N (1); 0 is the baseline",
       [&settings](const std::string& value) { settings.report.diff.order = count_in(value); }},
      {"-s,--sort", "KEYS", "Pair entries by these keys (dso,symbol), as in report",
       inherited_flag("--sort").apply},
      {"--time", "RANGES",
       "As in report, or A:B with ranges for each file. With one file,\nA:B compares two stretches of it",
       [&settings](const std::string& value) { parse_times(settings, value); }},
      {"--base-label", "KEY=VALUE", "As --label, but the baseline is only those samples",
       [&settings](const std::string& pair) { add_label_filter(settings.base_filters, pair); }},
      {"--new-label", "KEY=VALUE", "The same for the others. One file is then both sides",
       [&settings](const std::string& pair) { add_label_filter(settings.new_filters, pair); }},
      {"-C,--comms", "NAMES", "Only these commands", inherited_flag("--comms").apply},
      {"-g,--call-graph", "[WORDS]",
       "A tree of changes under each entry: a threshold (0.5),\na limit, callee or caller, function, srcline "
       "or address",
       [&settings](const std::string& words) { apply_call_graph(settings, words.empty() ? "graph" : words); },
       [](const std::string& word) { return CallGraphOptions().apply(word).ok(); }},
      switch_flag("--children", "Count a sample for its callers too", settings.report.children),
      separator_flag(settings.report.separator),
      json_flag(settings),
      text_flag("--html", "FILE", "Write a page with a flame graph of the changes", settings.html),
      tui_flag(settings.tui),
  };
  const Flags all = join({own, pairing_flags(settings),
                          without_clashes(inherited, own,
                                          {"--input", "--fields", "--show-nr-samples", "--show-total-period",
                                           "--show-cpu-utilization"})});
  return noting_uses(all, given);
}

void settle(DiffSettings& settings, const GivenFlags& given) {
  refuse_flags_of_other_subjects(settings, given);
  settle_paths(settings);
  read_for_keys(settings);
  if (settings.report.diff.order >= settings.paths.size())
    throw UsageError(fmt::format("-o {} names no file; the baseline is 0", settings.report.diff.order));
  if (settings.report.subject == Subject::streams && settings.paths.size() > 2)
    throw UsageError("--stream compares two files");
  if (settings.html && settings.paths.size() > 2) throw UsageError("--html compares two files");

  if (settings.html) settings.format = "html";
  if (settings.report.subject == Subject::streams) refuse_parent_of_streams(settings);
}

}  // namespace cli
