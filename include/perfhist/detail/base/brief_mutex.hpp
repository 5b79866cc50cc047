#pragma once
#include <mutex>
#include <thread>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// For a lock that is mostly held for less time than it takes to fall asleep and wake up. A thread that wants
/// it tries for a while before it sleeps.
class BriefMutex {
 public:
  void lock() {
    for (int nr_tries = 0; nr_tries < 1000; ++nr_tries) {
      if (mutex_.try_lock()) return;
      if (nr_tries >= 50) std::this_thread::yield();
    }
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

using BriefLock = std::unique_lock<BriefMutex>;

}  // namespace PERFHIST_NAMESPACE::detail
