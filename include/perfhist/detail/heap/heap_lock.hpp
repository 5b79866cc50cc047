#pragma once
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <mutex>
#include <new>
#include <thread>

#include "perfhist/detail/base/adaptive_mutex.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A lock that knows its holder, whose own allocations may come back through a hook. A fork waits for every
/// such lock, so that the child finds each heap whole. That takes a list of them for the whole process.
class HeapLock {
 public:
  HeapLock() {
    static const int error = ::pthread_atfork(before_fork, after_fork, after_fork);
    if (error != 0) throw std::bad_alloc();
    const std::lock_guard guard(list_mutex_);
    next_ = first_;
    first_ = this;
  }
  HeapLock(const HeapLock&) = delete;
  HeapLock& operator=(const HeapLock&) = delete;
  ~HeapLock() {
    const std::lock_guard guard(list_mutex_);
    HeapLock** link = &first_;
    while (*link != this) link = &(*link)->next_;
    *link = next_;
  }

  bool is_mine() const noexcept {
    return holder_.load(std::memory_order_relaxed) == std::this_thread::get_id();
  }

  void lock() {
    mutex_.lock();
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }
  /// For threads that want it all the time. One that finds it taken sleeps, so that the holder gets many
  /// turns in a row and the heap stays in one CPU's cache.
  void lock_after_naps() {
    constexpr int kMostNaps = 20;
    for (int nr_naps = 0; !mutex_.try_lock(); ++nr_naps) {
      if (nr_naps == kMostNaps) return lock();
      std::this_thread::sleep_for(std::chrono::microseconds(50));
    }
    holder_.store(std::this_thread::get_id(), std::memory_order_relaxed);
  }
  void unlock() {
    holder_.store({}, std::memory_order_relaxed);
    mutex_.unlock();
  }

 private:
  static void before_fork() {
    list_mutex_.lock();
    for (HeapLock* each = first_; each != nullptr; each = each->next_) {
      if (!each->is_mine()) each->lock(), each->is_held_for_fork_ = true;
    }
  }

  static void after_fork() {
    for (HeapLock* each = first_; each != nullptr; each = each->next_) {
      if (each->is_held_for_fork_) each->is_held_for_fork_ = false, each->unlock();
    }
    list_mutex_.unlock();
  }

  static inline std::mutex list_mutex_;
  static inline HeapLock* first_ = nullptr;

  AdaptiveMutex mutex_;
  std::atomic<std::thread::id> holder_;
  HeapLock* next_ = nullptr;
  bool is_held_for_fork_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail
