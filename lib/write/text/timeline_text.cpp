#include "write/text/timeline_text.hpp"

#include <fmt/core.h>

#include <numeric>

#include "write/base/duration_text.hpp"
#include "write/base/printable.hpp"
#include "write/text/levels_text.hpp"
#include "write/text/names.hpp"
#include "write/text/spike_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

constexpr std::size_t kNameWidth = 24;

/// What `by_state` has for one state.
const auto& of_state(const auto& by_state, ThreadState state) {
  return by_state[static_cast<std::size_t>(state)];
}

std::string seconds_text(std::uint64_t microseconds) {
  return fmt::format("{}.{:06}", microseconds / 1'000'000, microseconds % 1'000'000);
}

bool is_in_time(Evsel* event) { return event->unit() == "nanoseconds"; }

std::string amount_text(std::int64_t period, Evsel* event) {
  return is_in_time(event) ? duration_text(static_cast<double>(period)) : std::to_string(period);
}

void start_row(std::string& text, const std::string& name, std::size_t width) {
  text.append(name).append(width - terminal_width(name), ' ').append("  ");
}

/// `full` is the period of the tallest bar.
const char* column_of(const std::array<std::int64_t, 4>& periods, double full) {
  const auto* most = std::ranges::max_element(periods);
  if (*most <= 0) return " ";
  if (most == &of_state(periods, ThreadState::preempted) &&
      *most > 2 * of_state(periods, ThreadState::running))
    return "~";
  if (most == &of_state(periods, ThreadState::unknown)) return "?";
  if (of_state(periods, ThreadState::running) <= 0) return "\u00b7";
  return bar_of(static_cast<double>(of_state(periods, ThreadState::running)) / full);
}

void print_threads(Output& out, const Timeline& timeline, Evsel* event) {
  std::vector<std::string> names;
  std::size_t width = sizeof "spikes";
  double full = is_in_time(event) ? static_cast<double>(timeline.slice_length) : 1;
  for (const TimelineThread& thread : timeline.threads) {
    names.push_back(thread.nr_threads > 1 ? fmt::format("{} more threads", thread.nr_threads)
                                          : thread_text(thread.comm.substr(0, kNameWidth), thread.tid));
    width = std::max(width, terminal_width(names.back()));
    if (!is_in_time(event) && thread.nr_threads == 1)
      full = std::max(full,
                      static_cast<double>(std::ranges::max(of_state(thread.periods, ThreadState::running))));
  }
  for (std::uint32_t index = 0; index < timeline.threads.size(); ++index) {
    const auto& periods = timeline.threads[index].periods;
    start_row(out.text(), names[index], width);
    for (std::uint32_t slice = 0; slice < timeline.nr_slices; ++slice)
      out.text() +=
          column_of({periods[0][slice], periods[1][slice], periods[2][slice], periods[3][slice]}, full);
    const std::vector<std::int64_t>& running = of_state(periods, ThreadState::running);
    out.line("  " + amount_text(std::reduce(running.begin(), running.end()), event));
  }

  std::string marks(timeline.nr_slices, ' ');
  const std::span<const Spike> spikes = find_spikes(timeline);
  for (std::size_t index = spikes.size(); index-- > 0;) {
    const Spike& spike = spikes[index];
    if (spike.is_at_edge) continue;
    for (std::uint64_t slice = (spike.start - timeline.start) / timeline.slice_length;
         slice <= (spike.end - 1 - timeline.start) / timeline.slice_length; ++slice)
      marks[slice] = index < 9 ? static_cast<char>('1' + index) : '+';
  }
  marks.erase(marks.find_last_not_of(' ') + 1);
  if (marks.empty()) return;
  start_row(out.text(), "spikes", width);
  out.line(marks);
}

std::string stretch_text(const Spike& spike) {
  return fmt::format(
      "{} to {} s ({}) in {}", seconds_text(spike.start / 1000), seconds_text(spike.end / 1000),
      duration_text(static_cast<double>(spike.end - spike.start)), thread_text(spike.comm, spike.tid));
}

std::string other_states_text(const Spike& spike, Evsel* event) {
  constexpr std::int64_t kLeastPart = 20;  // Less than the spike's own state over this is left out.
  std::string text;
  for (const ThreadState state : {ThreadState::running, ThreadState::blocked, ThreadState::preempted}) {
    const std::int64_t period = of_state(spike.periods, state);
    if (state != spike.state && period > spike.period / kLeastPart)
      text += fmt::format("; also {} for {}", name_of(state), amount_text(period, event));
  }
  return text;
}

void print_other_threads(Output& out, const Spike& spike) {
  constexpr std::size_t kMostListed = 12;
  if (spike.threads.size() < 2) return;
  std::string& text = out.text() += "  also in:";
  for (std::size_t at = 1; at < std::min(spike.threads.size(), kMostListed + 1); ++at)
    text.append(at > 1 ? ", " : " ").append(thread_text(spike.threads[at].comm, spike.threads[at].tid));
  out.line(spike.threads.size() > kMostListed + 1 ? ", ..." : "");
}

void print_spike(Output& out, const Spike& spike, std::size_t index, const ShownProfile& profile,
                 Evsel* event) {
  const std::string amounts = fmt::format("{}, where {} is usual", amount_text(spike.period, event),
                                          amount_text(spike.usual_period, event));
  const std::size_t count = spike.threads.size();
  out.line(fmt::format("\nspike {}: {}{}", index + 1, stretch_text(spike),
                       count > 1 ? fmt::format(" and {} other thread{}", count - 1, count > 2 ? "s" : "")
                       : count == 1 && spike.is_of_several_threads ? " and others"
                                                                   : ""));
  if (spike.cause == kNone) {
    out.line("  a stall: its samples sum to " + amounts);
    out.line(
        "  wall time shows what it waited for; that needs --switch-events -e context-switches/period=1/");
  } else {
    out.line(fmt::format("  {} in {}: {}{}", name_of(spike.state), short_name(cause_of(spike)), amounts,
                         other_states_text(spike, event)));
    out.line("  path: " + path_text(spike.threads[0]));
  }
  print_other_threads(out, spike);
  if (const std::string chain = chain_text(spike); !chain.empty()) out.line("  cause: " + chain);
  for (const ThreadPart& waker : spike.wakers) {
    out.line(fmt::format("    {} for {}: {}", thread_text(waker.comm, waker.tid),
                         amount_text(waker.period, event), path_text(waker)));
  }
  out.line("  more: " + printable(diff_command_for(spike, profile, event)));
}

}  // namespace

const char* bar_of(double share) {
  constexpr std::array kBars = {"\u2581", "\u2582", "\u2583", "\u2584",
                                "\u2585", "\u2586", "\u2587", "\u2588"};
  return kBars[static_cast<std::size_t>(std::min(7.0, 8 * share))];
}

std::string quoted_for_shell(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/";
  if (!word.empty() && word.find_first_not_of(kPlain) == word.npos) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) c == '\'' ? quoted += R"('\'')" : quoted += c;
  return quoted + "'";
}

std::string diff_command_for(const Spike& spike, const ShownProfile& profile, Evsel* event) {
  const std::uint64_t start = spike.start / 1000, end = (spike.end + 999) / 1000;
  std::string command = "perfhist diff --children";
  if (event->has_spans()) command += " --wall";
  if (profile.events.size() > 1 || profile.event) command += " -e " + quoted_for_shell(event->name());
  if (spike.tid >= 0 && !spike.is_of_several_threads)
    command += fmt::format(" --tid {} --percentage relative", spike.tid);
  return command + fmt::format(" --time ',{} {},:{},{}' {}{}", seconds_text(start - (start > 0 ? 1 : 0)),
                               seconds_text(end + 1), seconds_text(start), seconds_text(end),
                               profile.name.starts_with('-') && profile.name != "-" ? "./" : "",
                               quoted_for_shell(profile.name));
}

void print_timeline(Output& out, const Timeline& timeline, const ShownProfile& profile, Evsel* event,
                    bool headers) {
  if (headers) {
    out.line(fmt::format("# Timeline of '{}': {} from {} s. A column is {}.", printable(event->name()),
                         duration_text(static_cast<double>(timeline.end - timeline.start)),
                         seconds_text(timeline.start / 1000),
                         duration_text(static_cast<double>(timeline.slice_length))));
    out.line(timeline.is_of_levels ? "# A bar is the most that was in use in it.\n"
             : event->has_spans()  ? "# A bar is the share of it that the thread ran; "
                                     "\u00b7 is blocked, ~ preempted and ? unknown.\n"
             : is_in_time(event)   ? "# A bar is the share of it that the thread ran.\n"
                                   : "# A bar is the thread's events in it.\n");
  }
  if (timeline.is_of_levels) return print_levels(out, timeline, *event);
  print_threads(out, timeline, event);
  const std::span<const Spike> spikes = find_spikes(timeline);
  std::size_t index = 0;
  for (; index < spikes.size() && !spikes[index].is_at_edge; ++index)
    print_spike(out, spikes[index], index, profile, event);
  if (index == 0) {
    out.line(!timeline.threads.empty()        ? "\nNo spikes."
             : timeline.start == timeline.end ? "No sample has a time."
                                              : "No samples pass the filters.");
  }
  if (index < spikes.size()) out.line("\nAt the edges, where a program may be starting up or shutting down:");
  for (; index < spikes.size(); ++index)
    out.line(fmt::format("  {}: {}", stretch_text(spikes[index]), short_name(cause_of(spikes[index]))));
}

}  // namespace PERFHIST_NAMESPACE::write
