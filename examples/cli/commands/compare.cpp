#include <fmt/core.h>

#include <array>
#include <chrono>
#include <map>
#include <memory>
#include <perfhist/decay.hpp>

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
Exits 0 if the runs rule out a regression, 3 on a regression, and 4 with too little evidence.

Examples:
  perfhist compare --run 'old/app input' 'new/app input'
  perfhist compare --run old/app new/app --rule-out 5 --budget 300
  perfhist compare --base base-*.data --new new-*.data --min-effect 3 --markdown)";

constexpr std::uint32_t kFewestRuns = 5, kUsualBudget = 60;

Runs::Build build_of(bool is_new) { return is_new ? Runs::Build::changed : Runs::Build::baseline; }

std::string without_digits(std::string text) {
  std::erase_if(text, [](char c) { return c >= '0' && c <= '9'; });
  return text;
}

struct Compare : DiffSettings {
  std::vector<std::string> base, changed, commands;
  std::optional<std::uint32_t> nr_runs, budget;
  std::optional<std::string> call_graph;
  std::optional<double> rule_out;
  Criteria criteria;
  ReportPlan plan;
  std::unique_ptr<Runs> runs;
  std::shared_ptr<ObjectCache> objects;
  std::array<std::optional<ProfileFile>, 2> latest;  // Emptied. They keep each build's binaries loaded.
  std::vector<std::string> messages;

  Flags flags() {
    const Flags own = {
        {"--base", "FILE", "Runs of the build to compare with",
         [this](const std::string& path) { base.push_back(path); }, nullptr, true},
        {"--new", "FILE", "Runs of the build to judge",
         [this](const std::string& path) { changed.push_back(path); }, nullptr, true},
        {"--run", "COMMAND", "Or record two shell commands, the old and the new, with perf",
         [this](const std::string& command) { commands.push_back(command); }, nullptr, true},
        {"--runs", "N", "Record each of them so often, and not until there is a verdict",
         [this](const std::string& value) { nr_runs = count_in(value, 1); }},
        {"--budget", "SECONDS", "Give up after so long, but not before five runs of each (60)",
         [this](const std::string& value) { budget = count_in(value); }},
        text_flag("--call-graph", "MODE", "How perf records stacks, such as dwarf (fp)", call_graph),
        {"--min-effect", "PERCENT", "The least change to report, of the base's total (1)",
         [this](const std::string& value) { criteria.min_effect = percent_in(value); }},
        {"--alpha", "PERCENT", "The chance of a false alarm to accept (5)",
         [this](const std::string& value) { criteria.alpha = percent_in(value); }},
        {"--rule-out", "PERCENT", "Exit 4 unless a regression of this size is excluded (10)",
         [this](const std::string& value) {
           rule_out = percent_in(value);
           if (rule_out == 0) throw UsageError("no number of runs rules out a regression of 0%");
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
    if (commands.empty() && (nr_runs || budget || call_graph))
      throw UsageError("--runs, --budget and --call-graph go only with --run");
    if (nr_runs && budget) throw UsageError("--runs fixes the number of runs, so it takes no --budget");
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
               const std::optional<std::string>& event_name, const RunCosts& costs = {}) {
    ProfileFile run(input, plan, path, start_progress_bar, objects);
    // A truncated run is refused, because it would look like a faster run.
    if (const auto& truncation = run.truncation()) throw std::runtime_error(*truncation);
    note_names_in(run, plan);
    run.name = name;
    run.event = event_name;
    objects = run.objects();
    check(runs->add(run, build_of(is_new), costs));
    // With --run, a command's recordings differ only in their figures.
    for (std::string message : run.messages()) {
      if (const std::size_t at = message.find(path); at != message.npos)
        message.replace(at, path.size(), name);
      const auto is_alike = [&](const std::string& known) {
        return commands.empty() ? known == message : without_digits(known) == without_digits(message);
      };
      if (std::ranges::none_of(messages, is_alike) &&
          (commands.empty() || !message.ends_with("has no samples")))
        messages.push_back(message);
    }
    reset(*run.evlist);
    latest.at(is_new ? 1 : 0) = std::move(run);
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
  void record_pair(live::Recorder& recorder, std::uint32_t round) {
    for (const bool is_new : {round % 2 == 0, round % 2 != 0}) {
      const std::string& command = commands[is_new ? 1 : 0];
      if (!input.quiet) {
        tell_user((round == 0 ? "warming up: "
                   : nr_runs  ? fmt::format("run {} of {}: ", round, *nr_runs)
                              : fmt::format("run {}: ", round)) +
                  command);
      }
      const live::Recorder::Run run =
          recorder.record(command, {event_names.empty() ? "" : event_names[0], call_graph.value_or("fp"),
                                    input.reads_wall(), input.derived == Derived::critical_path});
      if (round > 0) add_run(run.path, command, is_new, {}, run.costs);
    }
  }

  // A stack at every switch can cost much, so those are recorded only once they are needed. The C library has
  // no frame pointers, and so would hide the function that calls it.
  void find_waits(live::Recorder& recorder) {
    InputSettings of_waits = input;
    of_waits.read.wall = Wall::yes;
    of_waits.read.events.clear();
    for (const bool is_new : {false, true}) {
      const std::string& command = commands[is_new ? 1 : 0];
      if (!input.quiet) tell_user("finding the wait: " + command);
      const ProfileFile run(of_waits, plan,
                            recorder.record(command, {"", call_graph.value_or("dwarf"), true}).path,
                            start_progress_bar, objects);
      check(runs->add_waits(run, build_of(is_new)));
    }
  }

  void record_runs() {
    live::Recorder recorder;
    input.read.launcher = live::Launcher::kShellName;
    const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(budget.value_or(kUsualBudget));
    record_pair(recorder, 0);
    Judgement judgement{.nr_more_runs = 1};
    for (std::uint32_t round = 1; judgement.nr_more_runs != 0; ++round) {
      record_pair(recorder, round);
      if (round < nr_runs.value_or(kFewestRuns)) continue;
      if (!nr_runs)
        criteria.stopping = std::chrono::steady_clock::now() < end ? Stopping::sequential : Stopping::last;
      judgement = take(runs->judge(criteria));
      if (criteria.stopping != Stopping::sequential) break;
    }
    if (criteria.stopping == Stopping::last && judgement.nr_more_runs != 0 && !input.quiet)
      messages.push_back(fmt::format("the --budget of {} s is spent", budget.value_or(kUsualBudget)));
    if (judgement.wants_waits && !input.reads_wall() && !input.reads_fields()) find_waits(recorder);
  }

  int run() {
    check_usage();
    criteria.rule_out = rule_out.value_or(std::max(criteria.rule_out, criteria.min_effect));
    RunsOptions options{.view = view};
    if (html) options.new_evlist = [this] { return new_evlist(input, plan, objects); };
    plan = take_usage(plan_runs(options));
    std::optional<OutputFile> page;
    paths = base;
    paths.insert(paths.end(), changed.begin(), changed.end());
    if (html) page.emplace(*html, "html", paths);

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
