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

constexpr const char* kRequestsExamples =
    R"(The spans are Chrome's trace-event JSON, on the clock of `perf record -k mono`. A recording with switch
records is explained by wall time, unless -e names an event.

Examples:
  perfhist requests --spans trace.json                The slowest 1% of each name against the rest
  perfhist requests --spans trace.json --slow 50ms    Those that took longer than that
  perfhist requests --spans trace.json --name query   Only the spans of one name
  perfhist report --spans trace.json --request 1234 --wall --percentage relative   One request alone)";

struct RequestsJob : Settings {
  RequestsOptions requests;

  Flags flags() {
    const Flags own = {
        one_event_flag(*this, "Explain by this event"),
        {"--slow", "DURATION", "Slow is above this, such as 50ms (the slowest 1%)",
         [this](const std::string& value) { requests.slow_above = duration_in(value); }},
        text_flag("--name", "NAME", "Only the requests, or inner spans, of this name", requests.name),
        {"-n,--names", "N", "Show the N names that take most time (20; in JSON all)",
         [this](const std::string& value) { report.max_entries = count_in(value, 1); }},
        json_flag(*this),
    };
    return join(
        {input_flags(*this), span_flags(*this), own,
         without_clashes(view_flags(*this), own, {"--percentage"}),
         without_clashes(event_flags(*this), own, {"--critical-path", "--latency", "--field", "--weight"})});
  }

  int run() {
    if (input.spans.empty()) throw UsageError("name a file of spans with --spans");
    if (input.read.times.size() > 1)
      throw UsageError("requests are of one range of time, as a gap would look like a wait");
    report.subject = Subject::requests;
    report.requests = requests;
    choose_default_input(input);
    const ProfileFile& profile = read_one_event(*this);
    return show({&profile, 1}, [&] { print_output(writer_of({profile}, *this)); });
  }
};

}  // namespace

Command requests_command() {
  const auto job = std::make_shared<RequestsJob>();
  return {"requests", "Explain why the slow requests are slow", kRequestsExamples, job->flags(),
          [job] { return job->run(); }};
}

}  // namespace cli
