#include "flags/shared_flags.hpp"

#include <perfhist/text.hpp>

#include "base/errors.hpp"
#include "flags/event_flags.hpp"
#include "flags/filter_flags.hpp"
#include "flags/time_ranges.hpp"
#include "flags/values.hpp"

namespace cli {
namespace {

Flags field_flags(ReportOptions& settings) {
  return {
      text_flag("-s,--sort", "KEYS",
                "Group by these keys (comm,dso,symbol); also pid, tid,\n"
                "tgid, cpu, socket, time, parent, label:KEY, srcline, srcfile,\n"
                "srcfunc, symoff, symbol_size, dso_size, state, span, request,\n"
                "the branch keys and a tracepoint's fields. +KEYS adds to them",
                settings.sort),
      text_flag("-F,--fields", "FIELDS",
                "The columns: keys, overhead, overhead_children,\n"
                "overhead_sys, overhead_us, sample, period, and max, p50\n"
                "and p99 of single samples' periods. +FIELDS adds",
                settings.fields),
      switch_flag("--hierarchy", "A level for each sort key, or each {a,b} group", settings.hierarchy),
      switch_flag("-n,--show-nr-samples", "Show each entry's number of samples", settings.nr_samples),
      switch_flag("--show-total-period", "Show each entry's period", settings.periods),
      switch_flag("--show-cpu-utilization", "Split the overhead into sys and usr", settings.cpu_utilization),
      {"--short-names", nullptr, "Show std::vector<…>::push_back, and not the whole name",
       [&settings](const std::string&) { settings.name_width = kShortNameWidth; }},
  };
}

Flags callchain_flags(Settings& settings) {
  return {
      {"-g,--call-graph", "[WORDS]",
       "How callchains are shown, with commas between:\n"
       "graph, fractal, flat, folded or none;\n"
       "a threshold in percent (0.5), then a print limit;\n"
       "caller or callee; function, address or srcline;\n"
       "percent, period or count",
       [&settings](const std::string& words) { apply_call_graph(settings, words); },
       [](const std::string&) { return true; }},
      {"-G,--inverted", nullptr, "Run callchains from caller to callee",
       [&settings](const std::string&) {
         settings.inverted = true;
         settings.report.call_graph.order = ChainOrder::caller;
       }},
  };
}

}  // namespace

void apply_call_graph(Settings& settings, std::string_view words) {
  CallGraphOptions& call_graph = settings.report.call_graph;
  if (const Status status = call_graph.apply(words); !status.ok()) throw UsageError(message_of(status));
  if (settings.inverted) call_graph.order = ChainOrder::caller;
}

void refuse_parent_of_streams(const Settings& settings) {
  if (settings.report.parent && !settings.view.exclude_other)
    throw UsageError("--parent selects streams only together with -x");
}

Flags input_flags(Settings& settings) {
  InputSettings& input = settings.input;
  return {
      {"-i,--input", "FILE", "The profile, in any format; - is standard input (perf.data)",
       [&input](const std::string& path) {
         input.path = path;
         input.is_path_given = true;
       }},
      {"--time", "RANGES", "Only samples in START,END seconds, or in 10%/2 or 0%-10%",
       [&input](const std::string& value) { input.read.times = parse_time_ranges(value); }},
      text_flag("--symfs", "DIR", "Look for binaries under this folder, in place of /", input.symbols.symfs),
      text_flag("--kallsyms", "FILE", "Kernel symbols, in the format of /proc/kallsyms",
                input.symbols.kallsyms),
      text_flag("-k,--vmlinux", "FILE", "The kernel image to take symbols from", input.symbols.vmlinux),
      text_flag("--buildid-dir", "DIR", "perf's cache of binaries (~/.debug)", input.symbols.buildid_dir),
      {"--debuginfod", "[URLS]", "Fetch missing files from these servers ($DEBUGINFOD_URLS)",
       [&input](const std::string& urls) { input.debuginfod = std::make_shared<Debuginfod>(urls); },
       [](const std::string& word) { return word.find("://") != std::string::npos; }},
      switch_flag("--guess-functions", "Group code with no symbols by its unwind tables",
                  input.symbols.guess_functions),
      switch_flag("--demangle", "Demangle symbol names (the default)", input.symbols.demangle),
      switch_flag("--no-demangle", "Show symbol names as the linker has them", input.symbols.demangle, false),
      {"--jobs", "N", "Use up to N threads (one for each CPU)",
       [&input](const std::string& value) { input.jobs = count_in(value, 1); }},
      {"-q,--quiet", nullptr, "Print no headers and no warnings",
       [&settings](const std::string&) { settings.input.quiet = settings.report.quiet = true; }},
      accepted_flag("-f,--force", "Read a file of any owner (always so)"),
      switch_flag("--stdio", "Print text, even on a terminal", input.stdio),
  };
}

Flags view_flags(Settings& settings) {
  ViewOptions& view = settings.view;
  const Flags own = {
      {"--max-stack", "N", "Keep only the N innermost frames of each stack (all)",
       [&view](const std::string& value) { view.max_stack = count_in(value, 1); }},
      switch_flag("-U,--hide-unresolved", "Leave out samples and frames with no symbol",
                  view.hide_unresolved),
      {"-p,--parent", "REGEX", "A sample's parent is its innermost frame that matches",
       [&settings](const std::string& pattern) {
         settings.view.parent = pattern;
         settings.report.parent = true;
       }},
      switch_flag("-x,--exclude-other", "Hide samples that have no parent", view.exclude_other),
      text_flag("--ignore-callees", "REGEX", "Count what a matching function calls as its own",
                view.ignore_callees),
      text_flag("--hide", "REGEX", "Leave matching frames out of stacks", view.hide),
      switch_flag("--show-allocators", "Keep malloc and its kin in the stacks of a heap",
                  view.shows_allocators),
      switch_flag("--inline", "Show inlined functions in callchains (the default for DWARF stacks)",
                  view.inlines, Inlines::expanded),
      switch_flag("--no-inline", "Count inlined functions as those they are in", view.inlines,
                  Inlines::hidden),
      {"--percentage", "absolute|relative", "Whether shares are of all samples or of those shown",
       [&view](const std::string& value) {
         if (value != "absolute" && value != "relative") throw UsageError("give absolute or relative");
         view.relative = value == "relative";
       }},
  };
  Flags filters = filter_flags(view.filters);
  for (Flag& flag : filters) {
    flag.apply = [&settings, apply = flag.apply](const std::string& value) {
      apply(value);
      take_thread_of_path(settings);
    };
  }
  return join({own, filters});
}

Flags hists_flags(Settings& settings) {
  ReportOptions& report = settings.report;
  const Flags own = {
      switch_flag("--children", "Count a sample for its callers too (the default)", report.children),
      switch_flag("--no-children", "Count a sample only where it was taken", report.children, false),
      {"--percent-limit", "PERCENT", "Hide entries and callchains under this share",
       [&report](const std::string& value) {
         report.call_graph.threshold = report.percent_limit = percent_in(value);
       }},
      {"--time-quantum", "DURATION", "The bucket of the time key (100ms)",
       [&settings](const std::string& value) { settings.input.time_quantum = duration_in(value); }},
  };
  return join({field_flags(report), callchain_flags(settings), own, view_flags(settings)});
}

Flags stream_flags(ReportOptions& report) {
  return {
      {"-n,--max-streams", "N", "The N hottest paths of each event (5)",
       [&report](const std::string& value) { report.max_entries = count_in(value); }},
      {"--by", "KEY",
       "When frames are the same: function, srcline or address\n(function, or srcline for branches)",
       [&report](const std::string& value) { report.call_graph.frame_key = frame_key_in(value); }},
      switch_flag("--no-branch-stack", "Use callchains, even if there are branches", report.branch_stack,
                  false),
  };
}

Flags pairing_flags(DiffSettings& settings) {
  return {
      {"-e,--event", "NAME", "Compare only this event; or in diff, one for each file",
       [&settings](const std::string& name) { settings.event_names.push_back(name); }},
      switch_flag("--exact-names", "Do not pair f.isra.0 with f, or the like", settings.view.exact_names),
      {"--rename", "OLD=NEW", "Take the binary named OLD for the one named NEW",
       [&settings](const std::string& value) {
         const auto [old_path, new_path] = old_and_new_in(value);
         settings.rename(old_path, new_path);
       }},
  };
}

Flag json_flag(Settings& settings, const char* help) {
  return switch_flag("--json", help, settings.format, "json");
}

Flag one_event_flag(Settings& settings, const char* help) {
  return {"-e,--event", "NAME", help,
          [&settings](const std::string& name) { settings.input.read.events = {name}; }};
}

Flag separator_flag(std::string& separator) {
  return {"-t,--field-separator", "TEXT", "Put this between columns; in a name it becomes a dot",
          [&separator](const std::string& value) {
            if (value.starts_with('.'))
              throw UsageError("a dot cannot separate fields, as they contain dots");
            separator = value;
          }};
}

Flag tui_flag(bool& tui) { return switch_flag("--tui", "Open the browser (the default on a terminal)", tui); }

}  // namespace cli
