#include <sys/ioctl.h>
#include <unistd.h>

#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/shared_flags.hpp"
#include "flags/values.hpp"
#include "model/default_input.hpp"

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

struct TimelineJob : Settings {
  std::optional<std::uint32_t> nr_slices;

  Flags flags() {
    const Flags own = {
        {"-e,--event", "NAME", "Show this event",
         [this](const std::string& name) { input.read.events = {name}; }},
        {"-n,--threads", "N", "Draw the N busiest threads (8)",
         [this](const std::string& value) { report.timeline.max_listed = count_in(value, 1); }},
        {"--slices", "N", "Cut the run into N columns (as many as fit)",
         [this](const std::string& value) { nr_slices = count_in(value, 1); }},
        json_flag(*this),
    };
    return join({input_flags(*this), span_flags(*this), own,
                 without_clashes(view_flags(*this), own, {"--percentage"}),
                 without_clashes(event_flags(*this), own, {"--critical-path", "--latency"})});
  }

  int run() {
    if (input.read.times.size() > 1)
      throw UsageError("a timeline is of one range of time, as a gap would look like a stall");
    report.subject = Subject::timeline;
    report.timeline.nr_slices =
        nr_slices.value_or(is_json() ? report.timeline.nr_slices : columns_of_terminal());
    const bool names_event = !input.read.events.empty();
    if (!names_event) input.prefer_wall();
    const ReportPlan plan = take_usage(plan_profile(*this));
    choose_default_input(input);
    const ProfileFile& profile = read_file(input, plan, input.path);
    if (names_event && !profile.events().empty()) event = profile.events()[0]->name();
    return show({&profile, 1}, [&] { print_output(writer_of({profile}, *this)); });
  }
};

}  // namespace

Command timeline_command() {
  const auto job = std::make_shared<TimelineJob>();
  return {"timeline", "Show when threads ran, and find and explain the spikes", kTimelineExamples,
          job->flags(), [job] { return job->run(); }};
}

}  // namespace cli
