// Spans from another clock, or with other ids for the threads, would quietly match nothing.
#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <unordered_map>

#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct TimeReach {
  void include(std::uint64_t from, std::uint64_t until) {
    start = std::min(start, from), end = std::max(end, until);
  }
  bool empty() const { return start > end; }
  std::string text() const {
    return "from " + std::to_string(static_cast<double>(start) / 1e9) + " to " +
           std::to_string(static_cast<double>(end) / 1e9) + " s";
  }

  std::uint64_t start = UINT64_MAX, end = 0;
};

/// Fails if the spans and the logged samples hardly overlap, in time or in threads.
inline Status check_spans(Evlist& evlist) {
  constexpr std::uint64_t kHardly = 20;  // Less than one in so many.
  EvlistState& state = Access::state(evlist);
  if (!state.writer.has_span_log()) return {};
  TimeReach samples, spans;
  bool has_perf_clock = false;
  std::unordered_map<std::int32_t, bool> has_span;  // By sampled thread.
  for (std::uint32_t index = 0; index < state.writer.nr_events(); ++index) {
    const EvselRows& event = state.writer.event(index);
    has_perf_clock |= event.traits.has_perf_clock;
    state.writer.log().for_each(index, [&](const LoggedSample& sample) {
      samples.include(sample.time, last_moment(sample.time, sample.weight, event.traits.has_spans));
    });
  }
  if (samples.empty()) return {};
  if (samples.end == 0) return {ErrorCode::not_kept, "the samples have no times to set the spans against"};
  const Tables& tables = state.store.tables();
  for (const ContextId id : tables.contexts.ids()) has_span.emplace(tables.contexts[id].tid, false);

  std::uint64_t nr_inside = 0, nr_sampled = 0, nr_threads = 0;
  std::int32_t example = 0;
  for (const SpanPage& page : state.writer.spans()->snapshot().pages) {
    page.for_each([&](const PackedSpan& span) {
      spans.include(span.head.start, span.head.end);
      if (span.head.end < samples.start || span.head.start > samples.end) return;
      ++nr_inside;
      const auto thread = has_span.find(span.head.tid);
      if (thread == has_span.end()) return static_cast<void>(example = span.head.tid);
      ++nr_sampled;
      nr_threads += std::exchange(thread->second, true) ? 0 : 1;
    });
  }
  if (spans.empty()) return {};
  const std::string remedy = state.has_read_a_profile
                                 ? "record with `perf record -k mono`, and time the spans by CLOCK_MONOTONIC"
                                 : "time both by one clock, as `perf record -k mono` and CLOCK_MONOTONIC do";
  const std::uint64_t shorter = std::min(spans.end - spans.start, samples.end - samples.start);
  // A live host may not have drained its samples yet, or may have had no request for a while.
  constexpr std::uint64_t kMinute = 60'000'000'000;
  const bool is_apart =
      state.has_read_a_profile
          ? nr_inside == 0 ||
                std::min(spans.end, samples.end) - std::max(spans.start, samples.start) < shorter / kHardly
          : spans.start - std::min(spans.start, samples.end) > kMinute ||
                (state.writer.log().logged_from() == 0 && spans.end + kMinute < samples.start);
  if (is_apart) {
    return {ErrorCode::invalid, "the spans and the samples hardly overlap in time: the spans run " +
                                    spans.text() + ", and the samples " + samples.text() + "; " + remedy};
  }
  if ((state.has_read_a_profile || nr_inside >= kHardly) && nr_sampled * kHardly < nr_inside &&
      nr_threads * kHardly < has_span.size()) {
    return {ErrorCode::invalid,
            "the spans and the samples hardly overlap in threads: no sample is of the thread " +
                std::to_string(example) + "; give each span the id that gettid() returns, and " + remedy};
  }
  if (has_perf_clock) {
    evlist.add_warning("the recording is on perf's own clock, which may be off from that of the spans; " +
                       remedy);
  }
  return {};
}

}  // namespace PERFHIST_NAMESPACE::detail
