#define _GNU_SOURCE
#include "own_threads.h"

#include <pthread.h>
#include <stdlib.h>
#include <threads.h>

#include "collector.h"
#include "next.h"
#include "profiler.h"
#include "signals.h"

FIND_NEXT(pthread_create)
FIND_NEXT(thrd_create)

struct thread {
  void* (*run)(void*);
  thrd_start_t run_c11;
  void* argument;
  int has_started;
  long double state[]; /* Of the strictest alignment. */
};

static pthread_key_t own_thread;
static int nr_threads, is_on;

void* thread_state(void) {
  struct thread* thread = is_on ? pthread_getspecific(own_thread) : NULL;
  return thread != NULL ? thread->state : NULL;
}

static void start_thread(struct thread* thread) {
  pthread_setspecific(own_thread, thread);
  thread->has_started = 1;
  if (profiler.start_thread != NULL) profiler.start_thread(thread->state);
}

/* A process ends with its last thread, which must not be the collector. */
static void end_thread(void* own) {
  struct thread* thread = own;
  if (thread->has_started && profiler.end_thread != NULL) profiler.end_thread(thread->state);
  free(thread);
  if (__atomic_sub_fetch(&nr_threads, 1, __ATOMIC_ACQ_REL) == 0) stop_collector();
}

/* Null for a thread that is not followed: the collector, and those that it starts. */
static struct thread* new_thread(void* (*run)(void*), thrd_start_t run_c11, void* argument) {
  struct thread* thread = is_on && !is_collector(run) ? malloc(sizeof *thread + profiler.thread_size) : NULL;
  if (thread == NULL) return NULL;
  *thread = (struct thread){run, run_c11, argument, 0};
  __atomic_add_fetch(&nr_threads, 1, __ATOMIC_ACQ_REL);
  return thread;
}

static void* run_thread(void* own) {
  struct thread* thread = own;
  start_thread(thread);
  return thread->run(thread->argument);
}

static int run_c11_thread(void* own) {
  struct thread* thread = own;
  start_thread(thread);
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

/* A child has one thread. */
static void start_process(void) {
  struct thread* thread = pthread_getspecific(own_thread);
  if (thread == NULL) thread = malloc(sizeof *thread + profiler.thread_size);
  nr_threads = 1;
  if (thread != NULL) start_thread(thread);
}

int start_profiling(void) {
  is_on = pthread_key_create(&own_thread, end_thread) == 0 && start_collector();
  if (is_on) {
    take_signals();
    pthread_atfork(NULL, NULL, start_process);
    start_process();
  }
  return is_on;
}
