#include "flags/shared_flags.hpp"

#include <fmt/core.h>

#include "base/errors.hpp"
#include "flags/callchain_flags.hpp"
#include "flags/filter_flags.hpp"
#include "flags/time_ranges.hpp"
#include "report/base/parse.hpp"

namespace cli {
namespace {

Flags field_flags(FieldSettings& settings) {
  return {
      text_flag("-s,--sort", "KEYS",
                "Group by these keys (comm,dso,symbol); also pid, tid,\n"
                "tgid, cpu, socket, time, parent, label:KEY, srcline, srcfile,\n"
                "srcfunc, symoff, symbol_size, dso_size, state, the branch\n"
                "keys and a tracepoint's fields. +KEYS adds to them",
                settings.sort),
      text_flag("-F,--fields", "FIELDS",
                "The columns: keys, overhead, overhead_children,\n"
                "overhead_sys, overhead_us, sample, period, and max, p50\n"
                "and p99 of single samples' periods. +FIELDS adds",
                settings.fields),
      switch_flag("--hierarchy", "A level for each sort key, or each {a,b} group", settings.hierarchy),
      switch_flag("-n,--show-nr-samples", "Show each entry's number of samples", settings.nr_samples),
      switch_flag("--show-total-period", "Show each entry's period", settings.total_period),
      switch_flag("--show-cpu-utilization", "Split the overhead into sys and usr", settings.cpu_utilization),
  };
}

}  // namespace

Flags input_flags(InputSettings& settings) {
  return {
      {"-i,--input", "FILE", "The profile, in any format; - is standard input (perf.data)",
       [&settings](const std::string& path) {
         settings.path = path;
         settings.is_path_given = true;
       }},
      {"--time", "RANGES", "Only samples in START,END seconds, or in 10%/2 or 0%-10%",
       [&settings](const std::string& value) { settings.times = parse_time_ranges(value); }},
      text_flag("--symfs", "DIR", "Look for binaries under this folder, in place of /", settings.symfs),
      text_flag("--kallsyms", "FILE", "Kernel symbols, in the format of /proc/kallsyms", settings.kallsyms),
      text_flag("-k,--vmlinux", "FILE", "The kernel image to take symbols from", settings.vmlinux),
      text_flag("--buildid-dir", "DIR", "perf's cache of binaries (~/.debug)", settings.buildid_dir),
      {"--debuginfod", "[URLS]", "Fetch missing files from these servers ($DEBUGINFOD_URLS)",
       [&settings](const std::string& urls) { settings.debuginfod = std::make_shared<Debuginfod>(urls); },
       [](const std::string& word) { return word.find("://") != std::string::npos; }},
      switch_flag("--guess-functions", "Group code with no symbols by its unwind tables",
                  settings.guess_functions),
      switch_flag("--demangle", "Demangle symbol names (the default)", settings.demangle),
      switch_flag("--no-demangle", "Show symbol names as the linker has them", settings.demangle, false),
      {"--jobs", "N", "Use up to N threads (one for each CPU)",
       [&settings](const std::string& value) { settings.jobs = parse_count(value, 1); }},
      switch_flag("-q,--quiet", "Print no headers and no warnings", settings.quiet),
      accepted_flag("-f,--force", "Read a file of any owner (always so)"),
      switch_flag("--stdio", "Print text, even on a terminal", settings.stdio),
  };
}

Flags view_flags(ViewSettings& settings) {
  const Flags own = {
      {"--max-stack", "N", "Keep only the N innermost frames of each stack (all)",
       [&settings](const std::string& value) { settings.max_stack = parse_count(value, 1); }},
      switch_flag("-U,--hide-unresolved", "Leave out samples and frames with no symbol",
                  settings.hide_unresolved),
      text_flag("-p,--parent", "REGEX", "A sample's parent is its innermost frame that matches",
                settings.parent),
      switch_flag("-x,--exclude-other", "Hide samples that have no parent", settings.exclude_other),
      text_flag("--ignore-callees", "REGEX", "Count what a matching function calls as its own",
                settings.ignore_callees),
      switch_flag("--inline", "Show inlined functions in callchains (the default for DWARF stacks)",
                  settings.inlines),
      switch_flag("--no-inline", "Count inlined functions as those they are in", settings.inlines, false),
      {"--percentage", "absolute|relative", "Whether shares are of all samples or of those shown",
       [&settings](const std::string& value) {
         if (value != "absolute" && value != "relative") throw UsageError("give absolute or relative");
         settings.relative = value == "relative";
       }},
  };
  return join({own, filter_flags(settings.filters)});
}

Flags hists_flags(HistsSettings& settings) {
  const Flags own = {
      switch_flag("--children", "Count a sample for its callers too (the default)", settings.children),
      switch_flag("--no-children", "Count a sample only where it was taken", settings.children, false),
      {"--percent-limit", "PERCENT", "Hide entries and callchains under this share",
       [&settings](const std::string& value) {
         settings.callchain.threshold = settings.percent_limit = parse_percent(value);
       }},
      {"--time-quantum", "DURATION", "The bucket of the time key (100ms)",
       [&settings](const std::string& value) { settings.time_quantum = parse_duration(value); }},
  };
  return join(
      {field_flags(settings.fields), callchain_flags(settings.callchain), own, view_flags(settings.view)});
}

Flags stream_flags(StreamSettings& settings) {
  return {
      {"-n,--max-streams", "N", "The N hottest paths of each event (5)",
       [&settings](const std::string& value) { settings.max_streams = parse_count(value); }},
      {"--by", "KEY",
       "When frames are the same: function, srcline or address\n(function, or srcline for branches)",
       [&settings](const std::string& value) { settings.frame_key = parse_frame_key(value); }},
      switch_flag("--no-branch-stack", "Use callchains, even if there are branches", settings.branch_stack,
                  false),
  };
}

Flags pairing_flags(DiffSettings& settings) {
  return {
      {"-e,--event", "NAME", "Compare only this event; or in diff, one for each file",
       [&settings](const std::string& name) { settings.event_names.push_back(name); }},
      switch_flag("--exact-names", "Do not pair f.isra.0 with f, or the like",
                  settings.hists.view.exact_names),
      {"--rename", "OLD=NEW", "Take the binary named OLD for the one named NEW",
       [&settings](const std::string& value) {
         const std::size_t equals = value.find('=');
         if (equals == std::string::npos) throw UsageError(fmt::format("'{}' is not OLD=NEW", value));
         settings.rename(value.substr(0, equals), value.substr(equals + 1));
       }},
  };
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
