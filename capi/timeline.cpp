#include "perfhist/timeline.hpp"

#include "evlist.hpp"
#include "options.hpp"

using namespace perfhist;
using namespace perfhist::capi;

struct ph_timeline : Timeline {};

namespace {

const Spike& spike_at(const ph_timeline* timeline, std::uint32_t index) {
  const std::span<const Spike> spikes = find_spikes(required(timeline, "timeline"));
  return spikes[in_range(index, spikes.size(), "spike")];
}

const ThreadPart& thread_at(const ph_timeline* timeline, std::uint32_t spike, std::uint32_t index) {
  const Spike& found = spike_at(timeline, spike);
  const std::size_t at = in_range(index, found.threads.size() + found.wakers.size(), "thread");
  return at < found.threads.size() ? found.threads[at] : found.wakers[at - found.threads.size()];
}

const Growth& growth_at(const ph_timeline* timeline, std::uint32_t index) {
  const std::vector<Growth>& growths = required(timeline, "timeline").growths;
  return growths[in_range(index, growths.size(), "growth")];
}

}  // namespace

int ph_evsel__create_timeline(ph_evsel* evsel, const ph_timeline_opts* opts, ph_timeline** timeline) {
  return guard(evsel, [&] {
    ph_timeline*& out = cleared(timeline, "timeline");
    Evsel& self = required(evsel, "evsel").evsel;
    TimelineOptions converted = to_timeline_options(opts);
    converted.view = to_view(options(opts, "opts").view);
    out = new ph_timeline{take(create_timeline(self, converted))};
  });
}

void ph_timeline__delete(ph_timeline* timeline) { delete timeline; }

int ph_timeline__info(const ph_timeline* timeline, ph_timeline_info* info) {
  return guard([&] {
    const Timeline& self = required(timeline, "timeline");
    output(info, "info",
           {.start = self.start,
            .end = self.end,
            .slice_length = self.slice_length,
            .nr_slices = self.nr_slices,
            .nr_threads = static_cast<std::uint32_t>(self.threads.size()),
            .nr_growths = static_cast<std::uint32_t>(self.growths.size())});
  });
}

int ph_timeline__thread(const ph_timeline* timeline, uint32_t index, ph_timeline_thread* thread) {
  return guard([&] {
    const std::vector<TimelineThread>& threads = required(timeline, "timeline").threads;
    const TimelineThread& found = threads[in_range(index, threads.size(), "thread")];
    output(thread, "thread",
           {.comm = found.comm.data(),
            .running = found.periods[PH_STATE_RUNNING].data(),
            .blocked = found.periods[PH_STATE_BLOCKED].data(),
            .preempted = found.periods[PH_STATE_PREEMPTED].data(),
            .unknown = found.periods[PH_STATE_UNKNOWN].data(),
            .pid = found.pid,
            .tid = found.tid,
            .nr_threads = found.nr_threads});
  });
}

int ph_timeline__find_spikes(const ph_timeline* timeline, uint32_t* nr_spikes) {
  return guard([&] {
    uint32_t& out = required(nr_spikes, "nr_spikes");
    out = 0;
    out = static_cast<std::uint32_t>(find_spikes(required(timeline, "timeline")).size());
  });
}

int ph_timeline__spike(const ph_timeline* timeline, uint32_t index, ph_spike* spike) {
  return guard([&] {
    const Spike& found = spike_at(timeline, index);
    output(spike, "spike",
           {.start = found.start,
            .end = found.end,
            .comm = found.comm.data(),
            .period = found.period,
            .usual_period = found.usual_period,
            .pid = found.pid,
            .tid = found.tid,
            .state = static_cast<std::uint32_t>(found.state),
            .flags = flag_if(found.is_at_edge, PH_SPIKE_AT_EDGE) |
                     flag_if(found.is_of_several_threads, PH_SPIKE_SEVERAL_THREADS),
            .nr_frames = static_cast<std::uint32_t>(found.path.size()),
            .cause = found.cause,
            .periods = found.periods.data(),
            .nr_threads = static_cast<std::uint32_t>(found.threads.size()),
            .nr_wakers = static_cast<std::uint32_t>(found.wakers.size()),
            .ending = static_cast<std::uint32_t>(
                found.ending.value_or(found.wakers.empty() ? Waker::unknown : Waker::thread))});
  });
}

int ph_timeline__frame(const ph_timeline* timeline, uint32_t spike, uint32_t index, ph_frame* frame) {
  return guard([&] {
    const std::vector<Frame>& path = spike_at(timeline, spike).path;
    output(frame, "frame", from_frame(path[in_range(index, path.size(), "frame")]));
  });
}

int ph_timeline__spike_thread(const ph_timeline* timeline, uint32_t spike, uint32_t index,
                              ph_spike_thread* thread) {
  return guard([&] {
    const ThreadPart& found = thread_at(timeline, spike, index);
    output(thread, "thread",
           {.comm = found.comm.data(),
            .period = found.period,
            .pid = found.pid,
            .tid = found.tid,
            .state = static_cast<std::uint32_t>(found.state),
            .nr_frames = static_cast<std::uint32_t>(found.path.size()),
            .cause = found.cause,
            .is_guess = found.is_guess});
  });
}

int ph_timeline__spike_thread_frame(const ph_timeline* timeline, uint32_t spike, uint32_t thread,
                                    uint32_t index, ph_frame* frame) {
  return guard([&] {
    const std::vector<Frame>& path = thread_at(timeline, spike, thread).path;
    output(frame, "frame", from_frame(path[in_range(index, path.size(), "frame")]));
  });
}

int ph_timeline__growth(const ph_timeline* timeline, uint32_t index, ph_growth* growth) {
  return guard([&] {
    const Growth& found = growth_at(timeline, index);
    output(growth, "growth",
           {.first_level = found.first_level,
            .last_level = found.last_level,
            .last_rise = found.last_rise,
            .nr_frames = static_cast<std::uint32_t>(found.path.size())});
  });
}

int ph_timeline__growth_frame(const ph_timeline* timeline, uint32_t growth, uint32_t index, ph_frame* frame) {
  return guard([&] {
    const std::vector<Frame>& path = growth_at(timeline, growth).path;
    output(frame, "frame", from_frame(path[in_range(index, path.size(), "frame")]));
  });
}
