#include <string>

#include "analysis/waits/derived_event.hpp"
#include "perfhist/wall.hpp"

namespace PERFHIST_NAMESPACE {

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
  if (tid >= 0 && graph.spans_of(tid).empty())
    return Status{ErrorCode::not_kept, "the thread " + std::to_string(tid) + " has no wall time to follow"};

  waits::DerivedEvent path(into, wall, kCriticalPathEvent, true);
  graph.follow(tid, options.start, options.end, [&](const WaitGraph::Piece& piece) {
    path.add(piece.chain.back()->row, piece.start, piece.end - piece.start, piece.ending);
  });
  return path.result();
}

}  // namespace PERFHIST_NAMESPACE
