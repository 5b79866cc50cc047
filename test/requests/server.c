/* A server for perf to record: `server PLANTED HOPS`. It writes trace.json, and prints by its own clock how
 * many nanoseconds more its slowest 1% spent in cache_get and in regex_backtrack. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { NR_REQUESTS = 2000, NR_SLOW = NR_REQUESTS / 100 };

static struct request {
  long starts[2], ends[2], waited, backtracked;
  int tids[2];
} requests[NR_REQUESTS];
static pthread_mutex_t cache = PTHREAD_MUTEX_INITIALIZER;
static sem_t refresh_asked, refresh_begun, handed, answered;
static int is_planted, hops;

static long now(clockid_t clock) {
  struct timespec time;
  clock_gettime(clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static void spin(long rounds) {
  for (volatile long turn = 0; turn < rounds; turn++) continue;
}
static void render(void) { spin(600000); }
static void regex_backtrack(void) { spin(25000000); }
static void rebuild(void) { spin(25000000); }

static void cache_get(void) {
  pthread_mutex_lock(&cache);
  pthread_mutex_unlock(&cache);
}

static void* refresh(void* unused) {
  while (sem_wait(&refresh_asked) == 0) {
    pthread_mutex_lock(&cache);
    sem_post(&refresh_begun);
    rebuild();
    pthread_mutex_unlock(&cache);
  }
  return unused;
}

static void handle(int number, int part) {
  struct request* request = &requests[number];
  request->tids[part] = gettid();
  request->starts[part] = now(CLOCK_MONOTONIC);
  if (part == 0) {
    cache_get();
    request->waited = now(CLOCK_MONOTONIC) - request->starts[0];
  }
  if (part == hops && is_planted && number % 250 == 7) {
    const long start = now(CLOCK_MONOTONIC);
    regex_backtrack();
    request->backtracked = now(CLOCK_MONOTONIC) - start;
  }
  if (part == hops) render();
  request->ends[part] = now(CLOCK_MONOTONIC);
}

static void* take_over(void* unused) {
  for (int number = 0; sem_wait(&handed) == 0; sem_post(&answered)) handle(number++, 1);
  return unused;
}

static int slower_first(const void* first, const void* second) {
  const struct request *a = first, *b = second;
  const long more = (b->ends[hops] - b->starts[0]) - (a->ends[hops] - a->starts[0]);
  return (more > 0) - (more < 0);
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  is_planted = atoi(argv[1]), hops = atoi(argv[2]);
  sem_init(&refresh_asked, 0, 0), sem_init(&refresh_begun, 0, 0), sem_init(&handed, 0, 0),
      sem_init(&answered, 0, 0);
  pthread_t thread;
  pthread_create(&thread, NULL, refresh, NULL);
  pthread_create(&thread, NULL, take_over, NULL);
  for (int number = 0; number < NR_REQUESTS; number++) {
    if (is_planted && number % 200 == 9) sem_post(&refresh_asked), sem_wait(&refresh_begun);
    handle(number, 0);
    if (hops) sem_post(&handed), sem_wait(&answered);
  }
  FILE* trace = fopen("trace.json", "w");
  if (trace == NULL) return 1;
  fputs("[\n", trace);
  for (int at = 0; at < NR_REQUESTS * (1 + hops); at++) {
    const struct request* request = &requests[at % NR_REQUESTS];
    const int part = at / NR_REQUESTS;
    fprintf(
        trace,
        "{\"ph\":\"X\",\"name\":\"get\",\"ts\":%.3f,\"dur\":%.3f,\"tid\":%d,\"args\":{\"request_id\":%d}},\n",
        (double)request->starts[part] / 1000, (double)(request->ends[part] - request->starts[part]) / 1000,
        request->tids[part], at % NR_REQUESTS);
  }
  qsort(requests, NR_REQUESTS, sizeof *requests, slower_first);
  double waited = 0, backtracked = 0;
  for (int at = 0; at < NR_REQUESTS; at++) {
    const double weight = at < NR_SLOW ? 1.0 / (int)NR_SLOW : -1.0 / (int)(NR_REQUESTS - NR_SLOW);
    waited += weight * (double)requests[at].waited, backtracked += weight * (double)requests[at].backtracked;
  }
  printf("%.0f %.0f\n", waited, backtracked);
  return fclose(trace) != 0;
}
