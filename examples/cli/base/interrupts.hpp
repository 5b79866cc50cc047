// Turns SIGINT, SIGTERM and SIGHUP into a variable that loops check, so that a command can finish cleanly.
#pragma once
#include <unistd.h>

#include <csignal>
#include <initializer_list>

namespace cli {

inline volatile std::sig_atomic_t interrupted = 0;

inline void catch_interrupts() {
  // A second signal sets an alarm, which ends a command that is stuck, say on a pipe that nobody reads.
  const auto interrupt = +[](int /*signal*/) {
    if (interrupted != 0) alarm(3);
    interrupted = 1;
  };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, interrupt);
  if (std::signal(SIGHUP, interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Keep nohup working.
}

}  // namespace cli
