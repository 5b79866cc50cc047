#pragma once
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <csignal>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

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

/// Helper threads for one library call, which end before the call returns. A helper starts only when there is
/// work, and blocks all signals.
class Crew {
 public:
  /// The caller's own thread is one of `max_threads`.
  explicit Crew(unsigned max_threads) : max_helpers_(max_threads > 0 ? max_threads - 1 : 0) {}
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;

  /// Waits for the tasks that have started, and drops the others.
  ~Crew() {
    {
      const std::lock_guard lock(mutex_);
      is_ending_ = true;
    }
    changed_.notify_all();
    for (std::thread& helper : helpers_) helper.join();
  }

  bool has_helpers() const { return max_helpers_ > 0; }
  std::size_t max_threads() const { return max_helpers_ + 1; }

  /// A task may add others.
  void add(std::function<void()> task) {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
    if (!is_ending_ && helpers_.size() < max_helpers_ && helpers_.size() < nr_running_ + tasks_.size())
      hire();
    changed_.notify_one();
  }

  /// Runs tasks on the calling thread too, until all have started or `is_enough()`.
  void help(const std::function<bool()>& is_enough = {}) {
    work([&] { return tasks_.empty() || (is_enough && is_enough()); });
  }

  /// Runs tasks on the calling thread too, until one of them has made `is_done()` true. Rethrows what a task
  /// threw.
  void help_until(const std::function<bool()>& is_done) {
    std::exception_ptr failure;
    work([&] { return (failure = failure_) || is_done(); });
    if (failure) std::rethrow_exception(failure);
  }

  /// Runs tasks on the calling thread too, until all are done. Rethrows what a task threw.
  void finish() {
    work([&] { return tasks_.empty() && nr_running_ == 0; });
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// In a virtual machine Linux often starts a thread on its parent's CPU, and leaves both there for tens of
  /// milliseconds while another idles. After this push the thread may again run wherever its parent may.
  static void move_to_another_cpu(std::thread& thread) {
    cpu_set_t allowed;
    const int own = sched_getcpu();
    if (own < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) return;
    cpu_set_t others = allowed;
    CPU_CLR(static_cast<unsigned>(own), &others);
    if (pthread_setaffinity_np(thread.native_handle(), sizeof others, &others) == 0)
      pthread_setaffinity_np(thread.native_handle(), sizeof allowed, &allowed);
  }

  void hire() {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      helpers_.emplace_back([this] { work([this] { return is_ending_; }); });
      move_to_another_cpu(helpers_.back());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the other threads do the work.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  template <typename IsDone>
  void work(const IsDone& is_done) {
    for (std::unique_lock lock(mutex_);;) {
      changed_.wait(lock, [&] { return is_done() || !tasks_.empty(); });
      if (is_done()) return;
      const std::function<void()> task = std::move(tasks_.front());
      tasks_.pop_front();
      ++nr_running_;
      if (const std::exception_ptr failure = run_unlocked(lock, task)) failure_ = failure;
      --nr_running_;
      changed_.notify_all();
    }
  }

  std::size_t max_helpers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::function<void()>> tasks_;
  std::vector<std::thread> helpers_;
  std::size_t nr_running_ = 0;
  std::exception_ptr failure_;
  bool is_ending_ = false;
};

/// Calls `work(index)` for each index below `count`, on up to `max_threads` threads.
template <typename Work>
void in_parallel(unsigned max_threads, std::size_t count, const Work& work) {
  std::atomic<std::size_t> next = 0;
  const auto take = [&] {
    for (std::size_t index = 0; (index = next++) < count;) work(index);
  };
  if (max_threads < 2 || count < 2) return take();
  Crew crew(max_threads);
  for (std::size_t helper = 1; helper < std::min<std::size_t>(max_threads, count); ++helper) crew.add(take);
  take();
  crew.finish();
}

/// Cuts the numbers below `size` into parts for threads, unless they are too few to be worth a thread.
class Parts {
 public:
  Parts(std::size_t size, unsigned max_threads)
      : size_(size),
        nr_threads_(static_cast<unsigned>(std::clamp<std::size_t>(
            std::min<std::size_t>(max_threads, size / kLeastSize), 1, kMostThreads))) {}

  unsigned nr_threads() const { return nr_threads_; }

  /// Calls `work(part, begin, end)` for each part.
  template <typename Work>
  void run(const Work& work) const {
    const auto start = [&](std::size_t part) {
      return static_cast<std::uint32_t>(size_ * part / nr_threads_);
    };
    in_parallel(nr_threads_, nr_threads_,
                [&](std::size_t part) { work(part, start(part), start(part + 1)); });
  }

 private:
  static constexpr std::size_t kLeastSize = 4096, kMostThreads = 4;

  std::size_t size_;
  unsigned nr_threads_;
};

}  // namespace PERFHIST_NAMESPACE::detail
