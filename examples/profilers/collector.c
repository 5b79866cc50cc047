#define _GNU_SOURCE
#include "collector.h"

#include <dlfcn.h>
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
#include "profiler.h"
#include "signals.h"

FIND_NEXT(setenv) /* bash has one of its own, which does not work before `main`. */

enum request { SAVE = 1, SAVE_PART = 2, STOP = 4, KEEP_UP = 8 };
enum { PATIENCE_MS = 5000 };

static char pattern[PATH_MAX], path[PATH_MAX + 64], part[PATH_MAX + 96], failure[2 * PATH_MAX];
static pthread_t collector;
static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER; /* A fork waits for it. */
static sigset_t mask_before_fork;
static sem_t asked;
static int requests, nr_asked, nr_answered, ending_signal;
static pid_t owner; /* After a vfork it is still the parent. */
static int is_first_process, has_part, has_plain_allocator;
static int64_t started_at;
static uint64_t seconds_between_saves = 60; /* Nothing can be saved at a SIGKILL. */

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)

int64_t now(clockid_t clock) {
  struct timespec time = {0};
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* %p is the pid. With none, later processes get it before the name's ending, so that they do not collide. %n
 * counts the saves. */
static void name_profile(int number) {
  const char* ending = strchr(strrchr(pattern, '/') + 1, '.');
  if (ending == NULL) ending = pattern + strlen(pattern);
  const int adds_pid = !is_first_process && strstr(pattern, "%p") == NULL;
  size_t size = 0;
  for (const char* next = pattern; size + 32 < sizeof path; next++) {
    if (next == ending && adds_pid) size += (size_t)sprintf(path + size, ".%d", owner);
    if (*next == '\0') break;
    if (next[0] == '%' && (next[1] == 'p' || next[1] == 'n')) {
      size += (size_t)sprintf(path + size, "%d", *++next == 'p' ? owner : number);
    } else {
      path[size++] = *next;
    }
  }
  path[size] = '\0';
}

static int to_file(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

void note_failure(const char* subject, const char* cause) {
  snprintf(failure, sizeof failure, "%s.so: %s: %s\n", profiler.name, subject, cause);
}

static void tell_failure(void) {
  if (failure[0] != '\0' && write(STDERR_FILENO, failure, strlen(failure)) >= 0) failure[0] = '\0';
}

void tell(const char* subject, const char* cause) {
  note_failure(subject, cause);
  tell_failure();
}

int take_number(const char* variable, uint64_t* number) {
  const char* text = getenv(variable);
  if (text == NULL || *text == '\0') return 1;
  *number = strtoull(text, NULL, 10);
  if (text[strspn(text, "0123456789")] == '\0' && *number != 0) return 1;
  tell(variable, "it must be a whole number above 0, so nothing is profiled");
  return 0;
}

/* What this process was given, unless that is only what an earlier one was. */
static const char* given_name(void) {
  const char *given = getenv("PERFHIST_OUT"), *earlier = getenv(profiler.name_variable),
             *absolute = getenv(profiler.path_variable);
  if (given == NULL) given = "";
  return absolute != NULL && earlier != NULL && strcmp(given, earlier) == 0 ? absolute : given;
}

int profile_name_ends_in(const char* ending) {
  const char* found = strrchr(pattern[0] != '\0' ? pattern : given_name(), '.');
  return found != NULL && strcmp(found, ending) == 0;
}

/* The process may be killed at any moment, so a file gets its name only when it is whole. */
static void write_file(const char* name, struct ph_evlist* evlist, const struct ph_write_opts* opts) {
  char unfinished[sizeof part + 8];
  snprintf(unfinished, sizeof unfinished, "%s.part", name);
  struct stat old;
  const char* first = lstat(name, &old) == 0 && !S_ISREG(old.st_mode) ? name : unfinished;
  FILE* file = fopen(first, "wbe");
  const int status = file != NULL ? ph_evlist__write(evlist, to_file, file, opts) : PH_OK;
  if (file != NULL && fclose(file) == 0 && status == PH_OK && rename(first, name) == 0) return;
  note_failure(name, status == PH_OK || status == PH_ERR_CANCELED ? strerror(errno) : ph_last_error());
  unlink(unfinished);
}

static void save(int wanted) {
  struct ph_write_opts opts = {.sz = sizeof opts,
                               .format = profile_name_ends_in(".html")   ? "html"
                                         : profile_name_ends_in(".otlp") ? "otlp"
                                                                         : "pprof",
                               .name = program_invocation_name};
  struct ph_evlist* evlist = profiler.profile(has_part && access(part, F_OK) == 0 ? part : NULL, &opts);
  if (evlist == NULL) return note_failure(path, ph_last_error());
  if ((opts.flags & PH_WRITE_TIMES) == 0)
    opts.time = started_at, opts.duration = now(CLOCK_REALTIME) - started_at;
  write_file(path, evlist, &opts);
  opts.format = "pprof", opts.flags = 0;
  if (wanted & SAVE_PART) return write_file(part, evlist, &opts);
  if (wanted & SAVE) unlink(part);
}

static void* run_collector(void* unused) {
  /* With a table of descriptors of its own, it never meets the program's. That takes Linux 5.9. */
  enum { CLOSE_RANGE = 436, UNSHARE = 2, PAUSE_NS = 100000000 };
  if (has_plain_allocator) syscall(CLOSE_RANGE, 0, UINT_MAX, UNSHARE);
  int64_t saved_at = now(CLOCK_MONOTONIC);
  for (int wanted = 0, nr_saves = 0; (wanted & STOP) == 0;) {
    const int64_t deadline = now(CLOCK_REALTIME) + PAUSE_NS;
    sem_timedwait(&asked, &(struct timespec){deadline / 1000000000, deadline % 1000000000});
    const int ticket = LOAD(nr_asked);
    wanted = __atomic_exchange_n(&requests, 0, __ATOMIC_ACQ_REL);
    pthread_mutex_lock(&busy);
    profiler.keep_up();
    if (wanted & SAVE) {
      save(wanted);
    } else if (profiler.progress() != 0 &&
               (uint64_t)(now(CLOCK_MONOTONIC) - saved_at) / 1000000000 >= seconds_between_saves) {
      saved_at = now(CLOCK_MONOTONIC);
      save(0);
      name_profile(++nr_saves + 1);
    }
    pthread_mutex_unlock(&busy);
    __atomic_store_n(&nr_answered, ticket, __ATOMIC_SEQ_CST);
    if (ticket == LOAD(nr_asked) && __atomic_load_n(&ending_signal, __ATOMIC_SEQ_CST) != 0)
      kill(owner, ending_signal);
  }
  return unused;
}

int is_collector(void* (*function)(void*)) {
  return function == run_collector || pthread_equal(pthread_self(), collector);
}

/* The caller may be a handler that has interrupted malloc, so it waits only while the collector works.
 * Returns 1 for an answer, 0 if there is nothing to ask, and -1 if its patience ends. */
static int ask(int wanted, int patience_ms) {
  /* A script may start thousands of processes, and most have no samples. */
  if (profiler.progress() == 0 && !has_part) wanted &= is_first_process ? ~SAVE_PART : STOP;
  clockid_t clock = 0;
  if (wanted == 0 || getpid() != owner || pthread_getcpuclockid(collector, &clock) != 0) return 0;
  sigset_t all, before;
  sigfillset(&all);
  mask_signals(SIG_SETMASK, &all, &before);
  __atomic_or_fetch(&requests, wanted, __ATOMIC_ACQ_REL);
  const int ticket = __atomic_add_fetch(&nr_asked, 1, __ATOMIC_ACQ_REL);
  sem_post(&asked);
  for (int64_t idle_ms = 0, worked = 0; LOAD(nr_answered) < ticket && idle_ms < patience_ms; idle_ms++) {
    if (now(clock) != worked) worked = now(clock), idle_ms = 0;
    syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL); /* It cannot be cancelled. */
  }
  tell_failure();
  mask_signals(SIG_SETMASK, &before, NULL);
  return LOAD(nr_answered) >= ticket ? 1 : -1;
}

void wake_collector(void) { ask(KEEP_UP, PATIENCE_MS); }

void save_profile(void) {
  ask(SAVE, PATIENCE_MS);
  die_if_signalled();
}

int save_before_signal(int number) {
  enum { SHORT_PATIENCE_MS = 200 };
  if (ask(SAVE, SHORT_PATIENCE_MS) >= 0) return 1;
  __atomic_store_n(&ending_signal, number, __ATOMIC_SEQ_CST);
  return __atomic_load_n(&nr_answered, __ATOMIC_SEQ_CST) == LOAD(nr_asked);
}

static int preloads(const char* list, const char* name) {
  const char* found = list != NULL ? strstr(list, name) : NULL;
  while (found != NULL && strncmp(found + strlen(name), ".so", 3) != 0) found = strstr(found + 1, name);
  return found != NULL;
}

void save_for_next_program(char* const environment[]) {
  static int64_t saved = -1; /* A search of PATH tries many. */
  int wanted = SAVE;
  for (; environment != NULL && *environment != NULL; environment++)
    wanted |= strncmp(*environment, "LD_PRELOAD=", 11) == 0 && preloads(*environment, profiler.name)
                  ? SAVE_PART
                  : 0;
  if (profiler.progress() != saved && ask(wanted, PATIENCE_MS) > 0) saved = profiler.progress();
  die_if_signalled();
}

void stop_collector(void) {
  if (ask(SAVE | STOP, PATIENCE_MS) <= 0) return;
  owner = 0;
  pthread_join(collector, NULL);
}

/* Call it with all signals blocked. */
static void start_thread(void) {
  sem_init(&asked, 0, 0);
  started_at = now(CLOCK_REALTIME);
  owner = getpid();
  name_profile(1);
  snprintf(part, sizeof part, "%s.before-exec-%d", path, owner);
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

static void in_child(void) {
  profiler.start_child();
  is_first_process = has_part = requests = ending_signal = 0;
  start_thread();
  after_fork();
}

/* Another allocator than glibc's may keep descriptors, as tcmalloc's unwinder does. It would mix up the
 * numbers of two tables, and close the program's files. */
static int is_allocator_plain(void) {
  Dl_info of_malloc, of_libc;
  return dladdr(dlsym(profiler.on_tick == NULL ? RTLD_NEXT : RTLD_DEFAULT, "malloc"), &of_malloc) != 0 &&
         dladdr(dlsym(RTLD_NEXT, "gnu_get_libc_version"), &of_libc) != 0 &&
         of_malloc.dli_fbase == of_libc.dli_fbase;
}

/* Later programs learn the absolute pattern, and which process was the first, from the environment. */
int start_collector(void) {
  const char* given = given_name();
  const char* name = strrchr(given, '/') != NULL ? strrchr(given, '/') + 1 : given;
  /* Beside cpu.so, the other's name starts with its own. */
  const int is_second = given != getenv(profiler.path_variable) && profiler.on_tick == NULL &&
                        preloads(getenv("LD_PRELOAD"), "cpu");
  const int is_prefixed = *given == '\0' || is_second, is_relative = *given != '/';
  char folder[PATH_MAX] = "", pid[16];
  if ((is_relative && getcwd(folder, sizeof folder) == NULL) ||
      snprintf(pattern, sizeof pattern, "%s%s%.*s%s%s%s", folder, is_relative ? "/" : "", (int)(name - given),
               given, is_prefixed ? profiler.name : "", is_prefixed ? "." : "",
               *given != '\0' ? name : "%p.pb.gz") >= (int)sizeof pattern)
    return tell(given, "its path is too long, or its folder is gone"), 0;
  if (!take_number("PERFHIST_SAVE_EVERY", &seconds_between_saves)) return 0;
  snprintf(pid, sizeof pid, "%d", getpid());
  next_setenv()(profiler.name_variable, getenv("PERFHIST_OUT") != NULL ? getenv("PERFHIST_OUT") : "", 1);
  next_setenv()(profiler.path_variable, pattern, 1);
  next_setenv()("PERFHIST_FIRST_PID", pid, 0);
  const char* first = getenv("PERFHIST_FIRST_PID");
  is_first_process = first == NULL || strcmp(first, pid) == 0;

  /* At its end, a program may have closed its standard error. */
  snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(pattern, '/') + 1 - pattern), pattern);
  if (is_first_process && access(folder, F_OK) != 0) return tell(pattern, strerror(errno)), 0;
  has_plain_allocator = is_allocator_plain();
  pthread_atfork(before_fork, after_fork, in_child);
  before_fork();
  start_thread();
  has_part = access(part, F_OK) == 0;
  after_fork();
  return owner != 0;
}
