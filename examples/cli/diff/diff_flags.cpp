#include "diff/diff_flags.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "errors.hpp"

namespace cli {

Flags DiffFlags::flags() {
  Flags inherited = join({input.flags(), hists.flags(), streams.flags()});
  const auto inherited_flag = [&](std::string_view name) {
    return *std::ranges::find_if(
        inherited, [&](const Flag& flag) { return std::string_view(flag.names).ends_with(name); });
  };
  const Flags own = {
      {"-c,--compute", "HOW", "delta-abs (the default), delta, ratio, wdiff:W1,W2 or cycles",
       [this](const std::string& value) { parse_compute(value); }},
      {"--stream", nullptr, "Compare the hottest whole paths",
       [this](const std::string&) { subject = Subject::kStreams; }},
      {"-b,--baseline-only", nullptr, "Only entries that the baseline and another file have",
       [this](const std::string&) { opts.flags |= PH_DIFF_FLAG_BASELINE_ONLY; }},
      switch_flag("-p,--period", "Show the periods", periods),
      switch_flag("-F,--formula", "Show how each result is computed", formula),
      {"-o,--order", "N", "Order by the results of file N (1); 0 is the baseline",
       [this](const std::string& value) { opts.order = parse_count(value); }},
      {"-s,--sort", "KEYS", "Pair entries by these keys (dso,symbol), as in report",
       inherited_flag("--sort").apply},
      {"-C,--comms", "NAMES", "Only these commands", inherited_flag("--comms").apply},
      {"-g,--call-graph", "[WORDS]",
       "A tree of changes under each entry: a threshold (0.5),\na limit, callee or caller, function, srcline "
       "or address",
       [this](const std::string& words) { hists.callchain.parse(words.empty() ? "graph" : words); },
       CallchainFlags::are_words},
      switch_flag("--children", "Count a sample for its callers too", hists.children),
      separator_flag(separator),
      switch_flag("--json", "Print JSON", json),
      text_flag("--html", "FILE", "Write a page with a flame graph of the changes", html),
  };
  Flags all = join({own, pairing.flags(),
                    without_clashes(inherited, own,
                                    {"--input", "--fields", "--show-nr-samples", "--show-total-period",
                                     "--show-cpu-utilization"})});
  for (Flag& flag : all) {
    flag.apply = [this, names = flag.names, apply = flag.apply](const std::string& value) {
      given_.emplace_back(std::string_view(names).substr(std::string_view(names).find("--")));
      apply(value);
    };
  }
  return all;
}

void DiffFlags::parse_compute(const std::string& text) {
  constexpr std::pair<std::string_view, std::uint32_t> kComputes[] = {
      {"delta-abs", PH_DIFF_DELTA_ABS}, {"delta", PH_DIFF_DELTA}, {"ratio", PH_DIFF_RATIO}};
  const auto* plain = std::ranges::find(kComputes, text, [](const auto& compute) { return compute.first; });
  const std::vector<std::string_view> weights =
      split_list(std::string_view(text).substr(std::min(text.size(), sizeof "wdiff")));
  subject = text == "cycles" ? Subject::kBlocks : Subject::kEntries;
  if (plain != std::end(kComputes)) {
    opts.compute = plain->second;
  } else if (text.starts_with("wdiff:") && weights.size() == 2) {
    opts.compute = PH_DIFF_WDIFF;
    opts.baseline_weight = parse_count(weights[0], 1);
    opts.weight = parse_count(weights[1], 1);
  } else if (subject != Subject::kBlocks) {
    throw UsageError(fmt::format("'{}' is not delta-abs, delta, ratio, wdiff:W1,W2 or cycles", text));
  }
}

void DiffFlags::refuse_flags_of_other_subjects() const {
  const auto refuse = [&](std::initializer_list<const char*> names, const char* reason) {
    for (const char* name : names) {
      if (std::ranges::count(given_, name) > 0) throw UsageError(fmt::format("{} {}", name, reason));
    }
  };
  if (html) {
    refuse({"--compute", "--stream", "--baseline-only", "--period", "--formula", "--order", "--sort",
            "--call-graph", "--inverted", "--children", "--hierarchy", "--field-separator", "--percent-limit",
            "--json"},
           "does not go with --html, whose page has its own views");
  }
  if (subject != Subject::kStreams) refuse({"--max-streams", "--by"}, "needs --stream");
  if (subject != Subject::kEntries) {
    refuse({"--period", "--formula", "--order", "--sort", "--call-graph", "--inverted", "--children",
            "--hierarchy"},
           "goes with neither --stream nor -c cycles");
  }
  if (std::ranges::count(given_, "--stream") > 0) {
    refuse({"--compute", "--baseline-only", "--field-separator", "--percent-limit"},
           "does not go with --stream");
  }
}

void DiffFlags::settle() {
  refuse_flags_of_other_subjects();
  if (paths.size() < 2) paths.insert(paths.begin(), "perf.data.old");
  if (paths.size() < 2) paths.emplace_back("perf.data");
  if (opts.order >= paths.size())
    throw UsageError(fmt::format("-o {} names no file; the baseline is 0", opts.order));
  if (subject == Subject::kStreams && paths.size() > 2) throw UsageError("--stream compares two files");
  if (html && paths.size() > 2) throw UsageError("--html compares two files");

  CallchainFlags& callchain = hists.callchain;
  if (!callchain.requested) callchain.mode = CallchainFlags::Mode::kNone;
  if (callchain.mode > CallchainFlags::Mode::kGraph || callchain.value != CallchainFlags::Value::kPercent ||
      callchain.branches) {
    throw UsageError("-g in diff shows a graph of changes in percent, so it takes no other mode or value");
  }
  callchain.value = CallchainFlags::Value::kChange;
  hists.children = hists.children.value_or(false);
  std::optional<std::string>& sort = hists.fields.sort;
  if (!sort || sort->starts_with('+')) sort = "dso,sym" + (sort ? "," + sort->substr(1) : "");
}

}  // namespace cli
