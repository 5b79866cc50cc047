#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_call.hpp"
#include "flags/shared_flags.hpp"
#include "model/default_input.hpp"

namespace cli {
namespace {

constexpr const char* kStreamsExamples = R"(Examples:
  perfhist streams                         The five hottest paths of ./perf.data
  perfhist streams -i app.data -n 20       The twenty hottest
  perfhist streams --max-stack 3           The hottest functions, each with its two nearest callers
  perfhist streams -n 1000 --folded        Lines for a flame graph)";

struct Streams : ReportSettings {
  InputSettings input;
  std::optional<std::string> event_name;
  bool folded = false;

  Flags flags() {
    const Flags own = {
        text_flag("-e,--event", "NAME", "Show only this event", event_name),
        switch_flag("--folded", "Print only lines of the form root;...;leaf PERIOD", folded),
        switch_flag("--json", "Print JSON", json),
    };
    return join({input_flags(input), stream_flags(streams), own, view_flags(hists.view),
                 event_flags(input, hists.view)});
  }

  int run(Output& out) {
    if (folded && json) throw UsageError("--folded and --json exclude each other");
    subject = Subject::kStreams;
    quiet = input.quiet;
    choose_default_input(input);
    preamble = false;
    if (folded) hists.callchain.mode = CallchainSettings::Mode::kFolded;
    ProfileFile profile(input, stream_needs(streams, hists.view), input.path, start_progress_bar);
    profile.chosen_event = event_name;
    return show({&profile, 1}, out, [&] { WriteCall(*this, profile).print(out); });
  }
};

}  // namespace

Command streams_command() {
  const auto streams = std::make_shared<Streams>();
  return {"streams", "Show the hottest whole call paths of each event", kStreamsExamples, streams->flags(),
          [streams](Output& out) { return streams->run(out); }};
}

}  // namespace cli
