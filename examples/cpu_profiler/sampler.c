/* A CPU profiler for unmodified programs. This file gives each thread a timer, and collector.c writes the
 * profile. The other two keep the profiler out of the program's way.
 *
 *   PERFHIST_OUT=app.%p.pb.gz LD_PRELOAD=/usr/lib/perfhist/cpu.so app */
#define _GNU_SOURCE
#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <threads.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#include "collector.h"
#include "next.h"
#include "signals.h"

FIND_NEXT(pthread_create)
FIND_NEXT(thrd_create)

enum { MAX_DEPTH = 2048 };

struct thread {
  void* (*run)(void*);
  thrd_start_t run_c11;
  void* argument;
  timer_t timer;
  int has_timer, nr_ticks;
  void* interrupted;
  uint64_t frames[MAX_DEPTH];
  /* Samples are taken on a stack of their own. A signal may come on one of 8 KiB, as in Rust. */
  ucontext_t handler, sampler;
  char stack[32 << 10];
};

static pthread_key_t own_thread;
static int nr_threads, is_on;

static void take_samples(void) {
  for (struct thread* thread = pthread_getspecific(own_thread);;
       swapcontext(&thread->sampler, &thread->handler)) {
    char comm[16] = "";
    prctl(PR_GET_NAME, comm);
    const struct ph_context context = {
        .sz = sizeof context, .comm = comm, .pid = getpid(), .tid = gettid(), .cpu = -1};
    const int64_t count = thread->nr_ticks;
    struct ph_sample sample = {
        .sz = sizeof sample, .count = count, .period = count * INTERVAL_NS, .context = &context};
    ph_sample__unwind(&sample, thread->interrupted, thread->frames, MAX_DEPTH);
    collect(&sample);
  }
}

static int on_tick(const siginfo_t* info, void* interrupted) {
  if (info->si_code != SI_TIMER || info->si_value.sival_ptr != &own_thread) return 0;
  struct thread* thread = pthread_getspecific(own_thread);
  if (thread == NULL) return 1;
  thread->nr_ticks = 1 + info->si_overrun;
  thread->interrupted = interrupted;
  swapcontext(&thread->handler, &thread->sampler);
  return 1;
}

static void start_timer(struct thread* thread) {
  getcontext(&thread->sampler);
  thread->sampler.uc_stack = (stack_t){.ss_sp = thread->stack, .ss_size = sizeof thread->stack};
  thread->sampler.uc_link = NULL;
  sigfillset(&thread->sampler.uc_sigmask);
  makecontext(&thread->sampler, take_samples, 0);
  pthread_setspecific(own_thread, thread);

  struct sigevent event = {
      .sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK, .sigev_value.sival_ptr = &own_thread};
  event._sigev_un._tid = gettid();
  /* The first interval differs from thread to thread, so that short ones are sampled too. */
  const long first = 1 + (long)((uint64_t)gettid() * 2654435761U % INTERVAL_NS);
  const struct itimerspec interval = {.it_interval.tv_nsec = INTERVAL_NS, .it_value.tv_nsec = first};
  thread->has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) == 0;
  if (thread->has_timer) timer_settime(thread->timer, 0, &interval, NULL);
  sigset_t ticks;
  sigemptyset(&ticks);
  sigaddset(&ticks, TICK);
  mask_signals(SIG_UNBLOCK, &ticks, NULL);
}

/* A process ends with its last thread, which must not be the collector. */
static void end_thread(void* own) {
  struct thread* thread = own;
  if (thread->has_timer) timer_delete(thread->timer);
  free(thread);
  if (__atomic_sub_fetch(&nr_threads, 1, __ATOMIC_ACQ_REL) == 0) stop_collector();
}

/* Null for a thread that is not sampled: the collector, and those that it starts. */
static struct thread* new_thread(void* (*run)(void*), thrd_start_t run_c11, void* argument) {
  struct thread* thread = is_on && !is_collector(run) ? malloc(sizeof *thread) : NULL;
  if (thread == NULL) return NULL;
  thread->run = run, thread->run_c11 = run_c11, thread->argument = argument, thread->has_timer = 0;
  __atomic_add_fetch(&nr_threads, 1, __ATOMIC_ACQ_REL);
  return thread;
}

static void* run_thread(void* own) {
  struct thread* thread = own;
  start_timer(thread);
  return thread->run(thread->argument);
}

static int run_c11_thread(void* own) {
  struct thread* thread = own;
  start_timer(thread);
  return thread->run_c11(thread->argument);
}

int pthread_create(pthread_t* newthread, const pthread_attr_t* attr, void* (*start_routine)(void*),
                   void* arg) {
  struct thread* thread = new_thread(start_routine, NULL, arg);
  if (thread == NULL) return next_pthread_create()(newthread, attr, start_routine, arg);
  const int error = next_pthread_create()(newthread, attr, run_thread, thread);
  if (error != 0) end_thread(thread);
  return error;
}

int thrd_create(thrd_t* thr, thrd_start_t func, void* arg) {
  struct thread* thread = new_thread(NULL, func, arg);
  if (thread == NULL) return next_thrd_create()(thr, func, arg);
  const int result = next_thrd_create()(thr, run_c11_thread, thread);
  if (result != thrd_success) end_thread(thread);
  return result;
}

/* A child has one thread, and no timers. */
static void start_process(void) {
  struct thread* thread = pthread_getspecific(own_thread);
  if (thread == NULL) thread = malloc(sizeof *thread);
  nr_threads = 1;
  if (thread != NULL) start_timer(thread);
}

__attribute__((constructor)) static void start(void) {
  const int programs_errno = errno;
  is_on = pthread_key_create(&own_thread, end_thread) == 0 && start_collector();
  if (is_on) {
    take_signals(on_tick);
    pthread_atfork(NULL, NULL, start_process);
    start_process();
  }
  errno = programs_errno;
}
