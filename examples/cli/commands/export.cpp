#include "base/errors.hpp"
#include "base/output_file.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_call.hpp"
#include "flags/shared_flags.hpp"
#include "model/default_input.hpp"

namespace cli {
namespace {

constexpr const char* kExportExamples = R"(Examples:
  perfhist export -i perf.data --to pprof -o profile.pb.gz     For pprof, or as a baseline that needs no binaries
  perfhist export -i host*.pb.gz --to pprof -o fleet.pb.gz     Merge
  perfhist export -i perf.data --to folded | flamegraph.pl     Folded stacks
  perfhist export -i perf.data --to html -o profile.html       A flame graph and tables, in one file)";

struct Export : ReportSettings {
  InputSettings input;
  std::vector<std::string> paths;
  std::string format, output = "-";
  std::optional<std::string> event_name;
  std::vector<std::string> source_dirs;
  bool source = false, lines = false, addresses = false, plain_types = false;

  Flags flags() {
    const Flags own = {
        {"-i,--input", "FILE", "The profiles to merge, in any format (perf.data)",
         [this](const std::string& path) { paths.push_back(path); }, nullptr, true},
        text_flag("--to", "FORMAT", "pprof, folded or html", format),
        text_flag("-o,--output", "FILE", "Where to write (standard output)", output),
        text_flag("-e,--event", "NAME", "Only this event. Folded text has one: the default or first",
                  event_name),
        switch_flag("--lines", "Look up the source line of each frame", lines),
        switch_flag("--source", "Put the source of the hottest functions into a page", source),
        {"--source-dir", "DIR", "With --source, look for sources under this folder",
         [this](const std::string& folder) { source_dirs.push_back(folder); }},
        switch_flag("--addresses", "In pprof, write addresses and build ids but no names", addresses),
        switch_flag("--plain-types", "In pprof, write _ for - and : in the names of events", plain_types),
    };
    return join({own, without_clashes(
                          join({input_flags(input), view_flags(hists.view), event_flags(input, hists.view)}),
                          own, {"--percentage"})});
  }

  int run(Output& out) {
    const ViewSettings& view = hists.view;
    if (format != "pprof" && format != "folded" && format != "html")
      throw UsageError("name the format with --to pprof, --to folded or --to html");
    if (format == "html" && lines)
      throw UsageError("a page shows functions, so --lines does not go with --to html");
    if (format != "pprof" && (addresses || plain_types))
      throw UsageError("--addresses and --plain-types go only with --to pprof");
    if (source ? format != "html" : !source_dirs.empty())
      throw UsageError("--source needs --to html, and --source-dir needs --source");
    if (addresses && lines) throw UsageError("--addresses and --lines exclude each other");
    if (paths.empty()) {
      choose_default_input(input);
      paths.push_back(input.path);
    }
    const std::uint32_t context =
        format == "pprof" ? PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_LABELS | PH_DIM_CPU : 0;
    Needs needs = format == "html" ? page_needs(view) : Needs{PH_DIM_CALLCHAIN | context | view.needs()};
    // The clocks of several recordings have nothing in common.
    if (format == "html" && paths.size() == 1) needs.dimensions |= PH_DIM_TIME_LOG;
    const std::uint32_t frame_key = lines ? PH_BY_SRCLINE : PH_BY_FUNCTION;
    reject_before_reading(needs, [&](Evlist& evlist) { EvlistStreams(evlist, 0, view.opts(frame_key)); });
    OutputFile file(output);
    if (format != "folded" && file.is_terminal())
      throw UsageError(format + " is not for a terminal; name a file with -o");

    ProfileFile profile(input, needs, paths, start_progress_bar);
    if (profile.truncation() && file.replaces_one())
      throw std::runtime_error(*profile.truncation() + "; " + output + " is left as it was");
    if (format == "folded" && !event_name && profile.events.size() > 1) {
      profile.add_warning(std::string("folded text holds one event, so it has only ") +
                          profile.event_named({}).info.name + " of " + profile.event_names() +
                          "; choose with --event");
    }
    profile.chosen_event = event_name;
    const std::string title = name_of_several(paths[0], paths.size());
    WriteCall call(*this, profile);
    call.view = view.opts(frame_key, format != "html" ? recorded_by(profile.events) : 0);
    call.opts.format = format.c_str();
    call.opts.name = title.c_str();
    const std::vector<const char*> folders = null_terminated(source_dirs);
    const ph_annotation_opts annotation{.sz = sizeof annotation, .source_dirs = folders.data()};
    if (source) call.opts.annotation = &annotation;
    if (addresses) call.opts.flags |= PH_WRITE_ADDRESSES;
    if (plain_types) call.opts.flags |= PH_WRITE_PLAIN_TYPES;
    return show({&profile, 1}, out, [&] { call.save(file); });
  }
};

}  // namespace

Command export_command() {
  const auto job = std::make_shared<Export>();
  return {"export", "Merge profiles, and write them in another format", kExportExamples, job->flags(),
          [job](Output& out) { return job->run(out); }};
}

}  // namespace cli
