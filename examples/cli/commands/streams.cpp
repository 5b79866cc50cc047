#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/shared_flags.hpp"
#include "model/default_input.hpp"

namespace cli {
namespace {

constexpr const char* kStreamsExamples = R"(Examples:
  perfhist streams                         The five hottest paths of ./perf.data
  perfhist streams -i app.data -n 20       The twenty hottest
  perfhist streams --max-stack 3           The hottest functions, each with its two nearest callers
  perfhist streams -n 1000 --folded        Lines for a flame graph)";

struct Streams : Settings {
  bool folded = false;

  Flags flags() {
    const Flags own = {
        text_flag("-e,--event", "NAME", "Show only this event", event),
        switch_flag("--folded", "Print only lines of the form root;...;leaf PERIOD", folded),
        json_flag(*this),
    };
    return join({input_flags(*this), stream_flags(report), own, view_flags(*this), event_flags(*this),
                 span_flags(*this)});
  }

  int run() {
    if (folded && is_json()) throw UsageError("--folded and --json exclude each other");
    report.subject = Subject::streams;
    report.preamble = false;
    if (folded) report.call_graph.layout = CallGraphOptions::Layout::folded;
    choose_default_input(input);
    refuse_parent_of_streams(*this);
    const ProfileFile& profile = read_file(input, take_usage(plan_profile(*this)), input.path);
    return show({&profile, 1}, [&] { print_output(writer_of({profile}, *this)); });
  }
};

}  // namespace

Command streams_command() {
  const auto streams = std::make_shared<Streams>();
  return {"streams", "Show the hottest whole call paths of each event", kStreamsExamples, streams->flags(),
          [streams] { return streams->run(); }};
}

}  // namespace cli
