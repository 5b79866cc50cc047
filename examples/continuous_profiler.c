/* A profiler that can run for ever in bounded memory. SIGPROF fills a buffer on each thread, each thread adds
 * its buffer to an evlist of its own, and a collector merges those into one that fades, and saves it as
 * pprof.
 *
 *   cc continuous_profiler.c $(pkg-config --cflags --libs perfhist) && ./a.out profile.pb.gz */
#define _GNU_SOURCE
#include <execinfo.h>
#include <perfhist/perfhist.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { NR_THREADS = 2, NR_ROUNDS = 8, BUFFER_SIZE = 32, MAX_DEPTH = 64, INTERVAL_NS = 4000000 };

static void check(int status) {
  if (status == PH_OK) return;
  fprintf(stderr, "continuous_profiler: %s\n", ph_last_error());
  exit(1);
}

struct shard {
  const char* name;
  void (*work)(void);
  pthread_t thread;
  pthread_mutex_t lock; /* An evlist has one writer at a time: its thread, or the collector. */
  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
  void* stacks[BUFFER_SIZE][MAX_DEPTH];
  int depths[BUFFER_SIZE];
  void* trampoline; /* The frames up to it are the handler's own. */
  volatile sig_atomic_t nr_samples;
};

static pthread_barrier_t round_ended;

/* No call of perfhist's is safe here. glibc's backtrace() is, once a first call has loaded its unwinder. */
static void on_sigprof(int number, siginfo_t* info, void* interrupted) {
  (void)number, (void)interrupted;
  struct shard* shard = info->si_value.sival_ptr;
  const int slot = shard->nr_samples;
  if (slot == BUFFER_SIZE) return;
  shard->depths[slot] = backtrace(shard->stacks[slot], MAX_DEPTH);
  shard->trampoline = __builtin_return_address(0);
  shard->nr_samples = slot + 1;
}

/* The buffer is full, so the handler leaves it alone. */
static void drain(struct shard* shard) {
  const struct ph_context context = {.sz = sizeof context, .comm = shard->name, .tid = gettid(), .cpu = -1};
  uint64_t addresses[BUFFER_SIZE][MAX_DEPTH];
  struct ph_sample samples[BUFFER_SIZE];
  for (int i = 0; i < BUFFER_SIZE; i++) {
    samples[i] = (struct ph_sample){
        .sz = sizeof *samples, .period = INTERVAL_NS, .addresses = addresses[i], .context = &context};
    int frame = 0;
    while (frame < shard->depths[i] && shard->stacks[i][frame] != shard->trampoline) frame++;
    while (++frame < shard->depths[i]) addresses[i][samples[i].depth++] = (uintptr_t)shard->stacks[i][frame];
  }
  pthread_mutex_lock(&shard->lock);
  check(ph_evsel__add_samples(shard->evsel, samples, BUFFER_SIZE, 0));
  pthread_mutex_unlock(&shard->lock);
  shard->nr_samples = 0;
}

static void* run_thread(void* argument) {
  struct shard* shard = argument;
  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF, .sigev_value.sival_ptr = shard};
  event._sigev_un._tid = gettid();
  const struct itimerspec interval = {.it_interval.tv_nsec = INTERVAL_NS, .it_value.tv_nsec = INTERVAL_NS};
  timer_t timer;
  if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0 ||
      timer_settime(timer, 0, &interval, NULL) != 0)
    abort();
  for (int round = 0; round < NR_ROUNDS; round++) {
    while (shard->nr_samples < BUFFER_SIZE) shard->work();
    drain(shard);
    pthread_barrier_wait(&round_ended);
  }
  timer_delete(timer);
  return NULL;
}

static int write_to_file(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

static void save(struct ph_evlist* evlist, const char* path) {
  FILE* file = fopen(path, "wb");
  if (file != NULL) check(ph_evlist__write(evlist, write_to_file, file, NULL));
  if (file == NULL || fclose(file) != 0) {
    perror(path);
    exit(1);
  }
}

static volatile unsigned sink;
static void compress(void) {
  for (unsigned i = 0; i < 100000; i++) __atomic_fetch_add(&sink, i, __ATOMIC_RELAXED);
}
static void encrypt_block(void) {
  for (unsigned i = 0; i < 100000; i++) __atomic_fetch_xor(&sink, i, __ATOMIC_RELAXED);
}

int main(int argc, char** argv) {
  static struct shard shards[NR_THREADS] = {{.name = "compressor", .work = compress},
                                            {.name = "encrypter", .work = encrypt_block}};
  const struct ph_evlist_opts capped = {.sz = sizeof capped, .max_bytes = 16 << 20};
  const struct ph_evsel_opts event = {.sz = sizeof event, .name = "cpu", .unit = "nanoseconds"};
  const struct sigaction action = {.sa_sigaction = on_sigprof, .sa_flags = SA_SIGINFO | SA_RESTART};
  backtrace(shards[0].stacks[0], 1);
  sigaction(SIGPROF, &action, NULL);
  pthread_barrier_init(&round_ended, NULL, NR_THREADS + 1);
  for (struct shard* shard = shards; shard < shards + NR_THREADS; shard++) {
    check(ph_evlist__new(&capped, &shard->evlist));
    check(ph_evlist__add_evsel(shard->evlist, &event, &shard->evsel));
    check(ph_evlist__read_mappings(shard->evlist, 0));
    pthread_mutex_init(&shard->lock, NULL);
    pthread_create(&shard->thread, NULL, run_thread, shard);
  }

  struct ph_evlist* recent;
  check(ph_evlist__new(&capped, &recent));
  for (int round = 0; round < NR_ROUNDS; round++) {
    pthread_barrier_wait(&round_ended); /* A real collector would sleep for some seconds. */
    check(ph_evlist__decay(recent));
    for (struct shard* shard = shards; shard < shards + NR_THREADS; shard++) {
      pthread_mutex_lock(&shard->lock);
      check(ph_evlist__merge(recent, shard->evlist));
      check(ph_evlist__reset(shard->evlist));
      pthread_mutex_unlock(&shard->lock);
    }
    save(recent, argc > 1 ? argv[1] : "profile.pb.gz");
  }

  for (struct shard* shard = shards; shard < shards + NR_THREADS; shard++) {
    pthread_join(shard->thread, NULL);
    ph_evlist__delete(shard->evlist);
  }
  ph_evlist__delete(recent);
  return 0;
}
