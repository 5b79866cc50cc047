#include "analysis/timeline/wake_chains.hpp"

#include <algorithm>
#include <tuple>

#include "perfhist/detail/view/waits.hpp"

namespace PERFHIST_NAMESPACE::timeline {
namespace {

double overlap_of(const waits::WaitGraph::Span& span, const Segment& segment) {
  return segment.overlap({0, span.start, span.end});
}

bool is_long_wait(const waits::WaitGraph::Span& span) {
  return span.state == ThreadState::blocked && static_cast<double>(span.end - span.start) >= kShortestStall;
}

/// Of a thread's time outside the segment. It is 0 if there is none.
double usual_part_of_long_waits(std::span<const waits::WaitGraph::Span> spans, const Segment& segment) {
  double waited = 0, lived = 0;
  for (const waits::WaitGraph::Span& span : spans) {
    const double outside = static_cast<double>(span.end - span.start) - overlap_of(span, segment);
    lived += outside;
    if (is_long_wait(span)) waited += outside;
  }
  return lived > 0 ? waited / lived : 0;
}

}  // namespace

WakeChains::WakeChains(const Activity& all) : all_(all) {
  std::vector<std::optional<WakerId>> wakers;
  wakers.reserve(all.rows().size());
  for (const Activity::Row& row : all.rows()) wakers.push_back(waker_of(all.tables(), row.context));
  for (const Activity::Item& item : all.items()) {
    const Activity::Row& row = all.rows()[item.row];
    graph_.add({item.time, all.end_of(item), item.row, row.stack, all.threads()[row.thread].tid, row.state,
                wakers[item.row]});
  }
  graph_.settle();
}

void WakeChains::explain(FoundSpike& spike) {
  const End end = heaviest_end(waits_of(spike), spike.segment);
  spike.ending = end.ending;
  if (end.chain.size() < 2) return;
  add_other_waiters(spike, end.chain.back()->tid);
  const Span *waiter = end.chain[0], *woken = waiter;
  bool is_guess = false;
  for (const Span* span : std::span(end.chain).subspan(1)) {
    const bool is_last = span == end.chain.back();
    FoundThread hop = part_of(is_last ? end.by_row : std::map{std::pair(span->row, end.amount)}, waiter);
    hop.is_guess = is_guess |= std::exchange(woken, span)->waker.value_or(WakerId()).is_guess;
    // Those in the queue of a lock wake each other in turn, which tells nothing.
    const StringId before = (spike.wakers.empty() ? spike.threads[0] : spike.wakers.back()).thread.comm;
    if (!is_last && spike.has_thread(span->tid) && hop.thread.comm == before) continue;
    spike.wakers.push_back(hop);
    waiter = span;
    is_guess = false;
  }
}

// A thread may wake by a timer, to look for a deadlock say, and then wait on. If a thread ends the last long
// wait, that is what it waited for.
std::vector<const WakeChains::Span*> WakeChains::waits_of(const FoundSpike& spike) const {
  const std::uint32_t function = all_.function_at(spike.cause.path[spike.cause.frame]);
  const auto is_woken_by_thread = [](const Span* span) {
    return span->waker && span->waker->kind == Waker::thread;
  };
  std::vector<const Span*> found;
  bool ends_by_thread = false;
  for (const Span& span :
       graph_.spans_of(spike.threads[0].thread.tid, spike.segment.start, spike.segment.end)) {
    if (span.state != ThreadState::blocked || !all_.has_function(all_.rows()[span.row], function)) continue;
    found.push_back(&span);
    if (overlap_of(span, spike.segment) >= kShortestSpike) ends_by_thread = is_woken_by_thread(&span);
  }
  if (ends_by_thread) std::erase_if(found, std::not_fn(is_woken_by_thread));
  return found;
}

WakeChains::End WakeChains::heaviest_end(const std::vector<const Span*>& spans, const Segment& segment) {
  std::map<std::pair<std::int32_t, std::optional<Waker>>, End> ends;
  const auto add = [&](const waits::WaitGraph::Piece& piece) {
    const auto amount = static_cast<double>(piece.end - piece.start);
    End& end = ends[{piece.chain.back()->tid, piece.ending}];
    end.amount += amount;
    end.by_row[piece.chain.back()->row] += amount;
    end.ending = piece.ending;
    if (amount > end.longest) end.longest = amount, end.chain.assign(piece.chain.begin(), piece.chain.end());
  };
  for (const Span* span : spans)
    graph_.follow(span->tid, std::max(span->start, segment.start), std::min(span->end, segment.end), add);
  const auto heaviest =
      std::ranges::max_element(ends, {}, [](const auto& each) { return each.second.amount; });
  return heaviest != ends.end() ? std::move(heaviest->second) : End();
}

// They may wait in other functions, as a lock's queue often has a lock of its own. An idle thread that the
// holder happens to wake is in long waits at other times too.
void WakeChains::add_other_waiters(FoundSpike& spike, std::int32_t holder) {
  constexpr double kMinPart = 0.25;  // Of the spike.
  constexpr double kMinRatio = 3;    // To what is usual for the thread.
  const Segment& segment = spike.segment;
  std::vector<std::int32_t> known = {holder};
  for (const FoundThread& each : spike.threads) known.push_back(each.thread.tid);
  std::ranges::sort(known);
  for (const Activity::Thread& thread : all_.threads()) {
    if (std::ranges::binary_search(known, thread.tid)) continue;
    std::vector<const Span*> long_waits;
    std::map<std::uint32_t, double> by_row;
    for (const Span& span : graph_.spans_of(thread.tid, segment.start, segment.end)) {
      if (!is_long_wait(span)) continue;
      long_waits.push_back(&span);
      by_row[span.row] += overlap_of(span, segment);
    }
    const End end = heaviest_end(long_waits, segment);
    const double part = end.amount / segment.length();
    if (part < kMinPart || end.chain.back()->tid != holder ||
        part < kMinRatio * usual_part_of_long_waits(graph_.spans_of(thread.tid), segment))
      continue;
    FoundThread& added = spike.threads.emplace_back(part_of(by_row, nullptr));
    const auto shared = std::ranges::find(added.path, all_.function_at(spike.cause.path[spike.cause.frame]),
                                          [&](LocationId location) { return all_.function_at(location); });
    if (shared != added.path.end()) added.frame = static_cast<std::uint32_t>(shared - added.path.begin());
  }
}

// The frame that says most is the innermost of the program's own that has most of the time. One that the
// waiter has too is how this program waits for anything.
FoundThread WakeChains::part_of(const std::map<std::uint32_t, double>& by_row, const Span* waiter) const {
  std::array<double, kStateNames.size()> by_state{};
  std::map<std::uint32_t, double> by_function;
  double total = 0;
  for (const auto& [id, amount] : by_row) {
    total += amount;
    by_state[static_cast<std::size_t>(all_.rows()[id].state)] += amount;
    for (const std::uint32_t function : all_.functions_of(all_.rows()[id])) by_function[function] += amount;
  }
  const auto state = static_cast<ThreadState>(std::ranges::max_element(by_state) - by_state.begin());
  const Activity::Row& row =
      all_.rows()[std::ranges::max_element(by_row, {}, [&](const auto& each) {
                    return std::pair(all_.rows()[each.first].state == state, each.second);
                  })->first];
  const auto merit = [&](LocationId location) {
    const std::uint32_t function = all_.function_at(location);
    const KeyValue value = all_.value_of(function);
    const bool is_own =
        value.mode != Mode::kernel && !is_runtime_library(all_.tables().dso_at(location).dso->name);
    return std::tuple(
        !value.unknown, 2 * by_function[function] >= total, value.mode != Mode::kernel, is_own,
        is_own && (waiter == nullptr || !all_.has_function(all_.rows()[waiter->row], function)));
  };
  const auto frame =
      static_cast<std::uint32_t>(std::ranges::max_element(row.path, {}, merit) - row.path.begin());
  return {all_.threads()[row.thread], state, total, row.path, frame};
}

}  // namespace PERFHIST_NAMESPACE::timeline
