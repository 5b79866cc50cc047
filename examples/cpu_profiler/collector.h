/* A thread that drains the samples into an evlist, and writes that to $PERFHIST_OUT. */
#ifndef CPU_PROFILER_COLLECTOR_H
#define CPU_PROFILER_COLLECTOR_H
#include <perfhist/perfhist.h>

#pragma GCC visibility push(hidden)

enum { INTERVAL_NS = 4000000 };

/* Returns 0 if it cannot, and says why. Each forked child then gets a collector of its own. */
int start_collector(void);
/* Saves the profile, and waits for the thread's end. */
void stop_collector(void);
/* Whether a new thread that runs `function` would be the collector, or one of its own. */
int is_collector(void* (*function)(void*));

/* These three are async-signal-safe. */
void collect(const struct ph_sample* sample);
/* Writes all samples so far. The program may go on. */
void save_profile(void);
/* For an exec. If the next program is profiled too, the samples so far join its profile. */
void save_for_next_program(char* const environment[]);

#pragma GCC visibility pop

#endif
