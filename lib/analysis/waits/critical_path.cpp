#include <map>
#include <string>

#include "analysis/waits/derived_event.hpp"
#include "perfhist/detail/view/window_rows.hpp"
#include "perfhist/wall.hpp"

namespace PERFHIST_NAMESPACE {
namespace waits {
namespace {

/// By row: the periods of a thread's waits that have no time, as at the quiet ends of a recording.
std::map<std::uint32_t, std::int64_t> untimed_waits(const Evsel& wall, const WaitGraph& graph,
                                                    std::int32_t tid) {
  using namespace detail;
  const EvlistState& state = Access::state(wall);
  const RowTable& rows = Access::rows(wall)[Table::samples];
  std::map<std::uint32_t, std::int64_t> left;
  if (!Access::rows(wall).traits.is_from_perf || wall.scale() != 1 || state.writer.log().logged_from() != 0)
    return left;
  for (const RowId id : rows.ids()) {
    const Tables& tables = state.store.tables();
    if (tables.contexts[rows[id].context].tid == tid &&
        state_of(tables, rows[id].context) == ThreadState::blocked)
      left[to_index(id)] = rows[id].weight.period;
  }
  for (const WaitGraph::Span& span : graph.spans_of(tid))
    left[span.row] -= static_cast<std::int64_t>(span.end - span.start);
  std::erase_if(left, [](const auto& each) { return each.second <= 0; });
  return left;
}

}  // namespace
}  // namespace waits

Result<Evsel*> add_critical_path(Evlist& into, const Evsel& wall, const CriticalPathOptions& options) {
  using waits::WaitGraph;
  if (options.tid < 0 || options.start > options.end)
    return Status{ErrorCode::invalid, "a critical path needs a thread's id or 0, and an end after its start"};
  if (wall.has_spans()) PERFHIST_TRY(waits::check_wall(into, wall, "a critical path"));
  const detail::EvselTraits& traits = detail::Access::rows(wall).traits;
  if (!waits::has_wakeups(wall)) {
    return Status{
        ErrorCode::not_kept,
        traits.is_from_perf || into.audience() == Audience::command
            ? "a critical path needs wake-ups; record with `perf record -g --switch-events -e cpu-clock "
              "-e context-switches/period=1/ -e sched:sched_waking`"
            : "a critical path needs wake-ups; give each blocked span the label \"waker\""};
  }
  if (options.start != 0)
    PERFHIST_TRY(detail::check_logged(detail::Access::state(wall), options.start, "a critical path"));
  WaitGraph graph;
  waits::for_each_span(wall, [&](const WaitGraph::Span& span) { graph.add(span); });
  graph.settle();
  const std::int32_t tid = options.tid != 0          ? options.tid
                           : traits.program_tid >= 0 ? traits.program_tid
                                                     : graph.first_thread();
  const auto untimed = waits::untimed_waits(wall, graph, tid);
  if (tid >= 0 && graph.spans_of(tid).empty() && untimed.empty())
    return Status{ErrorCode::not_kept, "the thread " + std::to_string(tid) + " has no wall time to follow"};

  waits::DerivedEvent path(into, wall, kCriticalPathEvent, true);
  std::uint64_t all = 0, guessed = 0;
  graph.follow(tid, options.start, options.end, [&](const WaitGraph::Piece& piece) {
    path.add(piece.chain.back()->row, piece.start, piece.end - piece.start, piece.ending);
    all += piece.end - piece.start;
    if (piece.is_guess) guessed += piece.end - piece.start;
  });
  for (const auto& [row, period] : untimed) {
    if (options.start == 0 && options.end == UINT64_MAX)
      path.add(row, detail::kUntimed, static_cast<std::uint64_t>(period), Waker::unknown);
  }
  if (guessed > all / 100)
    detail::Access::state(into).warnings.add(
        {.kind = detail::WarningKind::guessed_wakers, .number = guessed});
  return path.result();
}

}  // namespace PERFHIST_NAMESPACE
