#include "analysis/verdict/wait_gains.hpp"

#include <algorithm>

#include "analysis/base/views.hpp"
#include "perfhist/detail/store/thread_state.hpp"
#include "perfhist/hists.hpp"

namespace PERFHIST_NAMESPACE::analysis {

void WaitGains::add(const ShownProfile& run, std::size_t side, const ViewOptions& view) {
  Evsel& event = *run.event_named(run.event);
  if (!event.has_spans() || event.unit() != "nanoseconds")
    throw Failure(ErrorCode::invalid, run.name + " has no wall time to find waits in");
  ViewOptions blocked = view_by(view, FrameKey::function, event.is_unwound());
  blocked.filters.push_back({FilterKind::label,
                             std::string(detail::kStateNames[static_cast<std::size_t>(ThreadState::blocked)]),
                             std::string(detail::kStateLabel)});
  const Hists hists = must(create_hists(event, {.sort = "symbol,dso", .view = blocked}));
  auto periods = periods_;
  for (const Hists::Item& entry : hists) {
    periods[{std::string(entry.key(0).text), std::string(entry.key(1).text)}][side] +=
        static_cast<double>(entry.self.period) / static_cast<double>(hists.totals().scale);
  }
  periods_ = std::move(periods);
  ++nr_runs_[side];
}

void WaitGains::explain(Verdict& verdict) const {
  // One wait holds up all who wait for its thread, so several may gain as much.
  constexpr double kMinPart = 0.3;
  constexpr std::size_t kMostWaits = 3;
  if (!has_both_sides() || verdict.gain_of_waiting() == 0) return;
  for (const auto& [name, sums] : periods_) {
    const double gain = sums[kNew] / nr_runs_[kNew] - sums[kBase] / nr_runs_[kBase];
    if (gain >= kMinPart * verdict.gain_of_waiting())
      verdict.waits.push_back({{name.first, name.second}, gain});
  }
  std::ranges::sort(verdict.waits, {}, [](const Wait& wait) {
    return std::pair(-wait.gain, std::string_view(wait.name.function));
  });
  verdict.waits.resize(std::min(verdict.waits.size(), kMostWaits));
}

}  // namespace PERFHIST_NAMESPACE::analysis
