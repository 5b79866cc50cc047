#pragma once
#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <csignal>
#include <functional>
#include <mutex>
#include <thread>

namespace cli::live {

/// Calls a function at intervals, on a thread of its own and with a mutex held, for as long as it lives.
class Ticker {
 public:
  Ticker(std::mutex& mutex, std::chrono::milliseconds interval, std::function<void()> tick) {
    // The thread starts with every signal blocked, because the terminal's handlers belong on the main one.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    thread_ = std::jthread([&mutex, interval, tick = std::move(tick)](const std::stop_token& stop) {
      std::condition_variable_any never;
      std::unique_lock lock(mutex);
      while (!never.wait_for(lock, stop, interval, [&] { return stop.stop_requested(); })) tick();
    });
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

 private:
  std::jthread thread_;
};

}  // namespace cli::live
