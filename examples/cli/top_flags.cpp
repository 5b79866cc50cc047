#include "top_flags.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "browser/browser.hpp"
#include "errors.hpp"

namespace cli {
namespace {

// Spelled in full, the symbol key would bring perf report's IPC column.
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
    const auto pid = static_cast<int>(parse_count(item, 1));
    if (pid < 0) throw UsageError(fmt::format("'{}' is too large for a process id", item));
    if (std::ranges::find(pids, pid) == pids.end()) pids.push_back(pid);
  }
}

}  // namespace

Flags TopFlags::flags() {
  const Flags own = {
      {"-p,--pid", "PIDS", "Sample these processes, with their threads and new children",
       [this](const std::string& value) { add_pids(live.pids, value); }},
      switch_flag("-a,--all-cpus", "Sample the whole system (the default)", live.all_cpus),
      {"-F,--freq", "HZ", "Samples per second (4000)",
       [this](const std::string& value) { live.frequency = parse_count(value, 1); }},
      {"-d,--delay", "SECONDS", "The time between refreshes (2)",
       [this](const std::string& value) { delay = parse_delay(value); }},
      switch_flag("-z,--zero", "Forget old samples at each refresh, in place of fading them", zero),
      {"-E,--entries", "N", "Show only the first N entries (all)",
       [this](const std::string& value) { hists.max_entries = parse_count(value, 1); }},
      {"--refreshes", "N", "Stop after N refreshes",
       [this](const std::string& value) { max_refreshes = parse_count(value, 1); }},
      switch_flag("--json", "Print a JSON document for each refresh", json),
      tui_flag(tui),
  };
  Flags all = join({own, without_clashes(join({input.flags(), hists.flags()}), own)});
  for (Flag& flag : all) {
    const std::string_view names = flag.names;
    if (names.ends_with("--input")) flag.help = "Replay this profile, in windows of the delay";
    if (names.ends_with("--sort")) flag.help = "Group by these keys (dso,symbol), as in report";
    if (names == "--children") flag.help = "Count a sample for its callers too (the default with -g)";
    flag.apply = [this, names, apply = flag.apply](const std::string& value) {
      given_.push_back(names);
      apply(value);
    };
  }
  return all;
}

bool TopFlags::was_given(std::string_view long_name) const {
  return std::ranges::any_of(given_, [&](std::string_view names) { return names.ends_with(long_name); });
}

void TopFlags::settle() {
  settle_source();
  settle_view();
}

void TopFlags::settle_source() {
  const bool has_pids = !live.pids.empty(), has_command = !live.command.empty();
  if (replays() && (has_pids || has_command || live.all_cpus || was_given("--freq"))) {
    throw UsageError("-i replays a profile, so it goes with none of -p, -a, -F and a command");
  }
  if (has_pids && (has_command || live.all_cpus)) throw UsageError("-p goes with neither -a nor a command");
  if (!replays() && was_given("--time"))
    throw UsageError("--time needs a profile to replay; name it with -i");
  if (!has_pids && !has_command) live.all_cpus = true;
}

void TopFlags::settle_view() {
  if (hists.callchain.branches) throw UsageError("top does not show branch histories");
  if (!hists.callchain.requested) {
    hists.callchain.mode = CallchainFlags::Mode::kNone;
    if (!was_given("--children")) hists.children = false;
  }
  std::optional<std::string>& sort = hists.fields.sort;
  const std::optional<std::string>& fields = hists.fields.fields;
  if (sort && sort->starts_with('+')) sort = fmt::format("{},{}", kDefaultSort, sort->substr(1));
  if (!sort && (!fields || fields->starts_with('+'))) sort = kDefaultSort;
}

}  // namespace cli
