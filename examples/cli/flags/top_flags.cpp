#include "flags/top_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/errors.hpp"
#include "flags/shared_flags.hpp"
#include "flags/values.hpp"

namespace cli {
namespace {

// "sym" is abbreviated on purpose: the full name "symbol" would add perf report's IPC column.
constexpr const char* kDefaultSort = "dso,sym";

std::uint64_t parse_delay(std::string_view text) {
  double seconds = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  if (error == std::errc() && rest == text.data() + text.size() && seconds >= 0.001 && seconds <= 86400) {
    return static_cast<std::uint64_t>(std::llround(seconds * 1e9));
  }
  throw UsageError(fmt::format("'{}' is not a number of seconds from 0.001 to 86400", text));
}

void add_pids(std::vector<int>& pids, std::string_view list) {
  const std::vector<std::string_view> items = split_list(list);
  if (items.empty()) throw UsageError("name a process");
  for (const std::string_view item : items) {
    const auto pid = static_cast<int>(count_in(item, 1));
    if (pid < 0) throw UsageError(fmt::format("'{}' is too large for a process id", item));
    if (std::ranges::find(pids, pid) == pids.end()) pids.push_back(pid);
  }
}

/// Takes how stacks are recorded from the start of -g's words, and returns the rest.
std::string take_stack_mode(LiveSettings& live, const std::string& words) {
  constexpr std::uint32_t kUsualSize = 8192, kLargestSize = 65528;
  std::vector<std::string_view> items = split_list(words);
  if (items.empty() || (items[0] != "fp" && items[0] != "dwarf")) return words;
  live.stack_size = items[0] == "dwarf" ? kUsualSize : 0;
  std::size_t next = 1;
  if (live.stack_size != 0 && items.size() > 1 &&
      items[1].find_first_not_of("0123456789") == std::string::npos) {
    const std::uint32_t size = count_in(items[next++], 1);
    if (size > kLargestSize)
      throw UsageError(fmt::format("at most {} bytes of a stack can be copied", kLargestSize));
    live.stack_size = (size + 7) / 8 * 8;
  }
  return next < items.size() ? words.substr(static_cast<std::size_t>(items[next].data() - words.data())) : "";
}

void settle_source(TopSettings& settings, const GivenFlags& given) {
  const bool has_pids = !settings.live.pids.empty(), has_command = !settings.live.command.empty();
  if (settings.replays && (has_pids || has_command || settings.live.all_cpus || given.contains("--freq"))) {
    throw UsageError("-i replays a profile, so it goes with none of -p, -a, -F and a command");
  }
  if (has_pids && (has_command || settings.live.all_cpus))
    throw UsageError("-p goes with neither -a nor a command");
  for (const char* name : {"--time", "--event", "--field", "--weight"}) {
    if (!settings.replays && given.contains(name))
      throw UsageError(fmt::format("{} needs a profile to replay; name it with -i", name));
  }
  read_for_keys(settings);
  if (settings.input.reads_wall()) throw UsageError("top does not show wall time, so it has no key state");
  if (!settings.replays && !settings.input.read.fields.empty())
    throw UsageError(
        settings.input.unknown_key.value_or("a field needs a profile to replay; name it with -i"));
  if (!has_pids && !has_command) settings.live.all_cpus = true;
  if (settings.live.stack_size != 0 && !given.contains("--freq")) settings.live.frequency = 1000;
}

void settle_view(ReportOptions& report) {
  if (report.call_graph.branches) throw UsageError("top does not show branch histories");
  if (!report.call_graph.layout) {
    report.call_graph.layout = CallGraphOptions::Layout::none;
    report.children = report.children.value_or(false);
  }
  report.preamble = false;
  report.group = report.branch_stack = false;
  std::optional<std::string>& sort = report.sort;
  const std::optional<std::string>& fields = report.fields;
  if (sort && sort->starts_with('+')) sort = fmt::format("{},{}", kDefaultSort, sort->substr(1));
  if (!sort && (!fields || fields->starts_with('+'))) sort = kDefaultSort;
}

}  // namespace

Flags top_flags(TopSettings& settings, GivenFlags& given) {
  const Flags own = {
      {"-p,--pid", "PIDS", "Sample these processes, with their threads and new children",
       [&settings](const std::string& value) { add_pids(settings.live.pids, value); }},
      switch_flag("-a,--all-cpus", "Sample the whole system (the default)", settings.live.all_cpus),
      {"-F,--freq", "HZ", "Samples per second (4000, or 1000 with -g dwarf)",
       [&settings](const std::string& value) { settings.live.frequency = count_in(value, 1); }},
      {"-d,--delay", "SECONDS", "The time between refreshes (2)",
       [&settings](const std::string& value) { settings.delay = parse_delay(value); }},
      switch_flag("-z,--zero", "Forget old samples at each refresh, in place of fading them", settings.zero),
      {"-E,--entries", "N", "Show only the first N entries (all)",
       [&settings](const std::string& value) { settings.report.max_entries = count_in(value, 1); }},
      {"--refreshes", "N", "Stop after N refreshes",
       [&settings](const std::string& value) { settings.max_refreshes = count_in(value, 1); }},
      json_flag(settings, "Print a JSON document for each refresh"),
      tui_flag(settings.tui),
      events_flag(settings.input),
  };
  Flags all = join(
      {own, without_clashes(join({input_flags(settings), hists_flags(settings), event_flags(settings)}), own,
                            {"--wall", "--critical-path", "--latency", "--state", "--waits-in-callers"})});
  for (Flag& flag : all) {
    const std::string_view names = flag.names;
    if (names.ends_with("--input")) flag.help = "Replay this profile, in windows of the delay";
    if (names.ends_with("--sort")) flag.help = "Group by these keys (dso,symbol), as in report";
    if (names.ends_with("--call-graph")) {
      flag.help =
          "fp, or dwarf[,BYTES] (8192), to say how stacks are found;\nthen how they are shown, as in report";
      flag.apply = [&settings, show = flag.apply](const std::string& words) {
        show(take_stack_mode(settings.live, words));
      };
    }
    if (names == "--children") flag.help = "Count a sample for its callers too (the default with -g)";
  }
  return noting_uses(all, given);
}

void settle(TopSettings& settings, const GivenFlags& given) {
  settings.replays = given.contains("--input");

  settle_source(settings, given);
  settle_view(settings.report);
}

}  // namespace cli
