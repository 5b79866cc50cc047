#define _GNU_SOURCE
#include "signals.h"

#include <pthread.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "collector.h"
#include "next.h"
#include "profiler.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved. */
FIND_NEXT(sigaction)
FIND_NEXT(signal)
FIND_NEXT(pthread_sigmask)
FIND_NEXT(sigprocmask)
FIND_NEXT(sigwait)
FIND_NEXT(sigwaitinfo)
FIND_NEXT(sigtimedwait)
FIND_NEXT(signalfd)

static int has_taken;
static struct sigaction programs_tick;

static int is_tick(int number) { return number == TICK && profiler.on_tick != NULL; }
/* Those that end a process by default, and can be caught. The real-time ones are left to their users. */
static int is_ending(int number) {
  switch (number) {
    case SIGKILL:
    case SIGSTOP:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
    case SIGCONT:
    case SIGCHLD:
    case SIGURG:
    case SIGWINCH: return 0;
    default: return number > 0 && number <= SIGSYS;
  }
}

static pid_t dying_process;
static int fatal_signal;

void die_if_signalled(void) {
  if (__atomic_load_n(&dying_process, __ATOMIC_ACQUIRE) != getpid()) return;
  sigset_t fatal;
  sigemptyset(&fatal);
  sigaddset(&fatal, fatal_signal);
  next_sigaction()(fatal_signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
  mask_signals(SIG_UNBLOCK, &fatal, NULL);
  raise(fatal_signal);
}

static void on_signal(int number, siginfo_t* info, void* interrupted) {
  if (number != TICK) {
    fatal_signal = number;
    __atomic_store_n(&dying_process, getpid(), __ATOMIC_RELEASE);
    const int is_done = save_before_signal(number);
    next_sigaction()(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    /* It comes again when this handler returns, so a core dump has the fault's own place and address. */
    if (is_done && syscall(SYS_rt_tgsigqueueinfo, getpid(), syscall(SYS_gettid), number, info) != 0)
      raise(number);
  } else if (!profiler.on_tick(info, interrupted) && programs_tick.sa_handler != SIG_DFL &&
             programs_tick.sa_handler != SIG_IGN) {
    programs_tick.sa_sigaction(number, info, interrupted); /* A plain handler ignores the last two. */
  }
}

static int install(int number, struct sigaction* before) {
  struct sigaction ours = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
  sigfillset(&ours.sa_mask);
  return next_sigaction()(number, &ours, before);
}

void take_signals(void) {
  has_taken = 1;
  if (is_tick(TICK)) install(TICK, &programs_tick);
  struct sigaction found;
  for (int number = 1; number < NSIG; number++) {
    if (is_ending(number) && next_sigaction()(number, NULL, &found) == 0 && found.sa_handler == SIG_DFL)
      install(number, NULL);
  }
}

int sigaction(int number, const struct sigaction* action, struct sigaction* before) {
  if (has_taken && is_tick(number)) {
    const struct sigaction old = programs_tick;
    if (action != NULL) programs_tick = *action;
    if (before != NULL) *before = old;
    return 0;
  }
  const int is_ours = has_taken && is_ending(number) && action != NULL && action->sa_handler == SIG_DFL;
  const int status = is_ours ? install(number, before) : next_sigaction()(number, action, before);
  if (status == 0 && before != NULL && before->sa_sigaction == on_signal)
    *before = (struct sigaction){.sa_handler = SIG_DFL};
  return status;
}

sighandler_t signal(int number, sighandler_t handler) {
  struct sigaction before;
  if (!is_tick(number) && !(is_ending(number) && handler == SIG_DFL)) {
    before.sa_handler = next_signal()(number, handler); /* It alone knows what siginterrupt() has set. */
    return before.sa_sigaction == on_signal ? SIG_DFL : before.sa_handler;
  }
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
  return sigaction(number, &action, &before) == 0 ? before.sa_handler : SIG_ERR;
}

void mask_signals(int how, const sigset_t* set, sigset_t* before) {
  next_pthread_sigmask()(how, set, before);
}

/* Servers block all signals and wait for them. The ticks must stay out of that. */

static const sigset_t* without_tick(const sigset_t* set, sigset_t* room) {
  if (set == NULL || !is_tick(TICK)) return set;
  *room = *set;
  sigdelset(room, TICK);
  return room;
}
#define WITHOUT_TICK(set) without_tick(set, &(sigset_t){0})

int pthread_sigmask(int how, const sigset_t* set, sigset_t* before) {
  return next_pthread_sigmask()(how, WITHOUT_TICK(set), before);
}
int sigprocmask(int how, const sigset_t* set, sigset_t* before) {
  return next_sigprocmask()(how, WITHOUT_TICK(set), before);
}
int sigwait(const sigset_t* set, int* number) { return next_sigwait()(WITHOUT_TICK(set), number); }
int sigwaitinfo(const sigset_t* set, siginfo_t* info) { return next_sigwaitinfo()(WITHOUT_TICK(set), info); }
int sigtimedwait(const sigset_t* set, siginfo_t* info, const struct timespec* timeout) {
  return next_sigtimedwait()(WITHOUT_TICK(set), info, timeout);
}
int signalfd(int file, const sigset_t* set, int flags) {
  return next_signalfd()(file, WITHOUT_TICK(set), flags);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
