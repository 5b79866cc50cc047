#define _GNU_SOURCE
#include "collector.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum request { NOTHING, SAVE_PART, SAVE, STOP };

static char pattern[PATH_MAX], failure[PATH_MAX + 512];
static struct ph_ring* ring;
static struct ph_evlist* evlist;
static struct ph_evsel* cpu;
static pthread_t collector;
static pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER; /* A fork waits for it. */
static sem_t asked, answered;
static enum request request;
static pid_t owner; /* After a vfork it is still the parent. */
static int is_first_process, has_samples, is_stopped;
static int64_t started_at;

static struct timespec after_ms(long ms) {
  struct timespec time;
  clock_gettime(CLOCK_REALTIME, &time);
  const long nanoseconds = time.tv_nsec + ms % 1000 * 1000000;
  return (struct timespec){time.tv_sec + ms / 1000 + nanoseconds / 1000000000, nanoseconds % 1000000000};
}

static int64_t now(void) {
  const struct timespec time = after_ms(0);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

/* %p is the pid. With none, later processes get it before the name's ending, so that none overwrites another.
 */
static void name_profile(char* path, size_t size) {
  const char *mark = strstr(pattern, "%p"), *ending = strchr(strrchr(pattern, '/') + 1, '.');
  if (ending == NULL) ending = pattern + strlen(pattern);
  if (mark != NULL) {
    snprintf(path, size, "%.*s%d%s", (int)(mark - pattern), pattern, owner, mark + 2);
  } else if (!is_first_process) {
    snprintf(path, size, "%.*s.%d%s", (int)(ending - pattern), pattern, owner, ending);
  } else {
    snprintf(path, size, "%s", pattern);
  }
}

static int to_file(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

static void fail(const char* path, const char* cause) {
  snprintf(failure, sizeof failure, "cpu.so: %s: %s\n", path, cause);
}

static int drain(void) {
  const struct ph_evsel_opts event = {.sz = sizeof event, .name = "cpu", .unit = "nanoseconds"};
  if (evlist == NULL && ph_evlist__new(NULL, &evlist) == PH_OK &&
      ph_evlist__add_evsel(evlist, &event, &cpu) == PH_OK)
    ph_evlist__read_mappings(evlist, owner);
  return cpu != NULL && ph_ring__drain(ring, cpu) == PH_OK;
}

static void save(int is_part) {
  char path[PATH_MAX + 32], part[PATH_MAX + 64];
  name_profile(path, sizeof path);
  snprintf(part, sizeof part, "%s.before-exec-%d", path, owner);
  const int has_part = access(part, F_OK) == 0;
  if (!has_samples && !has_part && !is_first_process) return; /* A script may start thousands. */
  if (!drain() || (has_part && ph_evlist__read(evlist, part, NULL) != PH_OK)) fail(path, ph_last_error());
  const size_t length = strlen(path);
  const int is_page = !is_part && length >= 5 && strcmp(path + length - 5, ".html") == 0;
  const struct ph_write_opts opts = {.sz = sizeof opts,
                                     .format = is_page ? "html" : "pprof",
                                     .name = program_invocation_name,
                                     .time = started_at,
                                     .duration = now() - started_at,
                                     .period = INTERVAL_NS};
  FILE* file = fopen(is_part ? part : path, "wbe");
  const int status = file != NULL ? ph_evlist__write(evlist, to_file, file, &opts) : PH_OK;
  if (file == NULL || fclose(file) != 0 || status != PH_OK)
    return fail(path, status == PH_OK || status == PH_ERR_CANCELED ? strerror(errno) : ph_last_error());
  if (is_part) ph_evlist__reset(evlist); /* The exec may fail. */
  if (!is_part && has_part) unlink(part);
}

static void* run_collector(void* unused) {
  /* With a table of descriptors of its own, it never meets the program's. That takes Linux 5.9. */
  enum { CLOSE_RANGE = 436, UNSHARE = 2 };
  syscall(CLOSE_RANGE, 0, UINT_MAX, UNSHARE);
  for (enum request wanted = NOTHING; wanted < SAVE;) {
    const struct timespec deadline = after_ms(100);
    wanted = sem_timedwait(&asked, &deadline) == 0 ? __atomic_load_n(&request, __ATOMIC_ACQUIRE) : NOTHING;
    pthread_mutex_lock(&busy);
    if (wanted != NOTHING) save(wanted == SAVE_PART);
    if (wanted == NOTHING && __atomic_load_n(&has_samples, __ATOMIC_RELAXED)) drain();
    pthread_mutex_unlock(&busy);
    if (wanted != NOTHING) sem_post(&answered);
  }
  return unused;
}

int is_collector(void* (*function)(void*)) {
  return function == run_collector || pthread_equal(pthread_self(), collector);
}

/* The caller may be a handler that has interrupted malloc, so it does not wait for ever. */
static int ask(enum request wanted) {
  if (getpid() != owner || __atomic_exchange_n(&is_stopped, wanted != SAVE_PART, __ATOMIC_ACQ_REL)) return 0;
  __atomic_store_n(&request, wanted, __ATOMIC_RELEASE);
  sem_post(&asked);
  const struct timespec deadline = after_ms(30000);
  int status = 0;
  while ((status = sem_timedwait(&answered, &deadline)) != 0 && errno == EINTR) continue;
  if (failure[0] != '\0' && write(STDERR_FILENO, failure, strlen(failure)) >= 0) failure[0] = '\0';
  return status == 0;
}

void collect(const struct ph_sample* sample) {
  ph_ring__push(ring, sample);
  __atomic_store_n(&has_samples, 1, __ATOMIC_RELAXED);
}

void save_profile(void) { ask(SAVE); }
void save_for_next_program(void) {
  if (has_samples && !is_stopped) ask(SAVE_PART);
}
void stop_collector(void) {
  if (ask(STOP)) pthread_join(collector, NULL);
}

static void start_thread(void) {
  sigset_t all, before;
  sigfillset(&all);
  sem_init(&asked, 0, 0);
  sem_init(&answered, 0, 0);
  started_at = now();
  pthread_sigmask(SIG_SETMASK, &all, &before);
  owner = getpid();
  if (pthread_create(&collector, NULL, run_collector, NULL) != 0) owner = 0;
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static void before_fork(void) { pthread_mutex_lock(&busy); }
static void in_parent(void) { pthread_mutex_unlock(&busy); }

/* The ring is empty here. Deleting the parent's evlist would only copy its pages. */
static void in_child(void) {
  pthread_mutex_unlock(&busy);
  evlist = NULL, cpu = NULL;
  is_first_process = has_samples = is_stopped = 0;
  start_thread();
}

static int parent_has(const char* setting) {
  char path[64], *entry = NULL;
  size_t size = 0;
  int is_found = 0;
  snprintf(path, sizeof path, "/proc/%d/environ", getppid());
  FILE* file = fopen(path, "re");
  while (file != NULL && !is_found && getdelim(&entry, &size, '\0', file) > 0)
    is_found = strncmp(entry, setting, strlen(setting)) == 0;
  free(entry);
  if (file != NULL) fclose(file);
  return is_found;
}

int start_collector(void) {
  const char* given = getenv("PERFHIST_OUT");
  if (given == NULL || *given == '\0') given = "cpu.%p.pb.gz";
  char folder[PATH_MAX] = ""; /* The program may leave it. */
  const struct ph_ring_opts size = {.sz = sizeof size, .bytes = 4 << 20};
  if ((*given != '/' && getcwd(folder, sizeof folder) == NULL) ||
      snprintf(pattern, sizeof pattern, "%s/%s", folder, given) >= (int)sizeof pattern ||
      ph_ring__new(&size, &ring) != PH_OK)
    return 0;
  is_first_process = !parent_has("PERFHIST_OUT=");
  pthread_atfork(before_fork, in_parent, in_child);
  start_thread();
  return owner != 0;
}
