#pragma once
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Runs the task without the lock. Returns what it threw, or null.
template <typename Task>
std::exception_ptr run_unlocked(std::unique_lock<std::mutex>& lock, const Task& task) {
  lock.unlock();
  std::exception_ptr failure;
  try {
    task();
  } catch (...) {
    failure = std::current_exception();
  }
  lock.lock();
  return failure;
}

class WorkerPool;

/// The threads that a step may use, its caller's included.
struct Threads {
  Threads(unsigned limit, WorkerPool* outer = nullptr) : most(std::max(limit, 1U)), owner(outer) {}

  Threads at_most(std::size_t limit) const {
    return {static_cast<unsigned>(std::min<std::size_t>(most, limit)), owner};
  }

  unsigned most;
  WorkerPool* owner;  ///< If not null, the step borrows the workers of this pool, and starts none of its own.
};

/// A queue of tasks, and worker threads that end before the library call returns. A worker starts only when
/// there is work, and blocks all signals.
class WorkerPool {
 public:
  explicit WorkerPool(Threads threads);
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// Waits for the tasks that have started, and drops the others.
  ~WorkerPool();

  bool has_workers() const { return max_workers_ > 0; }
  std::size_t max_threads() const { return max_workers_ + 1; }

  /// For steps that end before this pool does. With it, they stay within its limit all together.
  Threads threads() { return {max_workers_ + 1, this}; }

  /// A task may add others.
  void add(std::function<void()> task);

  /// Runs tasks on the calling thread too, until all have started or `is_enough()`.
  void run_queued(const std::function<bool()>& is_enough = {});

  /// Runs tasks on the calling thread too, until one of them has made `is_done()` true. Rethrows what a task
  /// threw.
  void wait_until(const std::function<bool()>& is_done);

  /// Runs tasks on the calling thread too, until all are done. Rethrows what a task threw.
  void finish();

 private:
  struct Workers;

  void run_next(std::unique_lock<std::mutex>& lock);
  void run_until(const std::function<bool()>& is_done);

  std::shared_ptr<Workers> shared_;  // Its mutex guards the members below.
  unsigned max_workers_;
  std::deque<std::function<void()>> tasks_;
  std::size_t nr_running_ = 0, nr_running_on_workers_ = 0;
  std::exception_ptr failure_;
};

/// Calls `work(index)` for each index below `count`.
template <typename Work>
void in_parallel(Threads threads, std::size_t count, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take = [&] {
    for (std::size_t index = 0; (index = next++) < count;) work(index);
  };
  if (threads.at_most(count).most == 1) return take();
  WorkerPool pool(threads.at_most(count));
  for (std::size_t task = 1; task < pool.max_threads(); ++task) pool.add(take);
  take();
  pool.finish();
}

/// Cuts the numbers below `size` into parts for threads, unless they are too few to be worth a thread.
class Parts {
 public:
  Parts(std::size_t size, Threads threads)
      : size_(size), threads_(threads.at_most(std::min(size / kLeastSize, kMostThreads))) {}

  unsigned nr_threads() const { return threads_.most; }
  /// One for each part.
  Threads threads() const { return threads_; }

  /// Calls `work(part, begin, end)` for each part.
  template <typename Work>
  void run(const Work& work) const {
    const auto start = [&](std::size_t part) {
      return static_cast<std::uint32_t>(size_ * part / nr_threads());
    };
    in_parallel(threads_, nr_threads(), [&](std::size_t part) { work(part, start(part), start(part + 1)); });
  }

 private:
  /// A smaller part is done in about the time that it takes to start a thread.
  static constexpr std::size_t kLeastSize = 4096;
  /// These steps mostly wait for memory, and a thread may need tables of its own.
  static constexpr std::size_t kMostThreads = 4;

  std::size_t size_;
  Threads threads_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/base/worker_pool.ipp"
#endif
