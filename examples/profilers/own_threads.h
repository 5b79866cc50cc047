/* Follows the program's threads, so that the collector ends with the last of them. */
#ifndef PROFILERS_OWN_THREADS_H
#define PROFILERS_OWN_THREADS_H

#pragma GCC visibility push(hidden)

/* Starts the collector, and takes the signals and threads. Returns 0 if it cannot, and says why. */
int start_profiling(void);

/* What the profiler keeps for the calling thread, or NULL. It is async-signal-safe. */
void* thread_state(void);

#pragma GCC visibility pop

#endif
