#include <exception>

#include "base/errors.hpp"
#include "base/output_file.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "flags/shared_flags.hpp"
#include "model/profile.hpp"
#include "model/view_settings.hpp"
#include "render/page/page.hpp"

namespace cli {
namespace {

constexpr const char* kExportExamples = R"(Examples:
  perfhist export -i perf.data --to pprof -o profile.pb.gz     For pprof, or as a baseline that needs no binaries
  perfhist export -i host*.pb.gz --to pprof -o fleet.pb.gz     Merge
  perfhist export -i perf.data --to folded | flamegraph.pl     Folded stacks
  perfhist export -i perf.data --to html -o profile.html       A flame graph and tables, in one file)";

void write_with_library(Profile& profile, const ph_write_opts& opts, OutputFile& file) {
  struct Sink {
    OutputFile& file;
    std::exception_ptr failure;
  } sink{file};
  const auto write = [](void* self, const void* bytes, std::size_t size) {
    try {
      static_cast<Sink*>(self)->file.write({static_cast<const char*>(bytes), size});
      return 0;
    } catch (...) {
      static_cast<Sink*>(self)->failure = std::current_exception();
      return 1;
    }
  };
  const int code = ph_evlist__write(profile.evlist().handle(), write, &sink, &opts);
  if (sink.failure) std::rethrow_exception(sink.failure);
  check(code);
}

struct Export {
  InputSettings input;
  ViewSettings view;
  std::vector<std::string> paths;
  std::string format, output = "-";
  std::optional<std::string> event_name;
  bool lines = false;

  Flags flags() {
    const Flags own = {
        {"-i,--input", "FILE", "The profiles to merge, in any format (perf.data)",
         [this](const std::string& path) { paths.push_back(path); }, nullptr, true},
        text_flag("--to", "FORMAT", "pprof, folded or html", format),
        text_flag("-o,--output", "FILE", "Where to write (standard output)", output),
        text_flag("-e,--event", "NAME", "Only this event. Folded text has one: the default or first",
                  event_name),
        switch_flag("--lines", "Look up the source line of each frame", lines),
    };
    return join({own, without_clashes(join({input_flags(input), view_flags(view)}), own, {"--percentage"})});
  }

  Page page_of(Profile& profile) const {
    const Event& first = profile.event_named(event_name);
    Page page{{{name_of_files(paths), &profile.evlist()}}, {{first}}, view};
    for (const Event& event : profile.events()) {
      if (&event != &first && !event_name) page.events.push_back({event});
    }
    return page;
  }

  int run(Output& out) {
    if (format != "pprof" && format != "folded" && format != "html")
      throw UsageError("name the format with --to pprof, --to folded or --to html");
    if (format == "html" && lines)
      throw UsageError("a page shows functions, so --lines does not go with --to html");
    if (paths.empty()) paths.push_back(input.path);
    const std::uint32_t context =
        format == "pprof" ? PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_LABELS | PH_DIM_CPU : 0;
    const Needs needs =
        format == "html" ? page_needs(view) : Needs{PH_DIM_CALLCHAIN | context | view.needs()};
    const std::uint32_t frame_key = lines ? PH_BY_SRCLINE : PH_BY_FUNCTION;
    reject_before_reading(needs, [&](Evlist& evlist) { EvlistStreams(evlist, 0, view.opts(frame_key)); });
    OutputFile file(output);
    if (format != "folded" && file.is_terminal())
      throw UsageError(format + " is not for a terminal; name a file with -o");

    Profile profile(input, needs, paths, start_progress_bar);
    if (profile.truncation() && file.replaces_one())
      throw std::runtime_error(*profile.truncation() + "; " + output + " is left as it was");
    if (format == "folded" && !event_name && profile.events().size() > 1) {
      profile.add_warning(std::string("folded text holds one event, so it has only ") +
                          profile.event_named({}).info.name + " of " + profile.event_names() +
                          "; choose with --event");
    }
    const ph_view_opts opts = view.opts(frame_key, profile.recorded());
    return show({&profile, 1}, out, [&] {
      if (format == "html") return write_page(page_of(profile), file);
      write_with_library(profile,
                         {.sz = sizeof(ph_write_opts),
                          .format = format.c_str(),
                          .event = event_name ? event_name->c_str() : nullptr,
                          .view = &opts},
                         file);
      file.commit();
    });
  }
};

}  // namespace

Command export_command() {
  const auto job = std::make_shared<Export>();
  return {"export", "Merge profiles, and write them in another format", kExportExamples, job->flags(),
          [job](Output& out) { return job->run(out); }};
}

}  // namespace cli
