/* A CPU profiler for unmodified programs. This file gives each thread a timer, and collector.c does the rest.
 *
 *   PERFHIST_OUT=app.%p.pb.gz LD_PRELOAD=/usr/lib/perfhist/cpu.so app */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#include "collector.h"

/* SIGPROF would kill a program that resets its handlers, as shells do. This one is ignored by default. */
enum { TICK = SIGURG, MAX_DEPTH = 2048 };

struct thread {
  void* (*run)(void*);
  void* argument;
  timer_t timer;
  int has_timer;
  uint64_t stack[MAX_DEPTH];
};

static pthread_key_t own_thread;
static int nr_threads, is_on;

/* The function that ours stands in front of. */
#define NEXT(name) ((__typeof__(&(name)))dlsym(RTLD_NEXT, #name))

static void on_tick(int number, siginfo_t* info, void* interrupted) {
  (void)number;
  struct thread* thread = pthread_getspecific(own_thread);
  if (info->si_code != SI_TIMER || thread == NULL) return;
  char comm[16] = "";
  prctl(PR_GET_NAME, comm);
  const struct ph_context context = {
      .sz = sizeof context, .comm = comm, .pid = getpid(), .tid = gettid(), .cpu = -1};
  const int64_t count = 1 + (int64_t)info->si_overrun;
  struct ph_sample sample = {
      .sz = sizeof sample, .count = count, .period = count * INTERVAL_NS, .context = &context};
  ph_sample__unwind(&sample, interrupted, thread->stack, MAX_DEPTH);
  collect(&sample);
}

static void mask_ticks(int how) {
  sigset_t ticks;
  sigemptyset(&ticks);
  sigaddset(&ticks, TICK);
  pthread_sigmask(how, &ticks, NULL);
}

static void start_timer(struct thread* thread) {
  struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK};
  event._sigev_un._tid = gettid();
  const struct itimerspec interval = {.it_interval.tv_nsec = INTERVAL_NS, .it_value.tv_nsec = INTERVAL_NS};
  pthread_setspecific(own_thread, thread);
  thread->has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &thread->timer) == 0;
  if (thread->has_timer) timer_settime(thread->timer, 0, &interval, NULL);
  mask_ticks(SIG_UNBLOCK);
}

/* A process ends with its last thread, which must not be the collector. */
static void end_thread(void* own) {
  struct thread* thread = own;
  if (thread->has_timer) timer_delete(thread->timer);
  free(thread);
  if (__atomic_sub_fetch(&nr_threads, 1, __ATOMIC_ACQ_REL) == 0) stop_collector();
}

static void* run_thread(void* own) {
  struct thread* thread = own;
  start_timer(thread);
  return thread->run(thread->argument);
}

int pthread_create(pthread_t* newthread, const pthread_attr_t* attr, void* (*start_routine)(void*),
                   void* arg) {
  static __typeof__(&pthread_create) next;
  if (__atomic_load_n(&next, __ATOMIC_RELAXED) == NULL)
    __atomic_store_n(&next, NEXT(pthread_create), __ATOMIC_RELAXED);
  /* The collector and the threads that it starts are not sampled. */
  struct thread* thread = is_on && !is_collector(start_routine) ? malloc(sizeof *thread) : NULL;
  if (thread == NULL) return next(newthread, attr, start_routine, arg);
  thread->run = start_routine;
  thread->argument = arg;
  __atomic_add_fetch(&nr_threads, 1, __ATOMIC_ACQ_REL);
  const int error = next(newthread, attr, run_thread, thread);
  if (error != 0) {
    __atomic_sub_fetch(&nr_threads, 1, __ATOMIC_ACQ_REL);
    free(thread);
  }
  return error;
}

/* A child has one thread, and no timers. */
static void start_process(void) {
  struct thread* thread = pthread_getspecific(own_thread);
  if (thread == NULL) thread = malloc(sizeof *thread);
  nr_threads = 1;
  if (thread != NULL) start_timer(thread);
}

static __typeof__(&_exit) next_exit;
static __typeof__(&execve) next_execve, next_execvpe;

__attribute__((constructor)) static void start(void) {
  next_exit = NEXT(_exit);
  next_execve = NEXT(execve);
  next_execvpe = NEXT(execvpe);
  if (pthread_key_create(&own_thread, end_thread) != 0 || !start_collector()) return;
  const struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  sigaction(TICK, &action, NULL);
  pthread_atfork(NULL, NULL, start_process);
  start_process();
  is_on = 1;
}

/* These end a program with no destructors. Another library's constructor may call them before ours has run.
 */

void _exit(int status) {
  save_profile();
  (next_exit != NULL ? next_exit : NEXT(_exit))(status);
  __builtin_unreachable();
}

void _Exit(int status) { _exit(status); }

int execve(const char* path, char* const argv[], char* const envp[]) {
  save_for_next_program();
  return (next_execve != NULL ? next_execve : NEXT(execve))(path, argv, envp);
}

int execvpe(const char* file, char* const argv[], char* const envp[]) {
  save_for_next_program();
  return (next_execvpe != NULL ? next_execvpe : NEXT(execvpe))(file, argv, envp);
}

int execv(const char* path, char* const argv[]) { return execve(path, argv, environ); }
int execvp(const char* file, char* const argv[]) { return execvpe(file, argv, environ); }

__attribute__((destructor)) static void stop(void) { save_profile(); }
