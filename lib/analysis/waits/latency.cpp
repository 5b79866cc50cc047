#include <algorithm>

#include "analysis/waits/derived_event.hpp"
#include "perfhist/wall.hpp"

namespace PERFHIST_NAMESPACE {

// A sweep keeps the integral of one over the number of threads that run. A span gets its rise.
Result<Evsel*> add_latency(Evlist& into, const Evsel& wall) {
  // Nanoseconds, with 64 bits of fraction. A double would drop whole ones after 104 days.
  __extension__ using Fixed = unsigned __int128;
  constexpr Fixed kOne = Fixed{1} << 64;
  struct Run {
    std::uint64_t start;
    std::uint32_t row;
    Fixed integral = 0;  // At its start.
  };
  struct Edge {
    std::uint64_t time;
    std::int32_t tid;
    bool is_start;
    std::size_t run;
    auto operator<=>(const Edge&) const = default;
  };
  if (!wall.has_spans())
    return Status{ErrorCode::not_kept, "latency needs wall time, as from `perf record --switch-events`"};
  PERFHIST_TRY(waits::check_wall(into, wall, "latency"));
  std::vector<Run> runs;
  std::vector<Edge> edges;
  waits::for_each_span(wall, [&](const waits::WaitGraph::Span& span) {
    if (span.state != ThreadState::running) return;
    edges.insert(edges.end(),
                 {{span.start, span.tid, true, runs.size()}, {span.end, span.tid, false, runs.size()}});
    runs.push_back({span.start, span.row});
  });
  std::sort(edges.begin(), edges.end());

  waits::DerivedEvent latency(into, wall, kLatencyEvent, false);
  Fixed integral = 0, carried = kOne / 2;
  for (std::uint64_t now = 0, nr_running = 0; const Edge& edge : edges) {
    const std::uint64_t passed = edge.time - std::exchange(now, edge.time);
    if (nr_running > 0) integral += passed * kOne / nr_running;
    edge.is_start ? ++nr_running : --nr_running;
    Run& run = runs[edge.run];
    if (edge.is_start) {
      run.integral = integral;
      continue;
    }
    // Fractions of a nanosecond are carried over, so that the sum stays true.
    carried += integral - run.integral;
    latency.add(run.row, run.start, static_cast<std::uint64_t>(carried / kOne));
    carried %= kOne;
  }
  return latency.result();
}

}  // namespace PERFHIST_NAMESPACE
