#include "write/summary/doubts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "write/base/printable.hpp"
#include "write/text/timeline_text.hpp"

namespace PERFHIST_NAMESPACE::write {

std::vector<std::string> doubts_about(const Summary& summary, const ShownProfile& profile) {
  constexpr std::int64_t kFewSamples = 100;
  constexpr double kWorthSaying = 5;
  const Evsel& event = *summary.event;
  std::vector<std::string> doubts;
  if (profile.is_truncated) doubts.emplace_back("the file is truncated");
  if (summary.is_filtered && std::ranges::count(summary.by_state, 0) == std::ssize(summary.by_state))
    doubts.emplace_back("the filters leave no samples");
  // Other formats may count a whole stack as one sample.
  const std::int64_t count = unscaled(summary.running.count, event.scale());
  // Wall time counts stretches between switches too, so there the time says more than the count.
  constexpr std::int64_t kShortTime = 100'000'000;
  if (summary.is_wall && count > 0 &&
      (count < kFewSamples || unscaled(summary.running.period, event.scale()) < kShortTime))
    doubts.emplace_back("few samples of the running time, so its shares are rough");
  if (!summary.is_wall && count > 0 && count < kFewSamples && summary.timeline && !event.is_level())
    doubts.push_back(fmt::format("few samples, so a share may be off by {:.0f} points",
                                 100 / std::sqrt(static_cast<double>(count))));
  if (profile.lost_samples() != 0)
    doubts.push_back(fmt::format("{} records were lost", profile.lost_samples()));
  if (const double percent = percent_of(summary.unresolved.period, summary.hot.base); percent >= kWorthSaying)
    doubts.push_back(fmt::format("{:.0f}% has no name", percent));
  if (count > 0 && !event.has_callchains()) doubts.emplace_back("there are no stacks");
  for (const auto& [code, words] :
       {std::pair(WarningCode::cut_stacks, "are cut short"), {WarningCode::junk_stacks, "are broken"}}) {
    double most = 0;
    for (const WarningInfo& warning : profile.evlist->warning_infos()) {
      if (warning.code == code && warning.total != 0)
        most = std::max(most, 100 * static_cast<double>(warning.count) / static_cast<double>(warning.total));
    }
    if (most >= kWorthSaying) doubts.push_back(fmt::format("{:.0f}% of the stacks {}", most, words));
  }
  if (const std::int64_t unknown = summary.by_state[static_cast<std::size_t>(ThreadState::unknown)];
      percent_of(unknown, event.total().period) >= kWorthSaying)
    doubts.push_back(
        fmt::format("no record shows {:.0f}% of the time", percent_of(unknown, event.total().period)));
  if (event.is_estimate()) doubts.emplace_back("the figures are estimates from sampled allocations");
  return doubts;
}

std::vector<std::string> next_commands(const Summary& summary, const ShownProfile& profile) {
  std::vector<std::string> commands;
  if (profile.evlist->audience() != Audience::command || profile.name == "-" ||
      printable(profile.name) != profile.name || profile.is_truncated)
    return commands;
  const std::string input = profile.name == "perf.data" ? "" : " -i " + quoted_for_shell(profile.name);
  const std::string wall = summary.event->has_spans() ? " --wall" : "";
  const std::string event =
      wall.empty() && profile.events.size() > 1 ? " -e " + quoted_for_shell(summary.event->name()) : "";
  const auto add = [&](std::string_view command, const std::string& flags) {
    commands.push_back(fmt::format("perfhist {}{}{}", command, input, flags));
  };
  if (percent_of(summary.unresolved.period, summary.hot.base) >= 20)
    add("summary", event + " --guess-functions");
  const auto has_lines = [](const Hotspot& spot) { return spot.line != 0; };
  if (summary.waits.base <= summary.running.period && !summary.hot.own.empty() &&
      has_lines(summary.hot.own[0])) {
    const std::string& name = summary.hot.own[0].function;
    add("annotate",
        event + (name.size() <= 40 && printable(name) == name && name[0] != '-' ? " " + quoted_for_shell(name)
                                                                                : ""));
  }
  add("report", event + " --short-names --percent-limit 5 -g none");
  if (!summary.path.empty() && summary.waits.base != 0)
    add("report", " --critical-path --waits-in-callers --no-children");
  if (summary.timeline && (!find_spikes(*summary.timeline).empty() || !summary.timeline->growths.empty()))
    add("timeline", event);
  add("export", (2 * static_cast<std::uint64_t>(summary.waits.base) > summary.elapsed ? wall : "") +
                    " --to html -o profile.html");
  return commands;
}

}  // namespace PERFHIST_NAMESPACE::write
