// What each thread did over time, and its spikes. Part of perfhist::io, not of the header-only core.
#pragma once
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

/// A thread's part in a spike, or in what makes requests slow.
struct ThreadPart {
  std::string_view comm = "";
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  ThreadState state = ThreadState::running;
  std::int64_t period = 0;       ///< Of that part.
  std::vector<Frame> path = {};  ///< Its hottest, leaf first. Empty if its samples stopped.
  std::uint32_t cause = kNone;   ///< The frame of `path` that says most.
  bool is_guess = false;  ///< For a waker: no record shows that, but it exited just before the wait ended.
};

/// An interval in which a function took far more than at any other time, or a thread's samples stopped.
struct Spike {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::string_view comm = "";  ///< Of the thread that has most of it. The ids are -1 if all threads stalled.
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  ThreadState state = ThreadState::running;  ///< `unknown` if it is the samples that stopped.
  bool is_at_edge = false;                   ///< It may be the program starting up or shutting down.
  bool is_of_several_threads = false;        ///< The periods are sums over all running threads.
  std::int64_t period = 0;        ///< Of its cause in the interval, in `state`; with no cause, of the thread.
  std::int64_t usual_period = 0;  ///< The same, in an interval of that length elsewhere.
  std::vector<Frame> path = {};   ///< The hottest through its cause, leaf first. May be empty.
  std::uint32_t cause = kNone;    ///< The frame of `path` that explains it.
  std::array<std::int64_t, 4> periods = {};  ///< Of its cause in the interval, by `ThreadState`.
  std::vector<ThreadPart> threads = {};      ///< All that have the spike, its own first.
  /// For a wait, if there are wake-ups: the thread that woke its own, then the one that woke that, and so on.
  std::vector<ThreadPart> wakers = {};
  std::optional<Waker> ending = {};  ///< What ended the last wait of that chain, unless it ends in work.
};

/// A stack whose level only grows: its lowest in each 16th of the time never falls, and rises at least
/// thrice.
struct Growth {
  std::int64_t first_level = 0;  ///< At the timeline's start and end.
  std::int64_t last_level = 0;
  std::uint64_t last_rise = 0;   ///< When it was last added to.
  std::vector<Frame> path = {};  ///< Leaf first.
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
  /// For an event that `is_level`. Its one thread stands for all, and its running periods are the highest
  /// level in each slice. It has no spikes.
  bool is_of_levels = false;
  std::vector<Growth> growths = {};  ///< At most 20, largest first.
};

/// Needs the time log. This resolves symbols, which is a write.
Result<Timeline> create_timeline(Evsel& evsel, const TimelineOptions& options = {});

/// At most 20: strongest first, and those at the edges last. They live as long as the timeline. The first
/// call searches, and then frees the timeline's copy of the samples. Any thread may call it.
std::span<const Spike> find_spikes(const Timeline& timeline);

}  // namespace PERFHIST_NAMESPACE
