#include "report/text/timeline_text.hpp"

#include <fmt/core.h>

#include <numeric>

#include "report/base/printable.hpp"
#include "report/text/names.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

constexpr std::size_t kNameWidth = 24;

std::string seconds_text(std::uint64_t microseconds) {
  return fmt::format("{}.{:06}", microseconds / 1'000'000, microseconds % 1'000'000);
}

std::string duration_text(double nanoseconds) {
  if (nanoseconds >= 1e9) return fmt::format("{:.2f} s", nanoseconds / 1e9);
  return fmt::format("{:.{}f} ms", nanoseconds / 1e6, nanoseconds < 1e7 ? 1 : 0);
}

bool is_in_time(const Event& event) { return std::string_view(event.info.unit) == "nanoseconds"; }

std::string amount_text(std::int64_t period, const Event& event) {
  return is_in_time(event) ? duration_text(static_cast<double>(period)) : std::to_string(period);
}

std::string quoted_for_shell(std::string_view word) {
  constexpr std::string_view kPlain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/";
  if (!word.empty() && word.find_first_not_of(kPlain) == word.npos) return std::string(word);
  std::string quoted = "'";
  for (const char c : word) c == '\'' ? quoted += R"('\'')" : quoted += c;
  return quoted + "'";
}

std::string thread_text(const char* comm, std::int32_t tid) {
  return tid >= 0        ? fmt::format("{} ({})", printable(comm), tid)
         : *comm != '\0' ? printable(comm)
                         : "all threads";
}

void start_row(std::string& text, const std::string& name, std::size_t width) {
  text.append(name).append(width - terminal_width(name), ' ').append("  ");
}

/// `full` is the period of the tallest bar.
const char* column_of(const std::array<std::int64_t, 4>& periods, double full) {
  constexpr std::array kBars = {"\u2581", "\u2582", "\u2583", "\u2584",
                                "\u2585", "\u2586", "\u2587", "\u2588"};
  const auto most = std::ranges::max_element(periods);
  if (*most <= 0) return " ";
  if (most == &periods[PH_STATE_PREEMPTED] && *most > 2 * periods[PH_STATE_RUNNING]) return "~";
  if (most == &periods[PH_STATE_UNKNOWN]) return "?";
  if (periods[PH_STATE_RUNNING] <= 0) return "\u00b7";
  return kBars[static_cast<std::size_t>(
      std::min(7.0, 8 * static_cast<double>(periods[PH_STATE_RUNNING]) / full))];
}

void print_threads(Output& out, const Timeline& timeline, const Event& event) {
  const ph_timeline_info& info = timeline.info();
  std::vector<std::string> names;
  std::size_t width = sizeof "spikes";
  double full = is_in_time(event) ? static_cast<double>(info.slice_length) : 1;
  for (std::uint32_t index = 0; index < info.nr_threads; ++index) {
    const ph_timeline_thread thread = timeline.thread(index);
    const std::string comm = std::string(thread.comm).substr(0, kNameWidth);
    names.push_back(thread.nr_threads > 1 ? fmt::format("{} more threads", thread.nr_threads)
                                          : thread_text(comm.c_str(), thread.tid));
    width = std::max(width, terminal_width(names.back()));
    if (!is_in_time(event) && thread.nr_threads == 1)
      full =
          std::max(full, static_cast<double>(std::ranges::max(timeline.periods(thread)[PH_STATE_RUNNING])));
  }
  for (std::uint32_t index = 0; index < info.nr_threads; ++index) {
    const auto periods = timeline.periods(timeline.thread(index));
    start_row(out.text(), names[index], width);
    for (std::uint32_t slice = 0; slice < info.nr_slices; ++slice)
      out.text() +=
          column_of({periods[0][slice], periods[1][slice], periods[2][slice], periods[3][slice]}, full);
    out.line(
        "  " +
        amount_text(std::reduce(periods[PH_STATE_RUNNING].begin(), periods[PH_STATE_RUNNING].end()), event));
  }

  std::string marks(info.nr_slices, ' ');
  for (std::uint32_t index = timeline.nr_spikes(); index-- > 0;) {
    const ph_spike spike = timeline.spike(index);
    if ((spike.flags & PH_SPIKE_AT_EDGE) != 0) continue;
    for (std::uint64_t slice = (spike.start - info.start) / info.slice_length;
         slice <= (spike.end - 1 - info.start) / info.slice_length; ++slice)
      marks[slice] = index < 9 ? static_cast<char>('1' + index) : '+';
  }
  marks.erase(marks.find_last_not_of(' ') + 1);
  if (marks.empty()) return;
  start_row(out.text(), "spikes", width);
  out.line(marks);
}

std::string stretch_text(const ph_spike& spike) {
  return fmt::format(
      "{} to {} s ({}) in {}", seconds_text(spike.start / 1000), seconds_text(spike.end / 1000),
      duration_text(static_cast<double>(spike.end - spike.start)), thread_text(spike.comm, spike.tid));
}

/// Shows the frames around the cause, and the innermost.
void print_path(Output& out, const Timeline& timeline, std::uint32_t index) {
  constexpr std::uint32_t kAround = 4;
  const ph_spike spike = timeline.spike(index);
  std::string& text = out.text() += "  path: ";
  bool is_in_gap = false;
  for (std::uint32_t at = spike.nr_frames; at-- > 0;) {
    const bool is_shown = at == 0 || (at + kAround >= spike.cause && at <= spike.cause + kAround);
    if (is_shown) append_frame(text, timeline.frame(index, at), PH_BY_FUNCTION);
    if (is_shown || !is_in_gap) text.append(is_shown ? "" : "...").append(at > 0 ? " > " : "");
    is_in_gap = !is_shown;
  }
  out.line();
}

void print_spike(Output& out, const Timeline& timeline, std::uint32_t index, const Profile& profile,
                 const Event& event) {
  const ph_spike spike = timeline.spike(index);
  const bool is_of_several = (spike.flags & PH_SPIKE_SEVERAL_THREADS) != 0 && spike.tid >= 0;
  const std::string amounts = fmt::format("{}, where {} is usual", amount_text(spike.period, event),
                                          amount_text(spike.usual_period, event));
  out.line(
      fmt::format("\nspike {}: {}{}", index + 1, stretch_text(spike), is_of_several ? " and others" : ""));
  if (spike.cause == PH_NONE) {
    out.line("  a stall: its samples sum to " + amounts);
    out.line(
        "  wall time shows what it waited for; that needs --switch-events -e context-switches/period=1/");
  } else {
    out.line(fmt::format("  {} in {}: {}", kThreadStates.at(spike.state), printable(timeline.cause(index)),
                         amounts));
    print_path(out, timeline, index);
  }
  out.line("  more: " + printable(diff_command_for(spike, profile, event)));
}

}  // namespace

std::string diff_command_for(const ph_spike& spike, const Profile& profile, const Event& event) {
  const std::uint64_t start = spike.start / 1000, end = (spike.end + 999) / 1000;
  std::string command = "perfhist diff --children";
  if ((event.info.flags & PH_EVSEL_SPANS) != 0) command += " --wall";
  if (profile.events.size() > 1 || profile.chosen_event)
    command += " -e " + quoted_for_shell(event.info.name);
  if (spike.tid >= 0 && (spike.flags & PH_SPIKE_SEVERAL_THREADS) == 0)
    command += fmt::format(" --tid {} --percentage relative", spike.tid);
  return command + fmt::format(" --time ',{} {},:{},{}' {}{}", seconds_text(start - (start > 0 ? 1 : 0)),
                               seconds_text(end + 1), seconds_text(start), seconds_text(end),
                               profile.name.starts_with('-') && profile.name != "-" ? "./" : "",
                               quoted_for_shell(profile.name));
}

void print_timeline(Output& out, const Timeline& timeline, const Profile& profile, const Event& event,
                    bool headers) {
  const ph_timeline_info& info = timeline.info();
  if (headers) {
    out.line(fmt::format("# Timeline of '{}': {} from {} s. A column is {}.", printable(event.info.name),
                         duration_text(static_cast<double>(info.end - info.start)),
                         seconds_text(info.start / 1000),
                         duration_text(static_cast<double>(info.slice_length))));
    out.line((event.info.flags & PH_EVSEL_SPANS) != 0 ? "# A bar is the share of it that the thread ran; "
                                                        "\u00b7 is blocked, ~ preempted and ? unknown.\n"
             : is_in_time(event)                      ? "# A bar is the share of it that the thread ran.\n"
                                                      : "# A bar is the thread's events in it.\n");
  }
  print_threads(out, timeline, event);
  const std::uint32_t nr_spikes = timeline.nr_spikes();
  std::uint32_t index = 0;
  for (; index < nr_spikes && (timeline.spike(index).flags & PH_SPIKE_AT_EDGE) == 0; ++index)
    print_spike(out, timeline, index, profile, event);
  if (index == 0) out.line(info.nr_threads > 0 ? "\nNo spikes." : "No samples pass the filters.");
  if (index < nr_spikes) out.line("\nAt the edges, where a program may be starting up or shutting down:");
  for (; index < nr_spikes; ++index)
    out.line(fmt::format("  {}: {}", stretch_text(timeline.spike(index)), printable(timeline.cause(index))));
}

}  // namespace PERFHIST_NAMESPACE::report
