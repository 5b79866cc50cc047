// Ctrl-C and its like, as a flag for a loop to look at, so that a command can finish in good order.
#pragma once
#include <unistd.h>

#include <csignal>

namespace cli {

inline volatile std::sig_atomic_t interrupted = 0;

inline void catch_interrupts() {
  // A second signal also ends a command that is stuck, as on a pipe that nobody reads.
  const auto interrupt = +[](int /*signal*/) {
    if (interrupted != 0) alarm(3);
    interrupted = 1;
  };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, interrupt);
  if (std::signal(SIGHUP, interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // As nohup asks.
}

}  // namespace cli
