/* A small threaded server that keeps its last ten seconds of samples, and explains its slow requests. Its
 * requests are made up: a few take a slow path, and a few wait while the cache is refreshed. */
#define _GNU_SOURCE
#include <perfhist/perfhist.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define MILLISECOND UINT64_C(1000000)
enum { NR_WORKERS = 2, NR_REQUESTS = 1500, MAX_DEPTH = 64 };

struct worker {
  pthread_t thread;
  int32_t id;
  uint64_t running, blocked; /* Its interned contexts. */
};

static struct ph_evlist* evlist;
static struct ph_ring *cpu_ring, *wait_ring;
static pthread_mutex_t cache = PTHREAD_MUTEX_INITIALIZER;
static int nr_done;

static uint64_t now(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_nsec;
}

static void on_timer(int number, siginfo_t* info, void* interrupted) {
  (void)number;
  const struct worker* self = info->si_value.sival_ptr;
  uint64_t stack[MAX_DEPTH];
  struct ph_sample sample = {.sz = sizeof sample, .time = now(CLOCK_MONOTONIC), .context_id = self->running};
  sample.period = (1 + info->si_overrun) * (int64_t)MILLISECOND;
  ph_sample__unwind(&sample, interrupted, stack, MAX_DEPTH);
  ph_ring__push(cpu_ring, &sample);
}

static void spin(uint64_t nanoseconds) {
  for (const uint64_t end = now(CLOCK_THREAD_CPUTIME_ID) + nanoseconds; now(CLOCK_THREAD_CPUTIME_ID) < end;)
    for (volatile int turn = 0; turn < 10000; turn++) continue;
}
static void render(void) { spin(MILLISECOND / 2); }
static void regex_backtrack(void) { spin(40 * MILLISECOND); }

/* A timer of CPU time does not see a wait, so the server measures that itself. */
static void cache_get(const struct worker* self) {
  if (pthread_mutex_trylock(&cache) != 0) {
    const uint64_t start = now(CLOCK_MONOTONIC);
    pthread_mutex_lock(&cache);
    uint64_t stack[MAX_DEPTH];
    struct ph_sample wait = {.sz = sizeof wait, .time = start, .context_id = self->blocked};
    wait.period = (int64_t)(now(CLOCK_MONOTONIC) - start);
    ph_sample__unwind(&wait, NULL, stack, MAX_DEPTH);
    ph_ring__push(wait_ring, &wait);
  }
  pthread_mutex_unlock(&cache);
}

static void serve(const struct worker* self, int number) {
  const struct ph_label item = {.sz = sizeof item, .key = "item", .number = number};
  struct ph_span span = {
      .sz = sizeof span, .name = "GET /item", .tid = self->id, .labels = &item, .nr_labels = 1};
  span.start = now(CLOCK_MONOTONIC);
  cache_get(self);
  if (number % 250 == 100) regex_backtrack();
  render();
  span.end = now(CLOCK_MONOTONIC);
  ph_evlist__add_spans(evlist, &span, 1, 0); /* It needs no lock, though `main` writes the evlist. */
}

static void* work(void* self) {
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = self};
  event._sigev_un._tid = gettid();
  timer_t timer;
  const int has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) == 0;
  if (has_timer) timer_settime(timer, 0, &(struct itimerspec){{0, MILLISECOND}, {0, MILLISECOND}}, NULL);
  for (int number = 0; number < NR_REQUESTS; number++) serve(self, number);
  if (has_timer) timer_delete(timer);
  __atomic_add_fetch(&nr_done, 1, __ATOMIC_RELEASE);
  return NULL;
}

static int intern_contexts(struct worker* worker) {
  const struct ph_label blocked = {.sz = sizeof blocked, .key = "state", .text = "blocked"};
  struct ph_context context = {.sz = sizeof context, .comm = "worker", .tid = worker->id, .labels = &blocked};
  if (ph_evlist__intern_context(evlist, &context, &worker->running) != PH_OK) return 1;
  context.nr_labels = 1;
  return ph_evlist__intern_context(evlist, &context, &worker->blocked);
}

static int to_stdout(void* unused, const void* bytes, size_t size) {
  (void)unused;
  return fwrite(bytes, 1, size, stdout) != size;
}

int main(void) {
  const struct ph_evlist_opts opts = {.sz = sizeof opts,
                                      .flags = PH_EVLIST_TIME_LOG,
                                      .time_log_duration = 10000 * MILLISECOND,
                                      .slowest_requests = 10};
  const struct ph_evsel_opts of_cpu = {.sz = sizeof of_cpu, .name = "cpu", .unit = "nanoseconds"};
  const struct ph_evsel_opts of_waits = {.sz = sizeof of_waits, .name = "waits", .flags = PH_EVSEL_SPANS};
  struct ph_evsel *cpu, *waits;
  int failed = ph_ring__new(NULL, &cpu_ring) || ph_ring__new(NULL, &wait_ring) ||
               ph_evlist__new(&opts, &evlist) || ph_evlist__add_evsel(evlist, &of_cpu, &cpu) ||
               ph_evlist__add_evsel(evlist, &of_waits, &waits) || ph_evlist__read_mappings(evlist, 0);
  sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = on_timer, .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
  struct worker workers[NR_WORKERS];
  int nr_workers = 0;
  while (!failed && nr_workers < NR_WORKERS) {
    struct worker* worker = &workers[nr_workers];
    worker->id = nr_workers + 1;
    failed = intern_contexts(worker) || pthread_create(&worker->thread, NULL, work, worker);
    nr_workers += !failed;
  }

  while (!failed && __atomic_load_n(&nr_done, __ATOMIC_ACQUIRE) < nr_workers) {
    usleep(250000);
    pthread_mutex_lock(&cache); /* The slow refresh. */
    usleep(60000);
    pthread_mutex_unlock(&cache);
    /* Decay frees the stacks that have faded and that the log no longer has. */
    failed = ph_ring__drain(cpu_ring, cpu) || ph_ring__drain(wait_ring, waits) || ph_evlist__decay(evlist);
  }
  while (nr_workers > 0) pthread_join(workers[--nr_workers].thread, NULL);

  const struct ph_requests_opts slow = {.sz = sizeof slow, .slow_above = 25 * MILLISECOND};
  const struct ph_write_opts text = {
      .sz = sizeof text, .format = "text", .subject = PH_SUBJECT_REQUESTS, .requests = &slow};
  failed = failed || ph_ring__drain(cpu_ring, cpu) || ph_evlist__write(evlist, to_stdout, NULL, &text);
  if (failed) fprintf(stderr, "%s\n", ph_last_error());
  ph_ring__delete(cpu_ring);
  ph_ring__delete(wait_ring);
  ph_evlist__delete(evlist);
  return failed != 0;
}
