/* A CPU profiler for unmodified programs. This file gives each thread a timer, and collector.c writes the
 * profile. The others keep the profiler out of the program's way.
 *
 *   PERFHIST_OUT=app.%p.pb.gz LD_PRELOAD=/usr/lib/perfhist/cpu.so app */
#define _GNU_SOURCE
#include <errno.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "collector.h"
#include "own_threads.h"
#include "profiler.h"
#include "signals.h"

enum { INTERVAL_NS = 4000000, MAX_DEPTH = 2048 };

struct thread {
  timer_t timer;
  int has_timer, nr_ticks;
  void* interrupted;
  uint64_t frames[MAX_DEPTH];
  /* Samples are taken on a stack of their own. A signal may come on one of 8 KiB, as in Rust. */
  ucontext_t handler, sampler;
  char stack[32 << 10];
};

static struct ph_ring* ring;
static struct ph_evlist* evlist;
static struct ph_evsel* cpu;
static int64_t cpu_at_start, cpu_counted;
static int has_read_part;

/* glibc has gettid() only since 2.30. */
static pid_t thread_id(void) { return (pid_t)syscall(SYS_gettid); }

static int64_t counted(void) { return __atomic_load_n(&cpu_counted, __ATOMIC_ACQUIRE); }

static void take_samples(void) {
  for (struct thread* thread = thread_state();; swapcontext(&thread->sampler, &thread->handler)) {
    char comm[16] = "";
    prctl(PR_GET_NAME, comm);
    const struct ph_context context = {
        .sz = sizeof context, .comm = comm, .pid = getpid(), .tid = thread_id(), .cpu = -1};
    const int64_t count = thread->nr_ticks;
    struct ph_sample sample = {
        .sz = sizeof sample, .count = count, .period = count * INTERVAL_NS, .context = &context};
    ph_sample__unwind(&sample, thread->interrupted, thread->frames, MAX_DEPTH);
    if (ph_ring__push(ring, &sample) == PH_OK)
      __atomic_add_fetch(&cpu_counted, sample.period, __ATOMIC_RELAXED);
  }
}

static int on_tick(const siginfo_t* info, void* interrupted) {
  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &cpu_counted) return 0;
  struct thread* thread = thread_state();
  if (thread == NULL) return 1;
  thread->nr_ticks = 1 + info->si_overrun;
  thread->interrupted = interrupted;
  swapcontext(&thread->handler, &thread->sampler);
  return 1;
}

static void start_timer(void* state) {
  struct thread* thread = state;
  getcontext(&thread->sampler);
  thread->sampler.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = sizeof thread->stack};
  thread->sampler.uc_link = NULL;
  sigfillset(&thread->sampler.uc_sigmask);
  makecontext(&thread->sampler, take_samples, 0);

  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK, .sigev_value.sival_ptr = &cpu_counted};
  event._sigev_un._tid = thread_id();
  /* The first interval differs from thread to thread, so that short ones are sampled too. */
  const long first = 1 + (long)((uint64_t)thread_id() * 2654435761U % INTERVAL_NS);
  const struct itimerspec interval = {.it_interval.tv_nsec = INTERVAL_NS, .it_value.tv_nsec = first};
  thread->has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) == 0;
  if (thread->has_timer) timer_settime(thread->timer, 0, &interval, NULL);
  sigset_t ticks;
  sigemptyset(&ticks);
  sigaddset(&ticks, TICK);
  mask_signals(SIG_UNBLOCK, &ticks, NULL);
}

static void stop_timer(void* state) {
  const struct thread* thread = state;
  if (thread->has_timer) timer_delete(thread->timer);
}

static int drain(void) {
  const struct ph_evsel_opts event = {.sz = sizeof event, .name = "cpu", .unit = "nanoseconds"};
  if (evlist == NULL && ph_evlist__new(NULL, &evlist) == PH_OK &&
      ph_evlist__add_evsel(evlist, &event, &cpu) == PH_OK)
    ph_evlist__read_mappings(evlist, getpid());
  return cpu != NULL && ph_ring__drain(ring, cpu) == PH_OK;
}

static void keep_up(void) {
  if (counted() != 0) drain();
}

/* The kernel knows the process's CPU time. If the samples fall short of that by more than chance explains, as
 * when threads end between two of its ticks, the rest gets a row of its own. */
static void add_unsampled_time(void) {
  const int64_t used = now(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start - now(CLOCK_THREAD_CPUTIME_ID);
  const struct ph_frame frame = {.sz = sizeof frame, .function = "[unsampled]"};
  const struct ph_context context = {
      .sz = sizeof context, .comm = program_invocation_short_name, .pid = getpid(), .tid = -1, .cpu = -1};
  struct ph_sample rest = {.sz = sizeof rest, .frames = &frame, .depth = 1, .context = &context};
  rest.period = used - counted();
  if (rest.period > 3 * (int64_t)INTERVAL_NS + used / 100 && ph_evsel__add_samples(cpu, &rest, 1, 0) == PH_OK)
    __atomic_add_fetch(&cpu_counted, rest.period, __ATOMIC_RELAXED);
}

static struct ph_evlist* profile(const char* part, struct ph_write_opts* opts) {
  if (!drain()) return NULL;
  if (part != NULL && !has_read_part && ph_evlist__read(evlist, part, NULL) != PH_OK)
    note_failure(part, ph_last_error());
  has_read_part = 1;
  add_unsampled_time();
  opts->period = INTERVAL_NS;
  return evlist;
}

/* The ring is empty here. Deleting the parent's evlist would only copy its pages. */
static void start_child(void) {
  evlist = NULL, cpu = NULL;
  cpu_counted = 0;
  cpu_at_start = now(CLOCK_PROCESS_CPUTIME_ID);
}

const struct profiler profiler = {.name = "cpu",
                                  .name_variable = "PERFHIST_CPU_NAME",
                                  .path_variable = "PERFHIST_CPU_PATH",
                                  .progress = counted,
                                  .keep_up = keep_up,
                                  .profile = profile,
                                  .start_child = start_child,
                                  .thread_size = sizeof(struct thread),
                                  .start_thread = start_timer,
                                  .end_thread = stop_timer,
                                  .on_tick = on_tick};

__attribute__((constructor)) static void start(void) {
  const int programs_errno = errno;
  const struct ph_ring_opts size = {.sz = sizeof size, .bytes = 4 << 20};
  start_child();
  ph_ring__new(&size, &ring) == PH_OK ? (void)start_profiling() : tell("its ring", ph_last_error());
  errno = programs_errno;
}
