#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "errors.hpp"
#include "names.hpp"
#include "numbers.hpp"
#include "printable.hpp"
#include "profile_json.hpp"
#include "view_flags.hpp"

namespace cli {
namespace {

constexpr const char* kExamples = R"(Examples:
  perfhist streams                         The five hottest paths of ./perf.data
  perfhist streams -i app.data -n 20       The twenty hottest
  perfhist streams --max-stack 3           The hottest functions, each with its two nearest callers
  perfhist streams -n 1000 --folded        Lines for a flame graph)";

constexpr std::uint32_t kFrameKey = PH_BY_FUNCTION;

void print_text(Output& out, const EvselStreams& streams, bool headers, bool relative) {
  const ph_evsel_streams_info info = streams.info();
  std::string& text = out.text();
  if (headers) {
    append_event_header(text, info.name, relative ? info.visible_count : info.count,
                        relative ? info.visible_period : info.period);
    out.line(fmt::format("# Streams: the hottest {} of {}, innermost frame first\n#", streams.nr_streams(),
                         info.nr_paths));
  }
  for (std::uint32_t index = 0; index < streams.nr_streams(); ++index) {
    const ph_stream stream = streams.stream(index);
    text += fmt::format("stream {}: ", index + 1);
    append_percent(text, stream.period, info.base);
    out.line(fmt::format(", samples: {}, period: {}", stream.count, stream.period));
    for (std::uint32_t depth = 0; depth < stream.nr_frames; ++depth) {
      const ph_frame frame = streams.frame(index, depth);
      text += "    ";
      append_frame(text, frame, kFrameKey);
      if (*frame.dso != '\0') {
        text += "  (";
        append_printable(text, frame.dso);
        text += ')';
      }
      out.line();
    }
    out.line();
  }
}

void print_folded(Output& out, const EvselStreams& streams) {
  std::string& text = out.text();
  for (std::uint32_t index = 0; index < streams.nr_streams(); ++index) {
    const ph_stream stream = streams.stream(index);
    for (std::uint32_t depth = stream.nr_frames; depth-- > 0;) {
      const auto start = static_cast<std::ptrdiff_t>(text.size());
      append_frame(text, streams.frame(index, depth), kFrameKey);
      std::replace(text.begin() + start, text.end(), ';', ':');  // The format has no way to escape one.
      text += depth > 0 ? ';' : ' ';
    }
    append_integer(text, stream.period);
    out.line();
  }
}

void write_streams(Json& json, const EvselStreams& streams) {
  const ph_evsel_streams_info info = streams.info();
  json.key("samples").integer(info.count);
  json.key("period").integer(info.period);
  json.key("paths").integer(static_cast<std::int64_t>(info.nr_paths));
  json.key("streams").begin_array();
  for (std::uint32_t index = 0; index < streams.nr_streams(); ++index) {
    const ph_stream stream = streams.stream(index);
    json.begin_object();
    write_amount(json, stream.count, stream.period, info.base);
    json.key("frames").begin_array();
    for (std::uint32_t depth = 0; depth < stream.nr_frames; ++depth) {
      write_frame(json, streams.frame(index, depth), kFrameKey);
    }
    json.end_array();
    json.end_object();
  }
  json.end_array();
}

struct Streams {
  InputFlags input;
  ViewFlags view;
  std::uint32_t max_streams = 5;
  std::optional<std::string> event_name;
  bool folded = false;
  bool json = false;

  Flags flags() {
    const Flags own = {
        {"-n,--max-streams", "N", "Show the N hottest paths of each event (5)",
         [this](const std::string& value) { max_streams = parse_count(value); }},
        text_flag("-e,--event", "NAME", "Show only this event", event_name),
        switch_flag("--folded", "Print only lines of the form root;...;leaf PERIOD", folded),
        switch_flag("--json", "Print JSON", json),
    };
    return join({input.flags(), own, view.flags()});
  }

  std::vector<Event> chosen_events(const Profile& profile) const {
    std::vector<Event> chosen;
    std::string names;
    for (const Event& event : profile.events()) {
      if (!event_name || *event_name == event.info.name) chosen.push_back(event);
      names.append(names.empty() ? "; it has " : ", ").append(event.info.name);
    }
    if (event_name && chosen.empty()) {
      throw std::runtime_error(
          fmt::format("{} has no samples of '{}'{}", profile.path(), *event_name, names));
    }
    return chosen;
  }

  int run(Output& out) const {
    if (folded && json) throw UsageError("--folded and --json exclude each other");
    if (view.parent && !view.exclude_other)
      throw UsageError("--parent selects streams only together with -x");
    const Needs needs{.dimensions = PH_DIM_CALLCHAIN | view.needs()};
    const auto create_streams = [&](Evlist& evlist) {
      return EvlistStreams(evlist, max_streams, view.opts(kFrameKey));
    };
    reject_before_reading(needs, create_streams);

    Profile profile(input, needs);
    const std::vector<Event> events = chosen_events(profile);
    const EvlistStreams streams = create_streams(profile.evlist());
    return profile.show(out, [&] {
      if (json) {
        print_events_json(out, profile, events, [&](Json& writer, const Event& event) {
          write_streams(writer, streams.entry(event.index));
        });
        return;
      }
      for (const Event& event : events) {
        const EvselStreams of_event = streams.entry(event.index);
        folded ? print_folded(out, of_event) : print_text(out, of_event, !input.quiet, view.relative);
      }
    });
  }
};

}  // namespace

Command streams_command() {
  const auto streams = std::make_shared<Streams>();
  return {"streams", "Show the hottest whole call paths of each event", kExamples, streams->flags(),
          [streams](Output& out) { return streams->run(out); }};
}

}  // namespace cli
