// Turns SIGINT, SIGTERM and SIGHUP into a variable that loops check, so that a command can finish cleanly.
#pragma once
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <initializer_list>

namespace cli {

inline volatile std::sig_atomic_t interrupted = 0;

inline void catch_interrupts() {
  // A second signal sets an alarm, which ends a command that is stuck, say on a pipe that nobody reads.
  // `timeout` sends two at once, which count as one.
  const auto interrupt = +[](int /*signal*/) {
    static std::atomic<long> first_ms;
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    const long now_ms = now.tv_sec * 1000 + now.tv_nsec / 1'000'000;
    if (interrupted == 0) first_ms = now_ms;
    if (now_ms - first_ms >= 100) alarm(3);
    interrupted = 1;
  };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, interrupt);
  if (std::signal(SIGHUP, interrupt) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);  // Keep nohup working.
}

}  // namespace cli
