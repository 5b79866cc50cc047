#include <sys/ioctl.h>
#include <unistd.h>

#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_call.hpp"
#include "flags/shared_flags.hpp"
#include "model/default_input.hpp"
#include "report/base/parse.hpp"
#include "report/model/timeline.hpp"

namespace cli {
namespace {

constexpr const char* kTimelineExamples =
    R"(A recording with switch records is shown by wall time, unless -e names an event.

Examples:
  perfhist timeline                        The busiest threads of ./perf.data, and its spikes
  perfhist timeline -i app.data -n 20      Twenty threads
  perfhist timeline --time 10%-30%         A closer look at one stretch
  perfhist timeline --json                 For a script)";

/// What is left of a terminal's width, after a thread's name and its total.
std::uint32_t columns_of_terminal() {
  constexpr std::uint32_t kBesideBars = 40, kUsual = 80, kLeast = 20;
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return kUsual;
  return std::max<std::uint32_t>(size.ws_col, kBesideBars + kLeast) - kBesideBars;
}

struct TimelineJob : ReportSettings {
  InputSettings input;
  ph_timeline_opts shape{.sz = sizeof shape};

  Flags flags() {
    const Flags own = {
        {"-e,--event", "NAME", "Show this event", [this](const std::string& name) { input.events = {name}; }},
        {"-n,--threads", "N", "Draw the N busiest threads (8)",
         [this](const std::string& value) { shape.max_listed = parse_count(value, 1); }},
        {"--slices", "N", "Cut the run into N columns (as many as fit)",
         [this](const std::string& value) { shape.nr_slices = parse_count(value, 1); }},
        switch_flag("--json", "Print JSON", json),
    };
    return join({input_flags(input), own, without_clashes(view_flags(hists.view), own, {"--percentage"}),
                 event_flags(input, hists.view)});
  }

  int run(Output& out) {
    if (input.times.size() > 1)
      throw UsageError("a timeline is of one range of time, as a gap would look like a stall");
    subject = Subject::kTimeline;
    quiet = input.quiet;
    if (shape.nr_slices == 0 && !json) shape.nr_slices = columns_of_terminal();
    if (input.events.empty() && input.fields.empty() && !input.weight)
      input.read_flags |= PH_READ_WALL_IF_RECORDED;
    Needs needs{PH_DIM_TIME_LOG | PH_DIM_CALLCHAIN | PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_LABELS |
                hists.view.needs()};
    needs.all_symbols = hists.view.filters.filters().empty() && hists.view.inlines != false;
    const ph_view_opts view = hists.view.opts(PH_BY_FUNCTION);
    shape.view = &view;
    reject_before_reading(needs, [&](Evlist& evlist) { Timeline(evlist.add_evsel(), shape); });
    shape.view = nullptr;
    choose_default_input(input);
    ProfileFile profile(input, needs, input.path, start_progress_bar);
    if (!input.events.empty() && !profile.events.empty()) profile.chosen_event = profile.events[0].info.name;
    WriteCall call(*this, profile);
    call.opts.timeline = &shape;
    return show({&profile, 1}, out, [&] { call.print(out); });
  }
};

}  // namespace

Command timeline_command() {
  const auto job = std::make_shared<TimelineJob>();
  return {"timeline", "Show when threads ran, and find and explain the spikes", kTimelineExamples,
          job->flags(), [job](Output& out) { return job->run(out); }};
}

}  // namespace cli
