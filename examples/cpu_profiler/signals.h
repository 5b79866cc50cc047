/* Shares the signals with the program, which sees only its own handlers. */
#ifndef CPU_PROFILER_SIGNALS_H
#define CPU_PROFILER_SIGNALS_H
#include <signal.h>

#pragma GCC visibility push(hidden)

/* SIGPROF would kill a program that has lost our handler. This one is ignored by default. */
enum { TICK = SIGURG };

/* `on_tick` runs with all signals blocked, and returns 0 for a signal that is the program's. A signal that
 * would end the program saves the profile first. */
void take_signals(int (*on_tick)(const siginfo_t* info, void* interrupted));

/* As pthread_sigmask, which the program's own calls cannot block the ticks with. */
void mask_signals(int how, const sigset_t* set, sigset_t* before);

#pragma GCC visibility pop

#endif
