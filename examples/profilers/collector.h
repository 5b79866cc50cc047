/* A thread that keeps the profile, and writes it to $PERFHIST_OUT. */
#ifndef PROFILERS_COLLECTOR_H
#define PROFILERS_COLLECTOR_H
#include <stdint.h>
#include <time.h>

#pragma GCC visibility push(hidden)

/* Returns 0 if it cannot, and says why. Each forked child then gets a collector of its own. */
int start_collector(void);
/* Saves the profile, and waits for the thread's end. */
void stop_collector(void);
/* Whether a new thread that runs `function` would be the collector, or one of its own. */
int is_collector(void* (*function)(void*));

/* These four are async-signal-safe. The first waits for one call of the profiler's `keep_up`. */
void wake_collector(void);
/* Writes all samples so far. The program may go on. */
void save_profile(void);
/* The same in the handler of a signal that ends the process. Returns 0 if the collector waits for what the
 * handler has interrupted: it then sends the signal again when it is done. */
int save_before_signal(int number);
/* For an exec. If the next program is profiled too, the samples so far join its profile. */
void save_for_next_program(char* const environment[]);

/* In nanoseconds. */
int64_t now(clockid_t clock);
/* For the collector's thread, which has no standard error. The cause is told at the next save. */
void note_failure(const char* subject, const char* cause);
/* For any other thread. */
void tell(const char* subject, const char* cause);

/* Leaves `number` alone if the environment variable is not set. Returns 0, and says why, if it is no number
 * above 0. */
int take_number(const char* variable, uint64_t* number);
int profile_name_ends_in(const char* ending);

#pragma GCC visibility pop

#endif
