#include "perfhist/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <optional>
#include <tuple>

#include "analysis/timeline/levels.hpp"
#include "analysis/timeline/spike_finder.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"

namespace PERFHIST_NAMESPACE {
namespace timeline {
namespace {

/// These bound the memory of a timeline, which has a figure for each slice, thread and state.
constexpr std::uint32_t kMaxSlices = 100'000, kMaxListed = 1000, kMaxCells = 10'000'000;

/// Lists the threads that ran most, and returns the place of each thread in that list.
std::vector<std::uint32_t> list_threads(const Activity& activity, const Tables& tables,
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

void fill_slices(const Activity& activity, const std::vector<std::uint32_t>& places, Timeline& timeline) {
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

std::int64_t whole(double amount) {
  constexpr double kLargest = 9e18;  // It still fits.
  return static_cast<std::int64_t>(std::clamp(std::round(amount), 0.0, kLargest));
}

std::vector<ThreadPart> threads_of(const std::vector<FoundThread>& found, const StreamNames& names) {
  std::vector<ThreadPart> threads;
  for (const auto& [thread, state, amount, path, frame, is_guess] : found) {
    threads.push_back({names.tables.strings[thread.comm],
                       thread.pid,
                       thread.tid,
                       state,
                       whole(amount),
                       {},
                       frame,
                       is_guess});
    for (const LocationId location : path) threads.back().path.push_back(names.frame(location));
  }
  return threads;
}

Spike spike_of(const FoundSpike& found, const Activity& activity, const StreamNames& names) {
  Spike spike{.start = found.segment.start,
              .end = found.segment.end,
              .state = found.state,
              .is_at_edge = found.is_at_edge,
              .is_of_several_threads = found.segment.series == activity.threads().size(),
              .period = whole(found.cause.amounts[static_cast<std::size_t>(found.state)]),
              .usual_period = whole(found.cause.usual_amount),
              .threads = threads_of(found.threads, names),
              .wakers = threads_of(found.wakers, names),
              .ending = found.ending};
  std::ranges::transform(found.cause.amounts, spike.periods.begin(), whole);
  if (spike.threads.empty()) return spike;
  const ThreadPart& own = spike.threads[0];
  std::tie(spike.comm, spike.pid, spike.tid, spike.path, spike.cause) =
      std::tie(own.comm, own.pid, own.tid, own.path, own.cause);
  return spike;
}

/// A waker counts even if the view hides it.
Status collect_unfiltered(Evsel& evsel, ViewOptions view, Activity& all) {
  std::erase_if(view.filters, [](const Filter& filter) { return filter.kind != FilterKind::window; });
  view.exclude_other = false;
  Result<Selection> selection = Selection::create(Access::state(evsel), view, false);
  return selection.ok() ? all.collect(evsel, *selection, true) : selection.status();
}

}  // namespace
}  // namespace timeline

namespace detail {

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
    const timeline::SeriesSet set(*activity, is_in_nanoseconds_);
    std::optional<timeline::WakeChains> chains;
    if (unfiltered) unfiltered->list_functions();
    if (has_wakeups) chains.emplace(unfiltered ? *unfiltered : *activity);
    for (const timeline::FoundSpike& found : select_spikes(set, chains ? &*chains : nullptr, max_threads_))
      spikes_.push_back(timeline::spike_of(found, *activity, names));
    activity.reset();
    unfiltered.reset();
    return spikes_;
  }

  StreamNames names;
  std::optional<timeline::Activity> activity{std::in_place, names};
  std::optional<timeline::Activity> unfiltered;  ///< If there are wake-ups, and `activity` may lack samples.
  bool has_wakeups = false;

 private:
  bool is_in_nanoseconds_;
  unsigned max_threads_;
  std::mutex mutex_;
  std::vector<Spike> spikes_;
};

}  // namespace detail

std::span<const Spike> find_spikes(const Timeline& timeline) {
  return timeline.internal && timeline.start != timeline.end ? timeline.internal->spikes()
                                                             : std::span<const Spike>();
}

static Result<Timeline> timeline_of(Evsel& evsel, const TimelineOptions& options) {
  using namespace timeline;
  EvlistState& state = Access::state(evsel);
  const ViewOptions& view = options.view;
  if (options.nr_slices == 0 || view.table != Table::samples)
    return Status{ErrorCode::invalid, "a timeline needs at least one slice, and the table of samples"};
  if (options.nr_slices > kMaxSlices || options.max_listed > kMaxListed ||
      options.nr_slices * options.max_listed > kMaxCells)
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
  if (evsel.is_level()) {
    search->activity.reset();
    Result<Timeline> levels = timeline_of_levels(evsel, *selection, options.nr_slices, search->names);
    state.resolver.collect_warnings();
    if (levels.ok()) levels->internal = search;
    return levels;
  }
  Activity& activity = *search->activity;
  PERFHIST_TRY(activity.collect(evsel, *selection, !view.filters.empty()));
  search->has_wakeups =
      state.retention.keeps(dimension::thread | dimension::labels) && waits::has_wakeups(evsel);
  if (search->has_wakeups && (!view.filters.empty() || view.exclude_other))
    PERFHIST_TRY(collect_unfiltered(evsel, view, search->unfiltered.emplace(search->names)));
  state.resolver.collect_warnings();

  Timeline timeline{.start = activity.start(), .end = activity.end(), .internal = search};
  if (timeline.start == timeline.end) return timeline;
  cut_into(timeline, options.nr_slices);
  fill_slices(activity, list_threads(activity, search->names.tables, options.max_listed, timeline), timeline);
  return timeline;
}

Result<Timeline> create_timeline(Evsel& evsel, const TimelineOptions& options) {
  return detail::with_span_labels(evsel, detail::WantedLabels(options.view),
                                  [&](Evsel& event) { return timeline_of(event, options); });
}

}  // namespace PERFHIST_NAMESPACE
