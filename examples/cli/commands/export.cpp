#include <fmt/format.h>

#include <algorithm>

#include "base/errors.hpp"
#include "base/output_file.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/shared_flags.hpp"
#include "model/default_input.hpp"

namespace cli {
namespace {

constexpr const char* kExportExamples = R"(Examples:
  perfhist export -i perf.data --to pprof -o profile.pb.gz     For pprof, or as a baseline that needs no binaries
  perfhist export -i host*.pb.gz --to pprof -o fleet.pb.gz     Merge
  perfhist export -i perf.data --to otlp -o profile.otlp       For an OpenTelemetry collector
  perfhist export -i perf.data --to folded | flamegraph.pl     Folded stacks
  perfhist export -i perf.data --to html -o profile.html       A flame graph and tables, in one file)";

void warn_of_other_events(ProfileFile& profile) {
  const std::vector<Evsel*>& events = profile.events();
  if (events.size() < 2) return;
  std::vector<std::string_view> names(events.size());
  std::ranges::transform(events, names.begin(), &Evsel::name);
  const auto by_default = std::ranges::find_if(events, &Evsel::is_default);
  profile.add_warning(fmt::format("folded text holds one event, so it has only {} of {}; choose with --event",
                                  by_default != events.end() ? (*by_default)->name() : names[0],
                                  fmt::join(names, ", ")));
}

struct Export : Settings {
  std::vector<std::string> paths;
  std::string output = "-";
  std::vector<std::string> source_dirs;
  bool source = false, lines = false;

  Flags flags() {
    const Flags own = {
        {"-i,--input", "FILE", "The profiles to merge, in any format (perf.data)",
         [this](const std::string& path) { paths.push_back(path); }, nullptr, true},
        text_flag("--to", "FORMAT", "pprof, otlp, folded or html", format),
        text_flag("-o,--output", "FILE", "Where to write (standard output)", output),
        text_flag("-e,--event", "NAME", "Only this event. Folded text has one: the default or first", event),
        switch_flag("--lines", "Look up the source line of each frame", lines),
        switch_flag("--source", "Put the source of the hottest functions into a page", source),
        {"--source-dir", "DIR", "With --source, look for sources under this folder",
         [this](const std::string& folder) { source_dirs.push_back(folder); }},
        switch_flag("--addresses", "In pprof or OTLP, write addresses and build ids but no names", addresses),
        switch_flag("--times", "In OTLP, write the time of each sample", times),
        text_flag("--service", "NAME", "OTLP's service.name (the program's name)", service),
    };
    return join({own, without_clashes(join({input_flags(*this), view_flags(*this), event_flags(*this),
                                            span_flags(*this)}),
                                      own)});
  }

  int run() {
    if (format != "pprof" && format != "otlp" && format != "folded" && format != "html")
      throw UsageError("name the format with --to pprof, --to otlp, --to folded or --to html");
    if (format == "html" && lines)
      throw UsageError("a page shows functions, so --lines does not go with --to html");
    if (format != "html" && view.relative)
      throw UsageError("a stored profile has no shares, so --percentage relative goes only with --to html");
    if (format != "pprof" && format != "otlp" && addresses)
      throw UsageError("--addresses goes only with --to pprof or --to otlp");
    if (format != "otlp" && (times || !service.empty()))
      throw UsageError("--times and --service go only with --to otlp");
    if (times && paths.size() > 1)
      throw UsageError("--times takes one profile, as the clocks of several have nothing in common");
    if (source ? format != "html" : !source_dirs.empty())
      throw UsageError("--source needs --to html, and --source-dir needs --source");
    if (addresses && lines) throw UsageError("--addresses and --lines exclude each other");
    if (paths.empty()) {
      choose_default_input(input);
      paths.push_back(input.path);
    }
    if (times && !event) input.prefer_wall();
    if (lines) view.frame_key = FrameKey::srcline;
    if (source) report.annotation = AnnotationOptions{.max_functions = 0, .source_dirs = source_dirs};
    ReportPlan plan = take_usage(plan_profile(*this));
    // The clocks of several recordings have nothing in common.
    if (paths.size() > 1) plan.dimensions &= ~dimension::time_log;
    OutputFile file(output, format, paths);
    if (format != "folded" && file.is_terminal())
      throw UsageError(format + " is not for a terminal; name a file with -o");

    ProfileFile& profile = files_kept_until_exit().emplace_back(input, plan, paths, start_progress_bar);
    if (profile.truncation() && file.replaces_one())
      throw std::runtime_error(*profile.truncation() + "; " + output + " is left as it was");
    if (format == "folded" && !event) warn_of_other_events(profile);
    if (input.read.wall == Wall::if_recorded && profile.events().size() == 1 &&
        profile.events()[0]->has_spans())
      profile.add_warning("with switch records, --times writes only wall time; name any other event with -e");
    if (paths.size() > 1) profile.name += fmt::format(" and {} more", paths.size() - 1);
    if (format != "html") show_inlines_if_unwound(view, profile.events());
    return show({&profile, 1}, [&] { save_output(writer_of({profile}, *this), file); });
  }
};

}  // namespace

Command export_command() {
  const auto job = std::make_shared<Export>();
  return {"export", "Merge profiles, and write them in another format", kExportExamples, job->flags(),
          [job] { return job->run(); }};
}

}  // namespace cli
