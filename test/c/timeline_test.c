/* Windows and timelines of a host's own samples, and of a file. test/time has the search for spikes. */
#include <string.h>

#include "fixture.h"

#define MS INT64_C(1000000)

/* For two seconds the thread works for 1 ms and waits for 1 ms. From 1000 ms on it waits 200 ms for a disk.
 */
static struct fixture stalling_fixture(void) {
  struct fixture made;
  SIZED(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG);
  SIZED(ph_evsel_opts, event, .name = "wall", .flags = PH_EVSEL_SPANS);
  OK(ph_evlist__new(&opts, &made.evlist));
  OK(ph_evlist__add_evsel(made.evlist, &event, &made.evsel));
  for (int64_t now = 0, length; now < 2000; now += length) {
    const int runs = now % 2 == 0 && now != 1000;
    length = now == 1000 ? 200 : 1;
    SIZED(ph_label, state, .key = "state", .text = runs ? "running" : "blocked");
    SIZED(ph_context, context, .comm = "app", .pid = 7, .tid = 8, .labels = &state, .nr_labels = 1);
    const struct ph_frame frames[] = {{.sz = sizeof *frames,
                                       .function = runs         ? "work"
                                                   : length > 1 ? "fsync"
                                                                : "poll"},
                                      {.sz = sizeof *frames, .function = "main"}};
    SIZED(ph_sample, sample, .period = length * MS, .time = (uint64_t)((now + 5000) * MS), .frames = frames,
          .depth = 2, .context = &context);
    OK(ph_evsel__add_samples(made.evsel, &sample, 1, 0));
  }
  return made;
}

static void a_timeline_sums_to_the_whole_and_names_the_stall(void) {
  struct fixture stalling = stalling_fixture();
  struct ph_timeline* timeline;
  SIZED(ph_timeline_opts, opts, .nr_slices = 20);
  RESULT(ph_timeline_info, info);
  RESULT(ph_timeline_thread, thread);
  RESULT(ph_spike, spike);
  RESULT(ph_frame, frame);
  OK(ph_evsel__create_timeline(stalling.evsel, &opts, &timeline));
  ph_evlist__delete(stalling.evlist);

  OK(ph_timeline__info(timeline, &info));
  CHECK(info.start == 5000 * MS && info.end == 7000 * MS && info.slice_length == 100 * MS);
  CHECK(info.nr_slices == 20 && info.nr_threads == 1);
  OK(ph_timeline__thread(timeline, 0, &thread));
  CHECK(strcmp(thread.comm, "app") == 0 && thread.pid == 7 && thread.tid == 8);
  for (uint32_t slice = 0; slice < 20; ++slice) {
    CHECK_EQ(thread.running[slice], slice / 2 == 5 ? 0 : 50 * MS);
    CHECK_EQ(thread.running[slice] + thread.blocked[slice] + thread.preempted[slice] + thread.unknown[slice],
             100 * MS);
  }
  OK(ph_timeline__spike(timeline, 0, &spike));
  CHECK(spike.start == 6000 * MS && spike.end == 6200 * MS && spike.state == PH_STATE_BLOCKED &&
        spike.flags == 0);
  CHECK(spike.period == 200 * MS && spike.usual_period == 0 && spike.nr_frames == 2);
  OK(ph_timeline__frame(timeline, 0, spike.cause, &frame));
  CHECK_TEXT(frame.function, "fsync");
  uint32_t nr_spikes;
  OK(ph_timeline__find_spikes(timeline, &nr_spikes));
  CHECK_EQ(nr_spikes, 1);
  CHECK_INVALID(ph_timeline__spike(timeline, 1, &spike), "spike");
  ph_timeline__delete(timeline);
}

static int sum_samples(void* ctx, void* ext, const struct ph_row* row) {
  (void)ext;
  for (size_t index = 0; index < row->nr_samples; ++index) *(int64_t*)ctx += row->samples[index].period;
  return 0;
}

static void a_window_cuts_a_wait(void) {
  struct fixture stalling = stalling_fixture();
  struct ph_hists* hists;
  int64_t timed = 0;
  SIZED(ph_filter, window, .min = 5990 * MS, .max = 6050 * MS - 1, .kind = PH_FILTER_WINDOW);
  SIZED(ph_view_opts, view, .filters = &window, .nr_filters = 1);
  SIZED(ph_hist_entry_ops, ops, .size = 1, .ctx = &timed, .add_row = sum_samples);
  SIZED(ph_hists_opts, opts, .sort = "state,symbol", .view = &view, .ops = &ops, .flags = PH_HISTS_TIMES);
  OK(ph_evsel__create_hists(stalling.evsel, &opts, &hists));
  CHECK_TEXT(take_listing(hists), "fsync=50000000 poll=5000000 work=5000000");
  CHECK_EQ(timed, 60 * MS);
  ph_evlist__delete(stalling.evlist);
}

static void a_timeline_keeps_no_copy_of_hidden_samples(void) {
  enum { nr_samples = 200000 };
  SIZED(ph_evlist_opts, logged, .flags = PH_EVLIST_TIME_LOG);
  const struct fixture f = empty_fixture(&logged);
  for (uint64_t number = 0; number < nr_samples; ++number) {
    SIZED(ph_context, context, .pid = 7, .tid = number % 1000 == 0 ? 8 : 9);
    SIZED(ph_frame, frame, .function = "work");
    SIZED(ph_sample, sample, .period = 1, .time = 1 + number, .frames = &frame, .depth = 1,
          .context = &context);
    OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  SIZED(ph_filter, filter, .min = 8, .max = 8, .kind = PH_FILTER_TID);
  SIZED(ph_view_opts, view, .filters = &filter, .nr_filters = 1);
  SIZED(ph_timeline_opts, opts, .view = &view, .nr_slices = 1);
  RESULT(ph_timeline_thread, thread);
  struct ph_timeline* timeline;
  const size_t before = heap_bytes();
  OK(ph_evsel__create_timeline(f.evsel, &opts, &timeline));
  CHECK(heap_bytes() < before + (size_t)nr_samples * 24 / 4);
  OK(ph_timeline__thread(timeline, 0, &thread));
  CHECK(thread.tid == 8 && thread.running[0] == nr_samples / 1000);
  ph_timeline__delete(timeline);
  ph_evlist__delete(f.evlist);
}

static void add_span(struct ph_evsel* wall, int32_t tid, int64_t start, int64_t end, const char* function,
                     const struct ph_label* waker) {
  struct ph_label labels[2] = {{.sz = sizeof *labels, .key = "state", .text = waker ? "blocked" : "running"}};
  if (waker) labels[1] = *waker;
  SIZED(ph_context, context, .comm = "app", .pid = 1, .tid = tid, .labels = labels,
        .nr_labels = waker ? 2 : 1);
  SIZED(ph_frame, frame, .function = function);
  SIZED(ph_sample, sample, .period = (end - start) * MS, .time = (uint64_t)(start * MS), .frames = &frame,
        .depth = 1, .context = &context);
  OK(ph_evsel__add_samples(wall, &sample, 1, 0));
}

/* Thread 1 serves for two seconds. From 1000 ms on it waits 200 ms for thread 2, which sleeps and then works.
 */
static struct fixture locking_fixture(void) {
  struct fixture made;
  SIZED(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG);
  SIZED(ph_evsel_opts, event, .name = "wall", .flags = PH_EVSEL_SPANS);
  SIZED(ph_label, by_holder, .key = "waker", .number = 2);
  SIZED(ph_label, by_timer, .key = "waker", .text = "timer");
  OK(ph_evlist__new(&opts, &made.evlist));
  OK(ph_evlist__add_evsel(made.evlist, &event, &made.evsel));
  for (int64_t now = 0; now < 2000; ++now) {
    if (now < 1000 || now >= 1200) add_span(made.evsel, 1, now, now + 1, "serve", NULL);
  }
  add_span(made.evsel, 1, 1000, 1200, "lock", &by_holder);
  add_span(made.evsel, 2, 900, 1190, "nap", &by_timer);
  add_span(made.evsel, 2, 1190, 1210, "commit", NULL);
  return made;
}

static void wakers_give_a_host_the_critical_path_and_latency(void) {
  struct fixture wall = locking_fixture(), no_wakers = stalling_fixture();
  struct ph_evlist *whole, *part;
  struct ph_evsel* made;
  SIZED(ph_critical_path_opts, window, .start = 1100 * MS, .end = 1195 * MS, .tid = 1);
  OK(ph_evlist__new(NULL, &whole));
  OK(ph_evlist__new(NULL, &part));
  OK(ph_evlist__add_critical_path(whole, wall.evsel, NULL, &made));
  CHECK_TEXT(take_listing(hists_by(made, "symbol", 0)), "serve=1800000000 [timer]=190000000 commit=10000000");
  OK(ph_evlist__add_critical_path(part, wall.evsel, &window, &made));
  CHECK_TEXT(take_listing(hists_by(made, "symbol", 0)), "[timer]=90000000 commit=5000000");
  OK(ph_evlist__add_latency(whole, wall.evsel, &made));
  CHECK_TEXT(take_listing(hists_by(made, "symbol", 0)), "serve=1795000000 commit=15000000");
  CHECK_INVALID(ph_evlist__add_critical_path(wall.evlist, wall.evsel, NULL, &made), "another evlist");
  CHECK_FAILS(ph_evlist__add_critical_path(whole, no_wakers.evsel, NULL, &made), PH_ERR_NOT_KEPT, "waker");
  ph_evlist__delete(whole);
  ph_evlist__delete(part);
  ph_evlist__delete(wall.evlist);
  ph_evlist__delete(no_wakers.evlist);
}

static void a_spike_names_its_waker(void) {
  struct fixture wall = locking_fixture();
  struct ph_timeline* timeline;
  RESULT(ph_spike, spike);
  RESULT(ph_spike_thread, thread);
  RESULT(ph_frame, frame);
  OK(ph_evsel__create_timeline(wall.evsel, NULL, &timeline));
  ph_evlist__delete(wall.evlist);
  OK(ph_timeline__spike(timeline, 0, &spike));
  CHECK(spike.tid == 1 && spike.nr_threads == 1 && spike.nr_wakers == 1 && spike.ending == PH_WAKER_TIMER);
  CHECK_EQ(spike.periods[PH_STATE_BLOCKED], 200 * MS);
  OK(ph_timeline__spike_thread(timeline, 0, 1, &thread));
  CHECK(thread.tid == 2 && thread.state == PH_STATE_BLOCKED && thread.period == 190 * MS);
  OK(ph_timeline__spike_thread_frame(timeline, 0, 1, thread.cause, &frame));
  CHECK_TEXT(frame.function, "nap");
  CHECK_INVALID(ph_timeline__spike_thread(timeline, 0, 2, &thread), "thread");
  ph_timeline__delete(timeline);
}

static void wrong_options_are_refused(void) {
  struct fixture small = small_fixture(NULL), stalling = stalling_fixture();
  struct ph_timeline* timeline;
  struct ph_evlist* evlist;
  SIZED(ph_evlist_opts, no_log, .time_log_duration = 1);
  SIZED(ph_evsel_opts, in_bytes, .unit = "bytes", .flags = PH_EVSEL_SPANS);
  SIZED(ph_timeline_opts, most, .nr_slices = 100000);
  SIZED(ph_timeline_opts, too_many, .nr_slices = 100001);
  CHECK_FAILS(ph_evsel__create_timeline(small.evsel, NULL, &timeline), PH_ERR_NOT_KEPT, "time log");
  CHECK_FAILS(ph_evsel__create_timeline(stalling.evsel, &too_many, &timeline), PH_ERR_LIMIT, "100,000");
  CHECK_INVALID(ph_evlist__new(&no_log, &evlist), "PH_EVLIST_TIME_LOG");
  CHECK_INVALID(ph_evlist__add_evsel(small.evlist, &in_bytes, &small.evsel), "nanoseconds");
  OK(ph_evsel__create_timeline(stalling.evsel, &most, &timeline));
  ph_timeline__delete(timeline);
  ph_evlist__delete(small.evlist);
  ph_evlist__delete(stalling.evlist);
}

int main(void) {
  a_timeline_sums_to_the_whole_and_names_the_stall();
  a_window_cuts_a_wait();
  a_timeline_keeps_no_copy_of_hidden_samples();
  wakers_give_a_host_the_critical_path_and_latency();
  a_spike_names_its_waker();
  wrong_options_are_refused();
  return exit_status();
}
