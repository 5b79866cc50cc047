#include "write/model/idle_threads.hpp"

#include <fmt/core.h>

#include <map>

#include "perfhist/hists.hpp"
#include "perfhist/wall.hpp"
#include "write/base/number_text.hpp"

namespace PERFHIST_NAMESPACE::write {

void warn_of_idle_threads(const ShownProfile& profile, const ViewOptions& view, const Warn& warn) {
  constexpr std::uint32_t kNeeds = dimension::comm | dimension::thread | dimension::labels;
  if ((kept_by({&profile, 1}) & kNeeds) != kNeeds || !view.filters.empty()) return;
  for (Evsel* event : profile.shown_events()) {
    if (!event->has_spans() || event->name() == kCriticalPathEvent) continue;
    const Hists hists = must(create_hists(*event, {.sort = "tid,state"}));
    std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> blocked_and_all;
    for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
      auto& [blocked, all] = blocked_and_all[hists.key(entry, 0).number];
      all += hists.entry(entry).self.period;
      if (hists.key(entry, 1).text == "blocked") blocked += hists.entry(entry).self.period;
    }
    std::size_t nr_idle = 0;
    std::int64_t idle = 0;
    for (const auto& [tid, periods] : blocked_and_all) {
      if (percent_of(periods.first, periods.second) < 99) continue;
      ++nr_idle;
      idle += periods.second;
    }
    if (nr_idle == blocked_and_all.size() || percent_of(idle, hists.totals().base) <= 50) continue;
    const char* means = profile.evlist->audience() == Audience::command
                            ? "--tid, --comms or --ignore REGEX, and --percentage relative"
                            : "the view's filters";
    warn(fmt::format(
        "{:.0f}% of the wall time is of {} thread{} that hardly ran; leave idle threads out with {}",
        percent_of(idle, hists.totals().base), nr_idle, nr_idle == 1 ? "" : "s", means));
  }
}

}  // namespace PERFHIST_NAMESPACE::write
