/* What is pushed into a ring is either added or counted as lost. */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "fixture.h"

enum { NR_THREADS = 8, PUSHES_OF_A_THREAD = 40000, MOST_DEPTH = 40 };

static struct ph_ring* ring;

static struct ph_ring* new_ring(uint64_t bytes) {
  SIZED(ph_ring_opts, opts, .bytes = bytes);
  OK(ph_ring__new(&opts, &ring));
  return ring;
}

static void a_sample_keeps_all_its_parts(void) {
  SIZED(ph_evlist_opts, opts, .time_quantum = 100);
  const struct fixture f = empty_fixture(&opts);
  const uint64_t addresses[] = {0x10, 0x20};
  SIZED(ph_frame, frame, .function = "interned");
  SIZED(ph_sample, named, .frames = &frame, .depth = 1);
  SIZED(ph_sample, by_id, .period = 7);
  OK(ph_evlist__intern_stack(f.evlist, &named, &by_id.stack_id));
  SIZED(ph_context, context, .comm = "a long thread's name", .pid = 3, .tid = 4, .cpu = 5);
  SIZED(ph_sample, sample, .count = 2, .period = 9, .time = 250, .addresses = addresses, .depth = 2,
        .context = &context);
  new_ring(1);
  for (int lap = 0; lap < 1000; ++lap) { /* Records then wrap at many places. */
    OK(ph_ring__push(ring, &sample) || ph_ring__push(ring, &by_id) || ph_ring__drain(ring, f.evsel));
  }
  struct ph_hists* hists = hists_by(f.evsel, "comm,tgid,tid,cpu,time,symbol", 0);
  CHECK_EQ(nr_entries(hists), 2);
  CHECK_TEXT(key_at(hists, 0, 0).text, context.comm);
  const int64_t numbers[] = {3, 4, 5, 200, 0x10};
  for (uint32_t key = 1; key <= 5; ++key) CHECK_EQ(key_at(hists, 0, key).number, numbers[key - 1]);
  CHECK(value_at(hists, 0).count == 2000 && value_at(hists, 0).period == 9000);
  CHECK_TEXT(key_at(hists, 1, 5).text, "interned");
  CHECK_EQ(value_at(hists, 1).period, 7000);
  ph_hists__delete(hists);
  ph_ring__delete(ring);
  ph_evlist__delete(f.evlist);
}

static void what_is_refused_counts_as_lost(void) {
  const struct fixture f = empty_fixture(NULL);
  const uint64_t addresses[7] = {1};
  SIZED(ph_sample, sample, .addresses = addresses, .depth = 7); /* 128 bytes, so 32 fill the ring. */
  new_ring(4096);
  CHECK_INVALID(ph_ring__drain(ring, NULL), "evsel");
  errno = EDOM;
  for (int index = 0; index < 40; ++index)
    CHECK_EQ(ph_ring__push(ring, &sample), index < 32 ? PH_OK : PH_ERR_LIMIT);
  CHECK(errno == EDOM && strstr(ph_last_error(), "evsel") != NULL);
  OK(ph_ring__drain(ring, f.evsel));
  CHECK(evsel_info(f.evsel).count == 32 && evlist_info(f.evlist).lost_samples == 8);

  SIZED(ph_frame, frame, .function = "f");
  SIZED(ph_sample, named, .count = 10, .frames = &frame, .depth = 1);
  SIZED(ph_sample, stale, .count = 100, .stack_id = 12345);
  const struct ph_sample unsized = {.count = 1};
  CHECK_EQ(ph_ring__push(ring, &named), PH_ERR_UNSUPPORTED);
  CHECK_EQ(ph_ring__push(ring, &unsized), PH_ERR_INVALID);
  CHECK_EQ(ph_ring__push(NULL, &sample), PH_ERR_INVALID);
  OK(ph_ring__push(ring, &stale) || ph_ring__push(ring, &sample));
  CHECK_INVALID(ph_ring__drain(ring, f.evsel), "id");
  OK(ph_evlist__add_lost_samples(f.evlist, 1000));
  CHECK_EQ(evsel_info(f.evsel).count, 33);
  CHECK_EQ(evlist_info(f.evlist).lost_samples, 8 + 10 + 1 + 100 + 1000);
  ph_ring__delete(ring);
  SIZED(ph_ring_opts, huge, .bytes = UINT64_MAX);
  CHECK_FAILS(ph_ring__new(&huge, &ring), PH_ERR_LIMIT, "1 GiB");
  ph_evlist__delete(f.evlist);
}

static uint64_t nr_pushed, nr_accepted, accepted_period, nr_nested;
static int nr_running = NR_THREADS, may_end;
static __thread volatile sig_atomic_t handler_depth;

/* A stack's depth tells its addresses and its period, so a torn record would make a row of its own. */
static void push_one(void) {
  uint64_t addresses[MOST_DEPTH];
  const size_t depth = 1 + __atomic_fetch_add(&nr_pushed, 1, __ATOMIC_RELAXED) % MOST_DEPTH;
  for (size_t index = 0; index < depth; ++index) addresses[index] = 100 * depth + index;
  SIZED(ph_sample, sample, .period = (int64_t)depth, .addresses = addresses, .depth = depth);
  if (ph_ring__push(ring, &sample) != PH_OK) return;
  __atomic_fetch_add(&nr_accepted, 1, __ATOMIC_RELAXED);
  __atomic_fetch_add(&accepted_period, depth, __ATOMIC_RELAXED);
}

static void on_signal(int number) {
  if (++handler_depth > 1) __atomic_fetch_add(&nr_nested, 1, __ATOMIC_RELAXED);
  push_one();
  if (number == SIGUSR1) {
    sigset_t second; /* TSan runs a handler with all signals blocked. */
    sigemptyset(&second);
    sigaddset(&second, SIGUSR2);
    pthread_sigmask(SIG_UNBLOCK, &second, NULL);
    raise(SIGUSR2);
  }
  --handler_depth;
}

static void* push_many(void* unused) {
  for (int index = 0; index < PUSHES_OF_A_THREAD; ++index) {
    push_one();
    if (index % 64 == 0) sched_yield();
    if (index % 4096 == 0) raise(SIGUSR1);
  }
  __atomic_fetch_sub(&nr_running, 1, __ATOMIC_RELEASE);
  while (!__atomic_load_n(&may_end, __ATOMIC_ACQUIRE)) sched_yield();
  return unused;
}

static void threads_and_nested_signals(void) {
  const struct fixture f = empty_fixture(NULL);
  const struct sigaction action = {.sa_handler = on_signal};
  OK(sigaction(SIGUSR1, &action, NULL) || sigaction(SIGUSR2, &action, NULL));
  new_ring(1 << 14);
  pthread_t threads[NR_THREADS];
  for (int index = 0; index < NR_THREADS; ++index) OK(pthread_create(&threads[index], NULL, push_many, NULL));
  for (unsigned turn = 0; __atomic_load_n(&nr_running, __ATOMIC_ACQUIRE) > 0; ++turn) {
    OK(pthread_kill(threads[turn % NR_THREADS], SIGUSR1) || ph_ring__drain(ring, f.evsel));
    sched_yield();
  }
  __atomic_store_n(&may_end, 1, __ATOMIC_RELEASE);
  for (int index = 0; index < NR_THREADS; ++index) OK(pthread_join(threads[index], NULL));
  OK(ph_ring__drain(ring, f.evsel));

  const struct ph_evsel_info drained = evsel_info(f.evsel);
  const uint64_t lost = evlist_info(f.evlist).lost_samples;
  printf("%lu pushed, %lu of them in a nested handler; %ld drained, %lu lost\n", nr_pushed, nr_nested,
         drained.count, lost);
  CHECK_EQ((uint64_t)drained.count + lost, nr_pushed);
  CHECK_EQ(drained.count, nr_accepted);
  CHECK_EQ(drained.period, accepted_period);
  CHECK_EQ(drained.nr_rows, MOST_DEPTH);
  CHECK(nr_nested > 0);
  ph_ring__delete(ring);
  ph_evlist__delete(f.evlist);
}

static void one_stack_goes_to_several_events_or_to_none(void) {
  const struct fixture f = empty_fixture(NULL);
  struct ph_evsel *second = NULL, *third = NULL;
  OK(ph_evlist__add_evsel(f.evlist, NULL, &second) || ph_evlist__add_evsel(f.evlist, NULL, &third));
  SIZED(ph_frame, frame, .function = "allocate");
  SIZED(ph_sample, sample, .count = 2, .frames = &frame, .depth = 1);
  const int64_t periods[] = {2, 0, -640, 1}, too_large[] = {1, 1, INT64_MAX};
  OK(ph_evlist__add_to_evsels(f.evlist, &sample, periods, 3));
  CHECK_FAILS(ph_evlist__add_to_evsels(f.evlist, &sample, too_large, 3), PH_ERR_OVERFLOW, "");
  CHECK_INVALID(ph_evlist__add_to_evsels(f.evlist, &sample, periods, 4), "more periods");
  sample.period = 1;
  CHECK_INVALID(ph_evlist__add_to_evsels(f.evlist, &sample, periods, 3), "period");
  CHECK_TEXT(take_listing(hists_by(f.evsel, "symbol", 0)), "allocate=2");
  CHECK_TEXT(take_listing(hists_by(second, "symbol", 0)), "");
  CHECK_TEXT(take_listing(hists_by(third, "symbol", 0)), "allocate=-640");
  CHECK_EQ(evsel_info(third).count, 2);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  a_sample_keeps_all_its_parts();
  what_is_refused_counts_as_lost();
  threads_and_nested_signals();
  one_stack_goes_to_several_events_or_to_none();
  return exit_status();
}
