#pragma once
#include <mutex>
#include <thread>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// For a lock that is mostly held for less time than it takes to sleep and wake up. A thread that wants it
/// spins, then yields, and only then sleeps.
class AdaptiveMutex {
 public:
  void lock() {
    // Spinning for about a microsecond outlasts a look-up in a table. Yielding lets a holder that shares our
    // CPU go on. One that outlasts that too is loading a file, so sleeping costs little beside it.
    constexpr int kSpins = 50, kTriesBeforeSleep = 1000;
    for (int nr_tries = 0; nr_tries < kTriesBeforeSleep; ++nr_tries) {
      if (mutex_.try_lock()) return;
      if (nr_tries >= kSpins) std::this_thread::yield();
    }
    mutex_.lock();
  }
  bool try_lock() { return mutex_.try_lock(); }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace PERFHIST_NAMESPACE::detail
