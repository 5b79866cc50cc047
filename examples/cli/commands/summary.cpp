#include <algorithm>
#include <filesystem>
#include <fstream>
#include <memory>
#include <perfhist/hists.hpp>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/shared_flags.hpp"
#include "flags/values.hpp"
#include "live/first_recording.hpp"
#include "model/default_input.hpp"

namespace cli {
namespace {

constexpr const char* kSummaryExamples = R"(Examples:
  perfhist summary                      What matters in ./perf.data, on one screen
  perfhist summary -i app.pb.gz         The same for any other profile
  perfhist summary --max-bytes 1500     For a ticket or a prompt
  perfhist summary --json               For a script, with whole names)";

constexpr const char* kRunExamples =
    R"(It records with perf, keeps the recording for the other commands, and prints its summary.

Examples:
  perfhist run -- ./app input.txt       Why is this slow?
  perfhist run -- make -j2              With all that it starts
  perfhist run -p 1234 --seconds 10     A running process; without --seconds, until Ctrl-C)";

constexpr const char* kJavaFlags =
    "for Java's functions, start it with -XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
    "-XX:+DumpPerfMapAtExit -XX:-MethodFlushing";

struct SummaryJob : Settings {
  Flags own_flags() {
    return {{"--max-bytes", "N", "Keep the text within so many bytes (4000)",
             [this](const std::string& value) { report.max_bytes = count_in(value, 256); }},
            json_flag(*this)};
  }

  Flags flags() {
    const Flags own = join({{one_event_flag(*this, "Of this event")}, own_flags()});
    return join({input_flags(*this), own, without_clashes(view_flags(*this), own, {"--percentage"}),
                 span_flags(*this)});
  }

  ProfileFile& read() {
    report.subject = Subject::summary;
    return read_one_event(*this);
  }

  int print(const ProfileFile& profile) {
    return show({&profile, 1}, [&] { print_output(writer_of({profile}, *this)); });
  }
};

struct RunJob : SummaryJob {
  std::vector<std::string> command;
  std::optional<std::uint32_t> pid, seconds;

  Flags flags() {
    const Flags own = {
        {"-p,--pid", "PID", "Record this running process",
         [this](const std::string& value) { pid = count_in(value, 1); }},
        {"--seconds", "N", "Stop after so long",
         [this](const std::string& value) { seconds = count_in(value, 1); }},
        text_flag("-o,--output", "FILE", "Where to keep the recording (perf.data)", input.path)};
    return join({own, own_flags()});
  }

  static bool lacks_java_names(const ProfileFile& profile) {
    const auto has_jvm = [](Evsel* event) {
      const Hists objects = take(create_hists(*event, {.sort = "dso", .children = true}));
      return std::ranges::any_of(objects,
                                 [](const Hists::Item& each) { return each.key().text == "libjvm.so"; });
    };
    return std::ranges::count(profile.evlist->warning_infos(), WarningCode::missing_jit_file,
                              &WarningInfo::code) > 0 &&
           std::ranges::any_of(profile.events(), has_jvm);
  }

  int run() {
    if (command.empty() == !pid || pid > INT32_MAX)
      throw UsageError("name a command after --, or a process with -p");
    if (input.path == "-") throw UsageError("-o must name a file, as the recording is read again");
    for (const std::string& path : {input.path, input.path + ".old"}) {
      if (std::filesystem::exists(path) && !is_recording(path))
        throw UsageError(path + " is no recording, so it is left as it is; name another file with -o");
    }
    const live::Streams streams = is_json() ? live::Streams::output_to_errors : live::Streams::inherited;
    const std::optional<std::string> failure =
        live::record_to(input.path, command, streams, static_cast<int>(pid.value_or(0)), seconds);
    ProfileFile& profile = read();
    const int code = print(profile);
    if (lacks_java_names(profile)) tell_user(kJavaFlags);
    if (failure) throw std::runtime_error(*failure);
    return code;
  }

  static bool is_recording(const std::string& path) {
    std::string magic(8, '\0');
    return std::filesystem::is_regular_file(path) &&
           (!std::ifstream(path).read(magic.data(), 8) ? std::filesystem::is_empty(path)
                                                       : magic == "PERFILE2");
  }
};

}  // namespace

Command summary_command() {
  const auto job = std::make_shared<SummaryJob>();
  return {"summary", "Say what matters in a profile, on one screen", kSummaryExamples, job->flags(), [job] {
            choose_default_input(job->input);
            return job->print(job->read());
          }};
}

Command run_command() {
  const auto job = std::make_shared<RunJob>();
  return {"run",
          "Record a slow command or process, and say why it is slow",
          kRunExamples,
          job->flags(),
          [job] { return job->run(); },
          &job->command};
}

}  // namespace cli
