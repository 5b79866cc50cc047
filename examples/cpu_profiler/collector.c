#define _GNU_SOURCE
#include "collector.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "next.h"
#include "signals.h"

FIND_NEXT(setenv) /* bash has one of its own, which does not work before `main`. */

enum request { SAVE = 1, SAVE_PART = 2, STOP = 4 };

static char pattern[PATH_MAX], path[PATH_MAX + 32], part[PATH_MAX + 64], failure[2 * PATH_MAX];
static struct ph_ring* ring;
static struct ph_evlist* evlist;
static struct ph_evsel* cpu;
static pthread_t collector;
static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER; /* A fork waits for it. */
static sigset_t mask_before_fork;
static sem_t asked;
static int requests, nr_asked, nr_answered;
static pid_t owner; /* After a vfork it is still the parent. */
static int is_first_process, has_part;
static int64_t started_at, cpu_at_start, cpu_counted;

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)

static int64_t now(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* %p is the pid. With none, later processes get it before the name's ending, so that they do not collide. */
static void name_profile(void) {
  const char *mark = strstr(pattern, "%p"), *ending = strchr(strrchr(pattern, '/') + 1, '.');
  if (ending == NULL) ending = pattern + strlen(pattern);
  if (mark != NULL) {
    snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - pattern), pattern, owner, mark + 2);
  } else if (!is_first_process) {
    snprintf(path, sizeof path, "%.*s.%d%s", (int)(ending - pattern), pattern, owner, ending);
  } else {
    snprintf(path, sizeof path, "%s", pattern);
  }
  snprintf(part, sizeof part, "%s.before-exec-%d", path, owner);
}

static int to_file(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

static void fail(const char* file, const char* cause) {
  snprintf(failure, sizeof failure, "cpu.so: %s: %s\n", file, cause);
}

static void tell_failure(void) {
  if (failure[0] != '\0' && write(STDERR_FILENO, failure, strlen(failure)) >= 0) failure[0] = '\0';
}

static int drain(void) {
  const struct ph_evsel_opts event = {.sz = sizeof event, .name = "cpu", .unit = "nanoseconds"};
  if (evlist == NULL && ph_evlist__new(NULL, &evlist) == PH_OK &&
      ph_evlist__add_evsel(evlist, &event, &cpu) == PH_OK) {
    ph_evlist__read_mappings(evlist, owner);
    if (has_part && ph_evlist__read(evlist, part, NULL) != PH_OK) fail(part, ph_last_error());
  }
  return cpu != NULL && ph_ring__drain(ring, cpu) == PH_OK;
}

/* The kernel knows the process's CPU time. If the samples fall short of that by more than chance explains, as
 * when threads end between two of its ticks, the rest gets a row of its own. */
static void add_unsampled_time(void) {
  const int64_t used = now(CLOCK_PROCESS_CPUTIME_ID) - cpu_at_start - now(CLOCK_THREAD_CPUTIME_ID);
  const struct ph_frame frame = {.sz = sizeof frame, .function = "[unsampled]"};
  const struct ph_context context = {
      .sz = sizeof context, .comm = program_invocation_short_name, .pid = owner, .tid = -1, .cpu = -1};
  struct ph_sample rest = {.sz = sizeof rest, .frames = &frame, .depth = 1, .context = &context};
  rest.period = used - LOAD(cpu_counted);
  if (rest.period > 3 * (int64_t)INTERVAL_NS + used / 100 && ph_evsel__add_samples(cpu, &rest, 1, 0) == PH_OK)
    __atomic_add_fetch(&cpu_counted, rest.period, __ATOMIC_RELAXED);
}

/* The process may be killed at any moment, so a file gets its name only when it is whole. */
static void write_file(const char* name, const char* format) {
  char unfinished[sizeof part + 8];
  snprintf(unfinished, sizeof unfinished, "%s.part", name);
  struct stat old;
  const char* first = lstat(name, &old) == 0 && !S_ISREG(old.st_mode) ? name : unfinished;
  const struct ph_write_opts opts = {.sz = sizeof opts,
                                     .format = format,
                                     .name = program_invocation_name,
                                     .time = started_at,
                                     .duration = now(CLOCK_REALTIME) - started_at,
                                     .period = INTERVAL_NS};
  FILE* file = fopen(first, "wbe");
  const int status = file != NULL ? ph_evlist__write(evlist, to_file, file, &opts) : PH_OK;
  if (file != NULL && fclose(file) == 0 && status == PH_OK && rename(first, name) == 0) return;
  fail(name, status == PH_OK || status == PH_ERR_CANCELED ? strerror(errno) : ph_last_error());
  unlink(unfinished);
}

static void save(int wanted) {
  if (!drain()) return fail(path, ph_last_error());
  add_unsampled_time();
  const char* ending = strrchr(path, '.');
  write_file(path, ending != NULL && strcmp(ending, ".html") == 0 ? "html" : "pprof");
  if (wanted & SAVE_PART) return write_file(part, "pprof");
  unlink(part);
}

static void* run_collector(void* unused) {
  /* With a table of descriptors of its own, it never meets the program's. That takes Linux 5.9. */
  enum { CLOSE_RANGE = 436, UNSHARE = 2, PAUSE_NS = 100000000 };
  syscall(CLOSE_RANGE, 0, UINT_MAX, UNSHARE);
  for (int wanted = 0; (wanted & STOP) == 0;) {
    const int64_t deadline = now(CLOCK_REALTIME) + PAUSE_NS;
    sem_timedwait(&asked, &(struct timespec){deadline / 1000000000, deadline % 1000000000});
    const int ticket = LOAD(nr_asked);
    wanted = __atomic_exchange_n(&requests, 0, __ATOMIC_ACQ_REL);
    pthread_mutex_lock(&busy);
    if (wanted & SAVE) save(wanted);
    if (wanted == 0 && LOAD(cpu_counted) != 0) drain();
    pthread_mutex_unlock(&busy);
    __atomic_store_n(&nr_answered, ticket, __ATOMIC_RELEASE);
  }
  return unused;
}

int is_collector(void* (*function)(void*)) {
  return function == run_collector || pthread_equal(pthread_self(), collector);
}

/* The caller may be a handler that has interrupted malloc, so it waits only while the collector works. */
static int ask(int wanted) {
  enum { PATIENCE_MS = 5000 };
  /* A script may start thousands of processes, and most have no samples. */
  if (LOAD(cpu_counted) == 0 && !has_part && !is_first_process) wanted &= STOP;
  clockid_t clock = 0;
  if (wanted == 0 || getpid() != owner || pthread_getcpuclockid(collector, &clock) != 0) return 0;
  sigset_t all, before;
  sigfillset(&all);
  mask_signals(SIG_SETMASK, &all, &before);
  __atomic_or_fetch(&requests, wanted, __ATOMIC_ACQ_REL);
  const int ticket = __atomic_add_fetch(&nr_asked, 1, __ATOMIC_ACQ_REL);
  sem_post(&asked);
  for (int64_t idle_ms = 0, worked = 0; LOAD(nr_answered) < ticket && idle_ms < PATIENCE_MS; idle_ms++) {
    if (now(clock) != worked) worked = now(clock), idle_ms = 0;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL); /* It cannot be cancelled. */
  }
  tell_failure();
  mask_signals(SIG_SETMASK, &before, NULL);
  return LOAD(nr_answered) >= ticket;
}

void collect(const struct ph_sample* sample) {
  if (ph_ring__push(ring, sample) == PH_OK)
    __atomic_add_fetch(&cpu_counted, sample->period, __ATOMIC_RELAXED);
}

void save_profile(void) { ask(SAVE); }

void save_for_next_program(char* const environment[]) {
  static int64_t cpu_saved = -1; /* A search of PATH tries many. */
  int wanted = SAVE;
  for (; environment != NULL && *environment != NULL; environment++)
    wanted |= strncmp(*environment, "LD_PRELOAD=", 11) == 0 && strstr(*environment, "cpu.so") ? SAVE_PART : 0;
  if (LOAD(cpu_counted) != cpu_saved && ask(wanted)) cpu_saved = LOAD(cpu_counted);
}

void stop_collector(void) {
  if (!ask(SAVE | STOP)) return;
  owner = 0;
  pthread_join(collector, NULL);
}

/* Call it with all signals blocked. */
static void start_thread(void) {
  sem_init(&asked, 0, 0);
  started_at = now(CLOCK_REALTIME);
  cpu_at_start = now(CLOCK_PROCESS_CPUTIME_ID);
  owner = getpid();
  name_profile();
  if (pthread_create(&collector, NULL, run_collector, NULL) != 0) owner = 0;
}

/* Meanwhile no handler may wait for the collector. */
static void before_fork(void) {
  sigset_t all, before;
  sigfillset(&all);
  mask_signals(SIG_SETMASK, &all, &before);
  pthread_mutex_lock(&busy);
  mask_before_fork = before;
}

static void after_fork(void) {
  const sigset_t before = mask_before_fork;
  pthread_mutex_unlock(&busy);
  mask_signals(SIG_SETMASK, &before, NULL);
}

/* The ring is empty here. Deleting the parent's evlist would only copy its pages. */
static void in_child(void) {
  evlist = NULL, cpu = NULL;
  cpu_counted = is_first_process = has_part = requests = 0;
  start_thread();
  after_fork();
}

/* Later programs learn the absolute pattern, and which process was the first, from the environment. */
int start_collector(void) {
  const char* given = getenv("PERFHIST_OUT");
  if (given == NULL || *given == '\0') given = "cpu.%p.pb.gz";
  char folder[PATH_MAX] = "", pid[16];
  const int is_relative = *given != '/';
  if ((is_relative && getcwd(folder, sizeof folder) == NULL) ||
      snprintf(pattern, sizeof pattern, "%s%s%s", folder, is_relative ? "/" : "", given) >=
          (int)sizeof pattern)
    return fail(given, "its path is too long, or its folder is gone"), tell_failure(), 0;
  snprintf(pid, sizeof pid, "%d", getpid());
  next_setenv()("PERFHIST_OUT", pattern, 1);
  next_setenv()("PERFHIST_FIRST_PID", pid, 0);
  const char* first = getenv("PERFHIST_FIRST_PID");
  is_first_process = first == NULL || strcmp(first, pid) == 0;

  /* At its end, a program may have closed its standard error. */
  snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(pattern, '/') + 1 - pattern), pattern);
  if (is_first_process && access(folder, F_OK) != 0) return fail(pattern, strerror(errno)), tell_failure(), 0;
  const struct ph_ring_opts size = {.sz = sizeof size, .bytes = 4 << 20};
  if (ph_ring__new(&size, &ring) != PH_OK) return fail(pattern, ph_last_error()), tell_failure(), 0;
  pthread_atfork(before_fork, after_fork, in_child);
  before_fork();
  start_thread();
  has_part = access(part, F_OK) == 0;
  after_fork();
  return owner != 0;
}
