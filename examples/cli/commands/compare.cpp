#include <fmt/core.h>

#include <map>
#include <memory>

#include "base/errors.hpp"
#include "commands/commands.hpp"
#include "commands/show.hpp"
#include "commands/write_to.hpp"
#include "flags/shared_flags.hpp"
#include "flags/values.hpp"
#include "live/recorder.hpp"

namespace cli {
namespace {

constexpr const char* kCompareExamples =
    R"(Each run must do a fixed amount of work. If you record them, interleave the two builds.
Exits 3 on a regression, 4 with too little evidence, and otherwise 0.

Examples:
  perfhist compare --run 'old/app input' 'new/app input'
  perfhist compare --run old/app new/app --runs 10 --rule-out 5
  perfhist compare --base base-*.data --new new-*.data --min-effect 3 --markdown)";

constexpr std::uint32_t kUsualRuns = 5;

struct Compare : DiffSettings {
  std::vector<std::string> base, changed, commands;
  std::optional<std::uint32_t> nr_runs;
  Criteria criteria;
  ReportPlan plan;
  std::unique_ptr<Runs> runs;
  std::shared_ptr<ObjectCache> objects_of_run;  // Set while a run is added.
  std::vector<std::string> messages;

  Flags flags() {
    const Flags own = {
        {"--base", "FILE", "Runs of the build to compare with",
         [this](const std::string& path) { base.push_back(path); }, nullptr, true},
        {"--new", "FILE", "Runs of the build to judge",
         [this](const std::string& path) { changed.push_back(path); }, nullptr, true},
        {"--run", "COMMAND", "Or record two shell commands, the old and the new, with perf",
         [this](const std::string& command) { commands.push_back(command); }, nullptr, true},
        {"--runs", "N", "How often to record each of them (5)",
         [this](const std::string& value) { nr_runs = count_in(value, 1); }},
        {"--min-effect", "PERCENT", "The least change to report, of the base's total (1)",
         [this](const std::string& value) { criteria.min_effect = percent_in(value); }},
        {"--alpha", "PERCENT", "The chance of a false alarm to accept (5)",
         [this](const std::string& value) { criteria.alpha = percent_in(value); }},
        {"--rule-out", "PERCENT", "Exit 4 unless a regression of this size is excluded",
         [this](const std::string& value) {
           criteria.rule_out = percent_in(value);
           if (criteria.rule_out == 0) throw UsageError("no number of runs rules out a regression of 0%");
         }},
        switch_flag("--markdown", "Print Markdown", format, "markdown"),
        json_flag(*this),
        text_flag("--html", "FILE", "Also write a page with the verdict and a flame graph", html),
    };
    return join({own, pairing_flags(*this),
                 without_clashes(join({input_flags(*this), view_flags(*this), event_flags(*this)}), own,
                                 {"--input"})});
  }

  void check_usage() const {
    if (commands.empty() && (base.empty() || changed.empty()))
      throw UsageError(
          "name the runs with --base FILE... and --new FILE..., or record them with --run OLD NEW");
    if (commands.empty() && nr_runs) throw UsageError("--runs goes only with --run");
    if (!commands.empty() && (commands.size() != 2 || !base.empty() || !changed.empty()))
      throw UsageError("--run takes two commands, each in quotes, and goes with neither --base nor --new");
    for (const std::string& command : commands) {
      if (command.find_first_not_of(" \t\n") == std::string::npos)
        throw UsageError("a command of --run is empty");
    }
    if (event_names.size() > 1 && event_names.size() != base.size() + changed.size())
      throw UsageError("give --event once, or once for each file");
  }

  /// Only one run is in memory at a time.
  void add_run(const std::string& path, const std::string& name, bool is_new,
               const std::optional<std::string>& event_name) {
    ProfileFile run(input, plan, path, start_progress_bar);
    // A truncated run is refused, because it would look like a faster run.
    if (const auto& truncation = run.truncation()) throw std::runtime_error(*truncation);
    note_names_in(run, plan);
    run.name = name;
    run.event = event_name;
    objects_of_run = run.objects();
    check(runs->add(run, is_new ? Runs::Build::changed : Runs::Build::baseline));
    objects_of_run.reset();
    for (const std::string& message : run.messages()) {
      if (std::ranges::count(messages, message) == 0) messages.push_back(message);
    }
  }

  void read_runs() {
    std::size_t index = 0;
    std::map<std::string_view, int> nr_uses;
    for (const auto* side : {&base, &changed}) {
      for (const std::string& path : *side) {
        if (++nr_uses[path] == 2 && event_names.size() < 2 && !input.quiet)
          warn_user(path + " is given twice, which hides the noise between runs");
        add_run(
            path, path, side == &changed,
            event_names.empty() ? std::nullopt : std::optional(event_names[index++ % event_names.size()]));
      }
    }
  }

  // The order is old, new, new, old and so on, so that a steady drift meets both alike. Round 0 warms up.
  void record_runs() {
    live::Recorder recorder(event_names.empty() ? "" : event_names[0], input.reads_wall());
    const std::uint32_t nr_rounds = nr_runs.value_or(kUsualRuns);
    for (std::uint32_t round = 0; round <= nr_rounds; ++round) {
      for (const bool is_new : {round % 2 == 0, round % 2 != 0}) {
        const std::string& command = commands[is_new ? 1 : 0];
        if (!input.quiet)
          tell_user((round > 0 ? fmt::format("run {} of {}: ", round, nr_rounds) : "warming up: ") + command);
        const std::string path = recorder.record(command);
        if (round > 0) add_run(path, command, is_new, {});
      }
    }
  }

  int run() {
    check_usage();
    RunsOptions options{.view = view};
    if (html) options.new_evlist = [this] { return new_evlist(input, plan, objects_of_run); };
    plan = take_usage(plan_runs(options));
    std::optional<OutputFile> page;
    if (html) page.emplace(*html);

    runs = take(create_runs(options));
    commands.empty() ? read_runs() : record_runs();
    warn_of_unseen_names();

    Warn warn = warn_user;
    if (page) {
      save_output([&](const Sink& sink) { return runs->write(sink, {"html", criteria, warn}).status(); },
                  *page);
      warn = nullptr;  // The user has seen them.
    }
    // The exit code must tell the outcome even if nobody reads the text, so that is printed afterwards.
    std::string text;
    const auto collect = [&](std::string_view bytes) {
      text += bytes;
      return true;
    };
    const Outcome outcome = take(runs->write(collect, {format, criteria, warn}));
    show({}, [&] {
      write_to_stdout(text);
      for (const std::string& message : messages) tell_user(message);
    });
    if (outcome == Outcome::too_little_evidence) return kTooLittleEvidence;
    return outcome == Outcome::regression ? kRegression : kDone;
  }
};

}  // namespace

Command compare_command() {
  const auto compare = std::make_shared<Compare>();
  return {"compare", "Tell from repeated runs whether a build is slower", kCompareExamples, compare->flags(),
          [compare] { return compare->run(); }};
}

}  // namespace cli
