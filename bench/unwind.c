/* Prints the nanoseconds that unwinding a warm stack takes in place: with perfhist, and with libunwind. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <time.h>

enum { FRAMES = 25, ROUNDS = 200000 };

static int (*unw_backtrace)(void** buffer, int size);

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

__attribute__((noinline)) static int measure(void) {
  uint64_t ours[64];
  void* theirs[64];
  struct ph_sample sample = {.sz = sizeof sample};
  int depth = 0;
  const double start = now();
  for (int round = 0; round < ROUNDS; round++) ph_sample__unwind(&sample, NULL, ours, 64);
  const double middle = now();
  for (int round = 0; round < ROUNDS; round++) depth = unw_backtrace(theirs, 64);
  printf("%.1f %.1f\n", (middle - start) / (double)ROUNDS, (now() - middle) / (double)ROUNDS);
  return depth != FRAMES || sample.depth != FRAMES;
}

/* Each has a frame of another size. With `measure`, `main` and the C library's three, they make 25. */
#define CALLER(name, callee, size)                  \
  __attribute__((noinline)) static int name(void) { \
    volatile char frame[size] = {0};                \
    return (callee)() + frame[0];                   \
  }
#define FIVE(name, callee)     \
  CALLER(name##4, callee, 8)   \
  CALLER(name##3, name##4, 40) \
  CALLER(name##2, name##3, 200) CALLER(name##1, name##2, 24) CALLER(name, name##1, 90)
FIVE(fourth, measure)
FIVE(third, fourth)
FIVE(second, third)
FIVE(first, second)

int main(void) {
  void* library = dlopen("libunwind.so.8", RTLD_NOW);
  if (library == NULL) return fprintf(stderr, "%s\n", dlerror()), 1;
  unw_backtrace = (int (*)(void**, int))dlsym(library, "unw_backtrace");
  if (first() != 0) return fprintf(stderr, "a stack does not have %d frames\n", FRAMES), 1;
  return 0;
}
