#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <perfhist/merge.hpp>
#include <perfhist/report_table.hpp>

#include "base/console.hpp"
#include "base/errors.hpp"
#include "base/interrupts.hpp"
#include "browser/browser.hpp"
#include "commands/commands.hpp"
#include "commands/write_to.hpp"
#include "flags/top_flags.hpp"
#include "live/refresh_source.hpp"

namespace cli {
namespace {

constexpr const char* kTopExamples = R"(Examples:
  perfhist top -E 20                   The 20 hottest functions of the whole system
  perfhist top -p 1234 -g              One process, with call graphs
  perfhist top -p 1234 -g dwarf        The same, for code with no frame pointers
  perfhist top -d 0.5 -- make -j4      Run a command and sample it until it ends
  perfhist top -i perf.data -d 1       Replay a recording, second by second)";

void require_callchains(const TopSettings& settings, std::span<Evsel* const> events) {
  if (settings.report.call_graph.layout != CallGraphOptions::Layout::none && !events.empty() &&
      std::ranges::none_of(events, &Evsel::has_callchains))
    throw std::runtime_error(settings.input.path + " has no callchains for -g to show");
}

std::uint64_t all_lost(const Evlist& evlist, const RefreshSource& source) {
  return evlist.lost_samples() + source.losses().overrun + source.losses().dropped;
}

/// Prints refreshes one after the other.
class RefreshPrinter {
 public:
  RefreshPrinter(const TopSettings& settings, Evlist& evlist, const RefreshSource& source)
      : settings_(settings), evlist_(evlist), source_(source) {}

  void print(std::uint64_t number) {
    const std::vector<Evsel*> events = sampled_events(evlist_);
    require_callchains(settings_, events);
    WriteOptions options = settings_;
    options.report.warn = [&](std::string_view text) {
      unresolved_ = unresolved_.value_or(std::string(text));
    };
    const Writer writer = writer_of({{.evlist = &evlist_,
                                      .name = settings_.input.path,
                                      .is_truncated = source_.truncation().has_value()}},
                                    options);
    if (settings_.is_json()) {
      print_json(writer, json_members(number));
    } else if (const std::string heading = heading_of(number, !events.empty());
               !print_output(writer, heading)) {
      write_to_stdout(heading);
    }
    tell_new_warnings();
  }

  void tell_new_warnings() {
    constexpr std::uint32_t kMostWarnings = 10;
    if (settings_.input.quiet) return;
    if (unresolved_ && !std::exchange(has_told_unresolved_, true)) warn_user(*unresolved_);
    for (; nr_told_ < evlist_.warnings().size() && nr_told_ <= kMostWarnings; ++nr_told_) {
      tell_user(nr_told_ < kMostWarnings
                    ? fmt::format("warning: {}{}", evlist_.warnings()[nr_told_], share_of(nr_told_))
                    : "further warnings are not shown");
    }
  }

 private:
  /// The text of a live warning has no figures.
  std::string share_of(std::uint32_t warning) const {
    const auto& info = evlist_.warning_infos()[warning];
    return settings_.replays || info.total == 0 ? ""
                                                : fmt::format(" ({} of {} so far)", info.count, info.total);
  }

  std::string heading_of(std::uint64_t number, bool has_samples) const {
    const Losses losses = source_.losses();
    const std::uint64_t lost = all_lost(evlist_, source_);
    std::string text = fmt::format("# Refresh {}\n", number);
    if (!settings_.input.quiet || lost != 0) text += fmt::format("# Total Lost Samples: {}\n", lost);
    if (losses.overrun + losses.dropped != 0) {
      text += fmt::format("# {} met a full buffer and {} a full refresh; lower -F or -d\n", losses.overrun,
                          losses.dropped);
    }
    if (!settings_.input.quiet) text += has_samples ? "#\n" : "# No samples\n\n";
    return text;
  }

  std::string json_members(std::uint64_t number) const {
    return fmt::format(R"("refresh":{},"overrun_records":{},"dropped_records":{})", number,
                       source_.losses().overrun, source_.losses().dropped);
  }

  const TopSettings& settings_;
  Evlist& evlist_;
  const RefreshSource& source_;
  std::uint32_t nr_told_ = 0;
  std::optional<std::string> unresolved_;  // Its figure changes with each refresh, so only the first is told.
  bool has_told_unresolved_ = false;
};

std::unique_ptr<RefreshSource> open_source(const TopSettings& settings, Evlist& evlist) {
  if (!settings.replays) {
    catch_interrupts();
    return live_source(evlist, settings.live, settings.delay);
  }
  auto replay = replay_source(evlist, settings.input, settings.delay);
  catch_interrupts();  // Only now, so that Ctrl-C still ends a long read at once.
  return replay;
}

/// The browser stays open once the source has ended. `plan` is that of `evlist`.
void browse_refreshes(TopSettings& settings, Evlist& evlist, const ReportPlan& plan, RefreshSource& source) {
  using Clock = std::chrono::steady_clock;
  // Sampling goes on while the display is frozen, so the frozen samples are a copy.
  std::optional<Evlist> frozen;

  Browsed subject = evlist_subject(settings, [&]() -> Evlist& { return frozen ? *frozen : evlist; });
  subject.header = {settings.replays ? "This is a replay; `report --header-only` shows the file's header."
                                     : "These samples are live, so there is no header."};
  Browser browser(std::move(subject));
  browser.on_key = [&](int key) {
    if (key == 'z') settings.zero = !settings.zero;
    if (key == 'f' && !frozen) {
      check(merge(frozen.emplace(new_evlist(settings.input, plan)), evlist));
    } else if (key == 'f') {
      frozen.reset();
      browser.reload();
    }
    return key == 'z' || key == 'f';
  };
  bool has_ended = false;
  std::uint64_t number = 0;
  // A live source does its own waiting.
  for (Clock::time_point due; browser.step(settings.replays || has_ended ? kIdleMs : 0);) {
    if (!has_ended && source.wait() && Clock::now() >= due) {
      refresh(evlist, source, settings.zero, has_ended = ++number == settings.max_refreshes);
      has_ended |= source.ended();
      require_callchains(settings, sampled_events(evlist));
      if (!frozen) browser.reload();
      if (settings.replays) due = Clock::now() + std::chrono::nanoseconds(settings.delay);
    }
    browser.set_status(fmt::format("Refresh {}{}{}{}, lost: {}.", number,
                                   source.truncation() ? " (the file is truncated)"
                                   : has_ended         ? " (the last)"
                                                       : "",
                                   settings.zero ? ", zeroing" : "", frozen ? ", frozen" : "",
                                   all_lost(evlist, source)));
  }
}

int run_top(TopSettings& settings) {
  const bool browses =
      opens_browser(settings.tui, settings.input.stdio || settings.input.quiet || settings.is_json());
  ReportPlan plan = take_usage(plan_profile(settings));
  settings.live.callchains = (plan.dimensions & dimension::callchain) != 0;
  settings.live.keeps_off_terminal = browses;
  // A machine has hundreds of binaries, and few of them need their symbols read.
  settings.input.symbols.max_descriptors = 512;
  if (browses) prepare_for_browser(plan, settings.input);
  Evlist evlist = new_evlist(settings.input, plan);
  const std::unique_ptr<RefreshSource> source = open_source(settings, evlist);
  if (!settings.input.quiet) {
    for (const std::string& warning : source->warnings()) warn_user(warning);
  }

  RefreshPrinter printer(settings, evlist, *source);
  if (browses) browse_refreshes(settings, evlist, plan, *source);
  bool last = browses;
  for (std::uint64_t number = 1; !last && !source->ended(); ++number) {
    for (bool due = false; !due && interrupted == 0;) due = source->wait();
    last = interrupted != 0 || number == settings.max_refreshes;
    refresh(evlist, *source, settings.zero, last);
    printer.print(number);
  }
  printer.tell_new_warnings();
  if (const auto failure = source->command_failure(); failure && interrupted == 0) tell_user(*failure);
  if (const auto truncation = source->truncation()) throw std::runtime_error(*truncation);
  return kDone;
}

}  // namespace

Command top_command() {
  const auto settings = std::make_shared<TopSettings>();
  const auto given = std::make_shared<GivenFlags>();
  return {.name = "top",
          .summary = "Show where the samples fall now, as perf top does",
          .examples = kTopExamples,
          .flags = top_flags(*settings, *given),
          .run =
              [settings, given] {
                settle(*settings, *given);
                return run_top(*settings);
              },
          .program = &settings->live.command};
}

}  // namespace cli
