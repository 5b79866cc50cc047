/* A profiler that can run for ever in bounded memory. SIGPROF pushes each thread's stack into one ring. A
 * collector drains that into an evlist that fades, and saves it as pprof and, at the end, as a page.
 *
 *   cc continuous_profiler.c $(pkg-config --cflags --libs perfhist) && ./a.out profile.pb.gz profile.html */
#define _GNU_SOURCE
#include <perfhist/perfhist.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { NR_THREADS = 2, NR_ROUNDS = 8, SAMPLES_OF_A_ROUND = 32, MAX_DEPTH = 64, INTERVAL_NS = 4000000 };

static void check(int status) {
  if (status == PH_OK) return;
  fprintf(stderr, "continuous_profiler: %s\n", ph_last_error());
  exit(1);
}

struct worker {
  const char* name;
  void (*work)(void);
  pthread_t thread;
  volatile sig_atomic_t nr_samples;
};

static struct ph_ring* ring;
static pthread_barrier_t round_ended;

static void on_sigprof(int number, siginfo_t* info, void* interrupted) {
  (void)number;
  struct worker* worker = info->si_value.sival_ptr;
  uint64_t addresses[MAX_DEPTH];
  const struct ph_context context = {.sz = sizeof context, .comm = worker->name, .tid = gettid(), .cpu = -1};
  struct ph_sample sample = {.sz = sizeof sample, .period = INTERVAL_NS, .context = &context};
  ph_sample__unwind(&sample, interrupted, addresses, MAX_DEPTH);
  ph_ring__push(ring, &sample); /* If the ring is full, the report says how many were lost. */
  worker->nr_samples++;
}

static void* run_worker(void* argument) {
  struct worker* worker = argument;
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = worker};
  event._sigev_un._tid = gettid();
  const struct itimerspec interval = {.it_interval.tv_nsec = INTERVAL_NS, .it_value.tv_nsec = INTERVAL_NS};
  timer_t timer;
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0 ||
      timer_settime(timer, 0, &interval, NULL) != 0)
    abort();
  for (int round = 1; round <= NR_ROUNDS; round++) {
    while (worker->nr_samples < round * SAMPLES_OF_A_ROUND) worker->work();
    pthread_barrier_wait(&round_ended);
  }
  timer_delete(timer);
  return NULL;
}

static int write_to_file(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

static void save(struct ph_evlist* evlist, const char* path, const struct ph_write_opts* opts) {
  FILE* file = fopen(path, "wb");
  if (file != NULL) check(ph_evlist__write(evlist, write_to_file, file, opts));
  if (file == NULL || fclose(file) != 0) {
    perror(path);
    exit(1);
  }
}

static int64_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static volatile unsigned sink;
static void compress(void) {
  for (unsigned i = 0; i < 100000; i++) __atomic_fetch_add(&sink, i, __ATOMIC_RELAXED);
}
static void encrypt_block(void) {
  for (unsigned i = 0; i < 100000; i++) __atomic_fetch_xor(&sink, i, __ATOMIC_RELAXED);
}

int main(int argc, char** argv) {
  static struct worker workers[NR_THREADS] = {{.name = "compressor", .work = compress},
                                              {.name = "encrypter", .work = encrypt_block}};
  const struct ph_evlist_opts capped = {.sz = sizeof capped, .max_bytes = 16 << 20};
  const struct ph_evsel_opts event = {.sz = sizeof event, .name = "cpu", .unit = "nanoseconds"};
  struct ph_evlist* recent;
  struct ph_evsel* cpu;
  check(ph_ring__new(NULL, &ring));
  check(ph_evlist__new(&capped, &recent));
  check(ph_evlist__add_evsel(recent, &event, &cpu));
  check(ph_evlist__read_mappings(recent, 0));

  const struct sigaction action = {.sa_sigaction = on_sigprof, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(SIGPROF, &action, NULL);
  pthread_barrier_init(&round_ended, NULL, NR_THREADS + 1);
  struct ph_write_opts pprof = {.sz = sizeof pprof, .time = now(), .period = INTERVAL_NS};
  for (int i = 0; i < NR_THREADS; i++) pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]);

  for (int round = 0; round < NR_ROUNDS; round++) {
    pthread_barrier_wait(&round_ended); /* A real collector would sleep for some seconds. */
    check(ph_evlist__decay(recent));
    check(ph_ring__drain(ring, cpu));
    pprof.duration = now() - pprof.time;
    save(recent, argc > 1 ? argv[1] : "profile.pb.gz", &pprof);
  }

  for (int i = 0; i < NR_THREADS; i++) pthread_join(workers[i].thread, NULL);
  const struct ph_write_opts page = {.sz = sizeof page, .format = "html", .name = "continuous_profiler"};
  save(recent, argc > 2 ? argv[2] : "profile.html", &page);
  ph_ring__delete(ring);
  ph_evlist__delete(recent);
  return 0;
}
