/* Shares the signals with the program, which sees only its own handlers. */
#ifndef PROFILERS_SIGNALS_H
#define PROFILERS_SIGNALS_H
#include <signal.h>

#pragma GCC visibility push(hidden)

/* SIGPROF would kill a program that has lost our handler. This one is ignored by default. */
enum { TICK = SIGURG };

/* A signal that would end the program then saves the profile first, and ticks go to the profiler. */
void take_signals(void);

/* Other threads go on during that save. One that exits or execs calls this, so that the signal still wins. */
void die_if_signalled(void);

/* As pthread_sigmask, which the program's own calls cannot block the ticks with. */
void mask_signals(int how, const sigset_t* set, sigset_t* before);

#pragma GCC visibility pop

#endif
