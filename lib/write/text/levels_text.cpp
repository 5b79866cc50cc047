#include "write/text/levels_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "write/base/duration_text.hpp"
#include "write/text/spike_text.hpp"
#include "write/text/timeline_text.hpp"

namespace PERFHIST_NAMESPACE::write {
namespace {

std::string level_text(std::int64_t level, const Evsel& event) {
  if (event.unit() != "bytes") return std::to_string(level);
  auto amount = static_cast<double>(level);
  std::string_view prefixes = " kMGTPE";
  for (; std::abs(amount) >= 999.95; amount /= 1000) prefixes.remove_prefix(1);
  return prefixes[0] == ' ' ? fmt::format("{} B", level) : fmt::format("{:.1f} {}B", amount, prefixes[0]);
}

}  // namespace

void print_levels(Output& out, const Timeline& timeline, const Evsel& event) {
  if (timeline.threads.empty()) return out.line("No sample has a time.");
  const std::vector<std::int64_t>& levels = timeline.threads[0].periods[0];
  const std::int64_t peak = std::ranges::max(levels);
  out.text() += "in use  ";
  for (const std::int64_t level : levels)
    out.text() += level > 0 ? bar_of(static_cast<double>(level) / static_cast<double>(peak)) : " ";
  out.line("  up to " + level_text(peak, event));
  out.line(timeline.growths.empty() ? "\nNo stack only grows." : "\nStacks that only grow:");
  for (const Growth& growth : timeline.growths) {
    out.line(fmt::format("  by {} to {}, last {} before the end",
                         level_text(growth.last_level - growth.first_level, event),
                         level_text(growth.last_level, event),
                         duration_text(static_cast<double>(timeline.end - growth.last_rise))));
    out.line("    " + path_text({.path = growth.path, .cause = 0}));
  }
}

}  // namespace PERFHIST_NAMESPACE::write
