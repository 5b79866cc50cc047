/* What cpu.so and heap.so each give to the parts that they share. */
#ifndef PROFILERS_PROFILER_H
#define PROFILERS_PROFILER_H
#include <perfhist/perfhist.h>
#include <signal.h>

#pragma GCC visibility push(hidden)

struct profiler {
  const char* name;
  /* These hand on to later programs the $PERFHIST_OUT that was given, and its absolute path. */
  const char *name_variable, *path_variable;
  /* It grows with the samples, and is 0 until the first. It is async-signal-safe. */
  int64_t (*progress)(void);

  /* These run on the collector's thread. The first is called before any other, and at least ten times a
   * second. */
  void (*keep_up)(void);
  /* All samples so far, or NULL. `part` is NULL, or the profile of the program that ran before an exec. */
  struct ph_evlist* (*profile)(const char* part, struct ph_write_opts* opts);

  void (*start_child)(void); /* After a fork, before the child has a collector. */

  /* These may be 0. Each of the program's threads gets `thread_size` bytes, which are not cleared. */
  size_t thread_size;
  void (*start_thread)(void* state), (*end_thread)(void* state);
  /* It runs with all signals blocked, and returns 0 for a signal that is the program's. */
  int (*on_tick)(const siginfo_t* info, void* interrupted);
};

extern const struct profiler profiler;

#pragma GCC visibility pop

#endif
