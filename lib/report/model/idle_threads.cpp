#include "report/model/idle_threads.hpp"

#include <fmt/core.h>

#include <map>

#include "report/base/numbers.hpp"

namespace PERFHIST_NAMESPACE::report {

void warn_of_idle_threads(const Profile& profile, const ViewSettings& view, std::uint32_t kept,
                          const Warn& warn) {
  constexpr std::uint32_t kNeeds = PH_DIM_COMM | PH_DIM_THREAD | PH_DIM_LABELS;
  if ((kept & kNeeds) != kNeeds || !view.filters.filters().empty()) return;
  for (const Event& event : profile.shown_events()) {
    if ((event.info.flags & PH_EVSEL_SPANS) == 0) continue;
    const Hists hists(event.evsel, {.sz = sizeof(ph_hists_opts), .sort = "tid,state"});
    std::map<std::int64_t, std::pair<std::int64_t, std::int64_t>> blocked_and_all;
    for (std::uint32_t entry = 0; entry < hists.info().nr_entries; ++entry) {
      auto& [blocked, all] = blocked_and_all[hists.key(entry, 0).number];
      all += hists.value(entry).period;
      if (std::string_view(hists.key(entry, 1).text) == "blocked") blocked += hists.value(entry).period;
    }
    std::size_t nr_idle = 0;
    std::int64_t idle = 0;
    for (const auto& [tid, periods] : blocked_and_all) {
      if (percent_of(periods.first, periods.second) < 99) continue;
      ++nr_idle;
      idle += periods.second;
    }
    if (nr_idle == blocked_and_all.size() || percent_of(idle, hists.info().base) <= 50) continue;
    warn(
        fmt::format("{:.0f}% of the wall time is of {} thread{} that hardly ran; leave idle threads out with "
                    "--tid, --comms "
                    "or --ignore REGEX, and --percentage relative",
                    percent_of(idle, hists.info().base), nr_idle, nr_idle == 1 ? "" : "s"));
  }
}

}  // namespace PERFHIST_NAMESPACE::report
