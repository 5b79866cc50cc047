// What each thread did over time, and the stretches that depart from the rest of the run.
#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/evlist.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

struct TimelineOptions {
  /// Its table must be that of samples. With no window, the timeline is of all that the log covers.
  ViewOptions view = {};
  std::uint32_t nr_slices = 100;  ///< At most 100,000.
  std::uint32_t max_listed = 8;   ///< How many threads are listed by themselves; at most 1,000.
  unsigned max_threads = 0;       ///< For the search for spikes. 0 means as many as the evlist has.
};

/// One thread, or all those that have no place of their own.
struct TimelineThread {
  std::string_view comm = "";
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::uint32_t nr_threads = 1;
  /// By `ThreadState` and then by slice. Neither scaled nor decayed.
  std::array<std::vector<std::int64_t>, 4> periods = {};
};

/// A stretch in which a function took far more than at any other time, or a thread's samples stopped.
struct Spike {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string_view comm = "";  ///< Of the thread that has most of it. The ids are -1 if all threads stalled.
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  ThreadState state = ThreadState::running;  ///< `unknown` if it is the samples that stopped.
  bool is_at_edge = false;                   ///< It may be the program starting up or shutting down.
  bool is_of_several_threads = false;        ///< The next two are sums over all running threads.
  std::int64_t period = 0;                   ///< Of its cause in the stretch; with no cause, of the thread.
  std::int64_t usual_period = 0;             ///< The same, in a stretch of that length elsewhere.
  std::vector<Frame> path = {};              ///< The hottest through its cause, leaf first. May be empty.
  std::uint32_t cause = kNone;               ///< The frame of `path` that explains it.
};

namespace detail {
class SpikeSearch;
}

/// A snapshot: it outlives its evlist, and may be read on any thread. Its texts live as long as it does.
struct Timeline {
  std::uint64_t start = 0;  ///< Of the first sample.
  std::uint64_t end = 0;    ///< Just after the last.
  std::uint64_t slice_length = 1;
  std::uint32_t nr_slices = 0;  ///< The last may be cut short, and there may be fewer than were asked for.
  std::vector<TimelineThread> threads = {};            ///< Busiest first, and then the rest as one.
  std::shared_ptr<detail::SpikeSearch> internal = {};  ///< Not for hosts.
};

/// Needs the time log. This resolves symbols, which is a write.
PERFHIST_FUNCTION Result<Timeline> create_timeline(Evsel& evsel, const TimelineOptions& options = {});

/// At most 20: strongest first, and those at the edges last. They live as long as the timeline. The first
/// call searches, and then frees the timeline's copy of the samples. Any thread may call it.
PERFHIST_FUNCTION std::span<const Spike> find_spikes(const Timeline& timeline);

}  // namespace PERFHIST_NAMESPACE

#ifdef PERFHIST_WITH_BODIES
#include <mutex>
#include <numeric>
#include <optional>

#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/timeline/spike_finder.hpp"

namespace PERFHIST_NAMESPACE {
namespace detail {

/// Lists the threads that ran most, and returns the place of each thread in that list.
inline std::vector<std::uint32_t> list_threads(const Activity& activity, const Tables& tables,
                                               std::uint32_t max_listed, Timeline& timeline) {
  const std::vector<Activity::Thread>& threads = activity.threads();
  std::vector<std::int64_t> running(threads.size());
  for (const Activity::Row& row : activity.rows())
    running[row.thread] += row.state == ThreadState::running ? row.period : 0;
  std::vector<std::uint32_t> order(threads.size()), places(threads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t id) { return std::pair(-running[id], threads[id].tid); });
  for (std::uint32_t rank = 0; rank < order.size(); ++rank) {
    const Activity::Thread& thread = threads[order[rank]];
    places[order[rank]] = std::min(rank, max_listed);
    if (rank > max_listed) {
      timeline.threads.back() = {.nr_threads = rank - max_listed + 1};
    } else {
      timeline.threads.push_back({tables.strings[thread.comm], thread.pid, thread.tid});
    }
  }
  for (TimelineThread& thread : timeline.threads)
    thread.periods.fill(std::vector<std::int64_t>(timeline.nr_slices));
  return places;
}

inline void fill_slices(const Activity& activity, const std::vector<std::uint32_t>& places,
                        Timeline& timeline) {
  for (const Activity::Item& item : activity.items()) {
    const Activity::Row& row = activity.rows()[item.row];
    std::vector<std::int64_t>& slices =
        timeline.threads[places[row.thread]].periods[static_cast<std::size_t>(row.state)];
    std::uint64_t from = item.time - timeline.start;
    const std::uint64_t until = activity.end_of(item) - timeline.start;
    if (from == until) slices[from / timeline.slice_length] += item.period;
    while (from < until) {
      const std::uint64_t part = std::min(until - from, timeline.slice_length - from % timeline.slice_length);
      slices[from / timeline.slice_length] += static_cast<std::int64_t>(part);
      from += part;
    }
  }
}

inline Spike spike_of(const FoundSpike& found, const Activity& activity, const StreamNames& names) {
  const auto whole = [](double amount) {
    return static_cast<std::int64_t>(std::clamp(std::round(amount), 0.0, 9e18));
  };
  Spike spike{.start = found.stretch.start,
              .end = found.stretch.end,
              .state = found.state,
              .is_at_edge = found.is_at_edge,
              .is_of_several_threads = found.stretch.lane == activity.threads().size(),
              .period = whole(found.amount),
              .usual_period = whole(found.expected()),
              .cause = found.path.empty() ? kNone : found.cause};
  if (found.thread != kNone) {
    const Activity::Thread& thread = activity.threads()[found.thread];
    spike.comm = names.tables.strings[thread.comm];
    spike.pid = thread.pid;
    spike.tid = thread.tid;
  }
  for (const LocationId location : found.path) spike.path.push_back(names.frame(location));
  return spike;
}

/// Holds a timeline's names, and its samples until they have been searched.
class SpikeSearch {
 public:
  SpikeSearch(EvlistState& state, const Evsel& evsel, const TimelineOptions& options)
      : names{{}, {state.store, options.view}, FrameKey::function},
        is_in_nanoseconds_(evsel.unit() == "nanoseconds"),
        max_threads_(options.max_threads != 0 ? options.max_threads : state.max_threads) {}

  std::span<const Spike> spikes() {
    const std::lock_guard lock(mutex_);
    if (!activity) return spikes_;
    spikes_.clear();
    activity->list_functions();
    for (const FoundSpike& found : SpikeFinder(*activity, is_in_nanoseconds_).find(max_threads_))
      spikes_.push_back(spike_of(found, *activity, names));
    activity.reset();
    return spikes_;
  }

  StreamNames names;
  std::optional<Activity> activity{std::in_place, names};

 private:
  bool is_in_nanoseconds_;
  unsigned max_threads_;
  std::mutex mutex_;
  std::vector<Spike> spikes_;
};

}  // namespace detail

PERFHIST_FUNCTION std::span<const Spike> find_spikes(const Timeline& timeline) {
  return timeline.internal && timeline.start != timeline.end ? timeline.internal->spikes()
                                                             : std::span<const Spike>();
}

PERFHIST_FUNCTION Result<Timeline> create_timeline(Evsel& evsel, const TimelineOptions& options) {
  using namespace detail;
  EvlistState& state = Access::state(evsel);
  const ViewOptions& view = options.view;
  if (options.nr_slices == 0 || view.table != Table::samples)
    return Status{ErrorCode::invalid, "a timeline needs at least one slice, and the table of samples"};
  if (options.nr_slices > 100'000 || options.max_listed > 1000 ||
      options.nr_slices * options.max_listed > 10'000'000)
    return Status{ErrorCode::limit,
                  "a timeline has at most 100,000 slices of 1,000 threads, and 10,000,000 in all"};
  PERFHIST_TRY(check_logged(state, kUntimed, "a timeline"));
  Result<Selection> selection = Selection::create(state, view, false);
  if (!selection.ok()) return selection.status();
  if (selection->logged_times().has_gaps())
    return Status{ErrorCode::invalid,
                  "a timeline is of one window of time, as a gap would look like a stall"};

  Preloading preloading(state.max_threads);
  if (view.filters.empty()) {
    state.resolver.preload(view.inlines == Inlines::expanded ? Resolution::line : Resolution::symbol,
                           preloading);
    state.resolver.resolve_in_batches(preloading);
  }
  const auto search = std::make_shared<SpikeSearch>(state, evsel, options);
  Activity& activity = *search->activity;
  PERFHIST_TRY(activity.collect(evsel, *selection, !view.filters.empty()));
  state.resolver.collect_warnings();

  Timeline timeline{.start = activity.start(), .end = activity.end(), .internal = search};
  if (timeline.start == timeline.end) return timeline;
  timeline.slice_length = (timeline.end - timeline.start - 1) / options.nr_slices + 1;
  timeline.nr_slices =
      static_cast<std::uint32_t>((timeline.end - timeline.start - 1) / timeline.slice_length + 1);
  fill_slices(activity, list_threads(activity, search->names.tables, options.max_listed, timeline), timeline);
  return timeline;
}

}  // namespace PERFHIST_NAMESPACE
#endif
