#include "analysis/waits/wait_graph.hpp"

#include <algorithm>
#include <tuple>

#include "perfhist/detail/evlist/evlist_state.hpp"

namespace PERFHIST_NAMESPACE::waits {
namespace {

using Span = WaitGraph::Span;

bool is_wait(const Span& span) { return span.state == ThreadState::blocked; }
bool has_thread_as_waker(const Span& span) { return span.waker && span.waker->kind == Waker::thread; }

void remove_overlaps(std::vector<Span>& spans) {
  std::ranges::sort(spans, {}, [](const Span& span) { return std::tie(span.start, span.end, span.state); });
  for (std::uint64_t covered = 0; Span & span : spans) {
    span.start = std::max(span.start, covered);
    covered = std::max(covered, span.end);
  }
  std::erase_if(spans, [](const Span& span) { return span.start >= span.end; });
}

// A wait that was told while it lasted has its waker only on its last part.
void join_waits(std::vector<Span>& spans) {
  for (std::size_t at = spans.size(); at-- > 0;) {
    Span& span = spans[at];
    span.end_of_wait = span.end;
    if (at + 1 == spans.size()) continue;
    const Span& next = spans[at + 1];
    if (!is_wait(span) || !is_wait(next) || next.start != span.end || next.stack != span.stack) continue;
    if (span.waker && (!next.waker || span.waker->tid != next.waker->tid)) continue;
    if (!span.waker) span.waker = next.waker;
    span.end_of_wait = next.end_of_wait;
  }
}

}  // namespace

bool has_wakeups(const Evsel& wall) {
  using namespace detail;
  const RowTable& rows = Access::rows(wall)[Table::samples];
  if (!wall.has_spans() || Access::rows(wall).traits.has_wakeups) return wall.has_spans();
  for (const RowId id : rows.ids()) {
    if (waker_of(Access::state(wall).store.tables(), rows[id].context)) return true;
  }
  return false;
}

void WaitGraph::settle() {
  for (auto& [tid, thread] : threads_) {
    remove_overlaps(thread.spans);
    join_waits(thread.spans);
  }
}

std::span<const Span> WaitGraph::spans_of(std::int32_t tid, std::uint64_t start, std::uint64_t end) const {
  const auto found = threads_.find(tid);
  if (found == threads_.end() || start >= end) return {};
  const std::vector<Span>& all = found->second.spans;
  return {std::ranges::partition_point(all, [&](const Span& span) { return span.end <= start; }),
          std::ranges::partition_point(all, [&](const Span& span) { return span.start < end; })};
}

std::int32_t WaitGraph::first_thread() const {
  std::pair<std::uint64_t, std::int32_t> first{UINT64_MAX, -1};
  for (const auto& [tid, thread] : threads_) {
    if (!thread.spans.empty()) first = std::min(first, {thread.spans[0].start, tid});
  }
  return first.second;
}

// A waker runs when it wakes, so its own waits have ended by then. That bounds the work, as each wait is
// then reached from one other only.
void WaitGraph::follow(std::int32_t tid, std::uint64_t start, std::uint64_t end,
                       const std::function<void(const Piece&)>& visit) {
  struct Hop {
    Thread* thread;
    std::span<const Span> left;
    std::uint64_t at, until, wakes_at;
    std::size_t nr_waits;  // That lead to it.
    bool is_guess;
  };
  std::vector<Hop> hops;
  std::vector<const Span*> chain;
  const auto enter = [&](std::int32_t id, std::uint64_t from, std::uint64_t until, std::uint64_t wakes_at,
                         bool is_guess) {
    const auto found = threads_.find(id);
    if (found == threads_.end() || std::exchange(found->second.is_in_chain, true)) return false;
    hops.push_back({&found->second, spans_of(id, from), from, until, wakes_at, chain.size(), is_guess});
    return true;
  };
  enter(tid, start, end, UINT64_MAX, false);
  while (!hops.empty()) {
    Hop& hop = hops.back();
    if (hop.at >= hop.until) {
      hop.thread->is_in_chain = false;
      hops.pop_back();
      continue;
    }
    chain.resize(hop.nr_waits);
    // The step is the thread's next span, or the gap before that. `hop` does not outlast `enter`.
    const Span* span = hop.left.empty() ? nullptr : hop.left.data();
    const bool is_gap = span == nullptr || span->start > hop.at, is_guess = hop.is_guess;
    const std::uint64_t from = hop.at, wakes_at = hop.wakes_at;
    std::uint64_t until = hop.until;
    if (span != nullptr) until = std::min(until, is_gap ? span->start : span->end);
    hop.at = until;
    if (!is_gap) hop.left = hop.left.subspan(1);
    const auto end_with = [&](std::optional<Waker> ending) { visit({from, until, chain, ending, is_guess}); };

    if (is_gap || (is_wait(*span) && span->end_of_wait > wakes_at)) {
      if (chain.empty()) continue;
      const bool is_unborn =
          span != nullptr && !is_wait(*span) && has_thread_as_waker(*span) && span->start <= wakes_at;
      if (!is_unborn || !enter(span->waker.value_or(WakerId()).tid, from, until, span->start, is_guess))
        end_with(Waker::unknown);
      continue;
    }
    chain.push_back(span);
    const WakerId waker = span->waker.value_or(WakerId());
    if (!is_wait(*span)) {
      end_with(std::nullopt);
    } else if (waker.kind != Waker::thread) {
      end_with(waker.kind);
    } else if (!enter(waker.tid, from, until, span->end_of_wait, is_guess || waker.is_guess)) {
      end_with(Waker::unknown);
    }
  }
}

}  // namespace PERFHIST_NAMESPACE::waits
