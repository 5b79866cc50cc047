#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "flags/shared_flags.hpp"
#include "model/stream_settings.hpp"
#include "render/json/profile_json.hpp"
#include "render/json/streams_json.hpp"
#include "render/text/streams_text.hpp"

namespace cli {
namespace {

constexpr const char* kStreamsExamples = R"(Examples:
  perfhist streams                         The five hottest paths of ./perf.data
  perfhist streams -i app.data -n 20       The twenty hottest
  perfhist streams --max-stack 3           The hottest functions, each with its two nearest callers
  perfhist streams -n 1000 --folded        Lines for a flame graph)";

struct Streams {
  InputSettings input;
  ViewSettings view;
  StreamSettings streams;
  std::optional<std::string> event_name;
  bool folded = false;
  bool json = false;

  Flags flags() {
    const Flags own = {
        text_flag("-e,--event", "NAME", "Show only this event", event_name),
        switch_flag("--folded", "Print only lines of the form root;...;leaf PERIOD", folded),
        switch_flag("--json", "Print JSON", json),
    };
    return join({input_flags(input), stream_flags(streams), own, view_flags(view)});
  }

  int run(Output& out) const {
    if (folded && json) throw UsageError("--folded and --json exclude each other");
    Profile profile(input, streams.needs(view), input.path, start_progress_bar);
    const ph_view_opts opts =
        streams.opts(view, event_name ? profile.event_named(event_name).info.flags : profile.recorded());
    const std::vector<Event> events =
        event_name ? std::vector{profile.event_named(event_name)} : profile.events_with(opts.table);
    const EvlistStreams found(profile.evlist(), streams.max_streams, opts);
    return show({&profile, 1}, out, [&] {
      if (json) {
        return print_events_json(out, profile, events, [&](Json& writer, const Event& event) {
          write_streams(writer, found.entry(event.index), opts);
        });
      }
      for (const Event& event : events) {
        const EvselStreams of_event = found.entry(event.index);
        folded ? print_folded(out, of_event, opts) : print_streams(out, of_event, opts, !input.quiet);
      }
    });
  }
};

}  // namespace

Command streams_command() {
  const auto streams = std::make_shared<Streams>();
  return {"streams", "Show the hottest whole call paths of each event", kStreamsExamples, streams->flags(),
          [streams](Output& out) { return streams->run(out); }};
}

}  // namespace cli
