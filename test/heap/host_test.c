/* A heap through the C ABI: its memory, forks, timelines, views and refusals. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

enum { ALLOC_SPACE = 1, INUSE_SPACE = 3 };

static struct ph_heap* heap;

static void new_heap(uint64_t max_bytes, uint32_t flags) {
  SIZED(ph_heap_opts, opts, .interval = 1, .max_bytes = max_bytes, .flags = flags);
  OK(ph_heap__new(&opts, &heap));
}

static void allocate(uint64_t address, uint64_t size, const char* function, uint64_t time) {
  const struct ph_frame frames[] = {{.sz = sizeof *frames, .function = "_int_malloc"},
                                    {.sz = sizeof *frames, .function = "operator new"},
                                    {.sz = sizeof *frames, .function = "wrapper"},
                                    {.sz = sizeof *frames, .function = function}};
  SIZED(ph_sample, where, .time = time, .frames = frames, .depth = 4);
  SIZED(ph_allocation, allocation, .address = address, .size = size, .sample = &where);
  OK(ph_heap__add(heap, &allocation));
}

static struct ph_evlist* report(uint32_t flags) {
  SIZED(ph_evlist_opts, opts, .flags = flags);
  struct ph_evlist* evlist = NULL;
  OK(ph_evlist__new(&opts, &evlist) || ph_heap__report(heap, evlist, 0));
  return evlist;
}

static const char* listing(uint32_t event, const char* hide, uint32_t flags) {
  struct ph_evlist* evlist = report(0);
  SIZED(ph_view_opts, view, .flags = flags, .hide = hide);
  SIZED(ph_hists_opts, opts, .sort = "symbol", .view = &view);
  struct ph_hists* hists = NULL;
  OK(ph_evsel__create_hists(evsel_at(evlist, event), &opts, &hists));
  ph_evlist__delete(evlist);
  return take_listing(hists);
}

static void allocators_and_matching_frames_are_hidden(void) {
  new_heap(0, 0);
  allocate(1, 30, "parse", 0), allocate(2, 20, "draw", 0);
  CHECK_TEXT(listing(INUSE_SPACE, NULL, 0), "wrapper=50");
  CHECK_TEXT(listing(INUSE_SPACE, NULL, PH_VIEW_SHOW_ALLOCATORS), "_int_malloc=50");
  CHECK_TEXT(listing(INUSE_SPACE, "^wrap", 0), "parse=30 draw=20");
  CHECK_TEXT(listing(INUSE_SPACE, "wrap|parse", 0), "[hidden]=30 draw=20");
  ph_heap__delete(heap);
}

/* Millions of stacks come and go, and then one leaks. */
static void memory_is_flat_and_a_late_leak_is_seen(uint64_t max_bytes, uint64_t nr_stacks) {
  new_heap(max_bytes, max_bytes != 0 ? PH_HEAP_TIME_LOG : 0);
  const uint64_t before = heap_bytes();
  uint64_t most[2] = {0};
  for (uint64_t site = 0; site < nr_stacks; ++site) {
    const uint64_t stack[] = {0x1000 + site % 1000, 0x2000 + site / 1000, 0x9000};
    SIZED(ph_sample, where, .addresses = stack, .depth = 3);
    SIZED(ph_allocation, allocation, .address = 1 + site, .size = 100, .sample = &where);
    OK(ph_heap__add(heap, &allocation));
    ph_heap__remove(heap, site - 50, 0);
    uint64_t* of_half = &most[2 * site / nr_stacks];
    if (site % 64 == 0 && heap_bytes() > *of_half) *of_half = heap_bytes();
  }
  CHECK(most[1] - before < (most[0] - before) / 10 * 11);
  CHECK(most[1] - before < (max_bytes != 0 ? max_bytes : 80 << 20));
  ph_heap__remove_range(heap, 0, UINT64_MAX, 0);
  allocate(1, 7, "leak", 0);
  CHECK_TEXT(listing(INUSE_SPACE, "wrapper", 0), "leak=7");
  struct ph_evlist* evlist = report(0);
  CHECK_EQ(evsel_info(evsel_at(evlist, ALLOC_SPACE)).period, 100 * nr_stacks + 7);
  ph_evlist__delete(evlist);
  ph_heap__delete(heap);
}

/* The stacks of the peak must not keep a later leak out. */
static void a_cap_that_was_full_has_room_again(void) {
  new_heap(1 << 20, 0);
  for (uint64_t site = 1; site <= 20000; ++site) {
    SIZED(ph_sample, where, .addresses = &site, .depth = 1);
    SIZED(ph_allocation, allocation, .address = site, .size = 1, .sample = &where);
    OK(ph_heap__add(heap, &allocation));
  }
  CHECK(strncmp(listing(INUSE_SPACE, NULL, 0), "[overflow]=", 11) == 0);
  ph_heap__remove_range(heap, 0, UINT64_MAX, 0);
  allocate(1, 7, "leak", 0);
  CHECK_TEXT(listing(INUSE_SPACE, "wrapper", 0), "leak=7");
  ph_heap__delete(heap);
}

static void a_timeline_shows_levels_and_what_only_grows(void) {
  new_heap(0, PH_HEAP_TIME_LOG);
  allocate(1, 5000, "start_up", 1);
  OK(ph_heap__report(heap, NULL, PH_HEAP_CLEAR_ALLOCATED)); /* The log no longer has that. */
  for (uint64_t step = 0; step < 100; ++step) {
    allocate(100 + step, 10, "leak", 1000 + 10 * step);
    allocate(2, step == 55 ? 9000 : 300, "passing", 1001 + 10 * step);
    if (step < 80) allocate(1000 + step, 1, "cache", 1002 + 10 * step);
    if (step == 85) ph_heap__remove_range(heap, 1000, 40, 1002 + 10 * step);
    ph_heap__remove(heap, 2, 1009 + 10 * step);
  }
  struct ph_evlist* evlist = report(PH_EVLIST_TIME_LOG);
  SIZED(ph_timeline_opts, opts, .nr_slices = 10);
  struct ph_timeline* timeline = NULL;
  OK(ph_evsel__create_timeline(evsel_at(evlist, INUSE_SPACE), &opts, &timeline));
  ph_evlist__delete(evlist);
  RESULT(ph_timeline_info, info);
  RESULT(ph_timeline_thread, all);
  RESULT(ph_growth, growth);
  RESULT(ph_frame, frame);
  OK(ph_timeline__info(timeline, &info) || ph_timeline__thread(timeline, 0, &all) ||
     ph_timeline__growth(timeline, 0, &growth) || ph_timeline__growth_frame(timeline, 0, 1, &frame));
  CHECK_EQ(all.running[0], 5000 + 100 + 300 + 10);
  CHECK_EQ(all.running[5], 5000 + 560 + 9000 + 56);
  CHECK_EQ(all.running[9], 5000 + 1000 + 300 + 40);
  CHECK(info.nr_growths == 1 && growth.first_level == 0 && growth.last_level == 1000 &&
        growth.last_rise == 1990);
  CHECK_TEXT(frame.function, "leak");
  ph_timeline__delete(timeline);
  ph_heap__delete(heap);
}

static int is_done;

static void* keep_busy(void* unused) {
  while (!__atomic_load_n(&is_done, __ATOMIC_RELAXED)) allocate(1, 8, "busy", 0);
  return unused;
}

static void a_child_finds_it_whole(void) {
  new_heap(0, 0);
  allocate(1, 8, "busy", 0);
  pthread_t thread;
  pthread_create(&thread, NULL, keep_busy, NULL);
  for (int round = 0, status = 0; round < 30; ++round) {
    if (fork() == 0) {
      alarm(20);
      ph_heap__remove(heap, 1, 0);
      _exit(ph_heap__move(heap, 1, 2));
    }
    CHECK(wait(&status) > 0 && status == 0);
  }
  __atomic_store_n(&is_done, 1, __ATOMIC_RELAXED);
  pthread_join(thread, NULL);
  ph_heap__delete(heap);
}

static void what_makes_no_sense_is_refused(void) {
  SIZED(ph_heap_opts, too_rare, .interval = UINT64_MAX);
  CHECK_INVALID(ph_heap__new(&too_rare, &heap), "interval");
  new_heap(0, 0);
  uint64_t countdown = 0;
  CHECK(ph_heap__should_sample(heap, &countdown, 0) && !ph_heap__should_sample(NULL, &countdown, 1));
  SIZED(ph_sample, counted, .period = 5);
  SIZED(ph_allocation, allocation, .address = 1, .size = 10, .weight = 9);
  CHECK_INVALID(ph_heap__add(heap, &allocation), "weight");
  allocation.weight = UINT64_MAX;
  CHECK_FAILS(ph_heap__add(heap, &allocation), PH_ERR_OVERFLOW, "62 bits");
  allocation.weight = 0, allocation.sample = &counted;
  CHECK_INVALID(ph_heap__add(heap, &allocation), "period");
  CHECK_INVALID(ph_heap__report(heap, NULL, 4), "flags");
  SIZED(ph_mapping, mapping, .start = 0x1000, .end = 0x2000, .path = "[arena]");
  CHECK_FAILS(ph_heap__read_mappings(heap, INT32_MAX), PH_ERR_IO, "maps");
  OK(ph_heap__add_mapping(heap, &mapping));
  const uint64_t address = 0x1010;
  SIZED(ph_sample, where, .addresses = &address, .depth = 1);
  allocation.sample = &where;
  OK(ph_heap__add(heap, &allocation));
  struct ph_evlist* evlist = report(0);
  CHECK_TEXT(take_listing(hists_by(evsel_at(evlist, INUSE_SPACE), "dso", 0)), "[arena]=10");
  ph_evlist__delete(evlist);
  ph_heap__delete(heap);
}

int main(void) {
  allocators_and_matching_frames_are_hidden();
  memory_is_flat_and_a_late_leak_is_seen(4000000, 100000);
  if (getenv("PERFHIST_FULL") != NULL) memory_is_flat_and_a_late_leak_is_seen(0, 6000000);
  a_cap_that_was_full_has_room_again();
  a_timeline_shows_levels_and_what_only_grows();
  a_child_finds_it_whole();
  what_makes_no_sense_is_refused();
  return exit_status();
}
