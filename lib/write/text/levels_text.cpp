#include "write/text/levels_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "write/base/duration_text.hpp"
#include "write/text/spike_text.hpp"
#include "write/text/timeline_text.hpp"

namespace PERFHIST_NAMESPACE::write {

void print_levels(Output& out, const Timeline& timeline, const Evsel& event) {
  if (timeline.threads.empty()) return out.line("No sample has a time.");
  const std::vector<std::int64_t>& levels = timeline.threads[0].periods[0];
  const std::int64_t peak = std::ranges::max(levels);
  out.text() += "in use  ";
  for (const std::int64_t level : levels)
    out.text() += level > 0 ? bar_of(static_cast<double>(level) / static_cast<double>(peak)) : " ";
  out.line("  up to " + period_text(peak, event.unit()));
  out.line(timeline.growths.empty() ? "\nNo stack only grows." : "\nStacks that only grow:");
  for (const Growth& growth : timeline.growths) {
    out.line(fmt::format("  by {} to {}, last {} before the end",
                         period_text(growth.last_level - growth.first_level, event.unit()),
                         period_text(growth.last_level, event.unit()),
                         duration_text(static_cast<double>(timeline.end - growth.last_rise))));
    out.line("    " + path_text({.path = growth.path, .cause = 0}));
  }
}

}  // namespace PERFHIST_NAMESPACE::write
