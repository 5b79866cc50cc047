#pragma once
#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <condition_variable>
#include <csignal>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/worker_pool.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The threads that a pool shares with those that borrow from it.
struct WorkerPool::Workers {
  explicit Workers(unsigned limit) : most(limit) {}

  ~Workers() {
    {
      const std::lock_guard lock(mutex);
      is_ending = true;
    }
    changed.notify_all();
    for (std::thread& worker : threads) worker.join();
  }

  /// How many workers the pools could keep busy now.
  std::size_t nr_wanted() const {
    std::size_t wanted = 0;
    for (const WorkerPool* pool : pools)
      wanted += std::min<std::size_t>(pool->max_workers_, pool->nr_running_ + pool->tasks_.size());
    return std::min(wanted, most);
  }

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

  void start_worker() {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    try {
      threads.emplace_back([this] { work(); });
      move_to_another_cpu(threads.back());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the other threads do the work.
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  /// The innermost pool comes first, as its caller is the one that waits.
  void work() {
    for (std::unique_lock lock(mutex); !is_ending;) {
      const auto found = std::find_if(pools.rbegin(), pools.rend(), [](const WorkerPool* pool) {
        return !pool->tasks_.empty() && pool->nr_running_on_workers_ < pool->max_workers_;
      });
      if (found == pools.rend()) {
        changed.wait(lock);
        continue;
      }
      WorkerPool& pool = **found;
      ++pool.nr_running_on_workers_;
      pool.run_next(lock);
      --pool.nr_running_on_workers_;
    }
  }

  std::size_t most;
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<WorkerPool*> pools;
  std::vector<std::thread> threads;
  bool is_ending = false;
};

PERFHIST_FUNCTION WorkerPool::WorkerPool(Threads threads)
    : shared_(threads.owner != nullptr ? threads.owner->shared_
                                       : std::make_shared<Workers>(threads.most - 1)),
      max_workers_(threads.most - 1) {
  const std::lock_guard lock(shared_->mutex);
  shared_->pools.push_back(this);
}

PERFHIST_FUNCTION WorkerPool::~WorkerPool() {
  std::unique_lock lock(shared_->mutex);
  std::erase(shared_->pools, this);
  shared_->changed.wait(lock, [&] { return nr_running_ == 0; });
}

PERFHIST_FUNCTION void WorkerPool::add(std::function<void()> task) {
  const std::lock_guard lock(shared_->mutex);
  tasks_.push_back(std::move(task));
  if (shared_->threads.size() < shared_->nr_wanted()) shared_->start_worker();
  shared_->changed.notify_all();
}

PERFHIST_FUNCTION void WorkerPool::run_queued(const std::function<bool()>& is_enough) {
  run_until([&] { return tasks_.empty() || (is_enough && is_enough()); });
}

PERFHIST_FUNCTION void WorkerPool::wait_until(const std::function<bool()>& is_done) {
  std::exception_ptr failure;
  run_until([&] { return (failure = failure_) || is_done(); });
  if (failure) std::rethrow_exception(failure);
}

PERFHIST_FUNCTION void WorkerPool::finish() {
  run_until([&] { return tasks_.empty() && nr_running_ == 0; });
  if (failure_) std::rethrow_exception(failure_);
}

PERFHIST_FUNCTION void WorkerPool::run_next(std::unique_lock<std::mutex>& lock) {
  const std::function<void()> task = std::move(tasks_.front());
  tasks_.pop_front();
  ++nr_running_;
  if (const std::exception_ptr failure = run_unlocked(lock, task)) failure_ = failure;
  --nr_running_;
  shared_->changed.notify_all();
}

PERFHIST_FUNCTION void WorkerPool::run_until(const std::function<bool()>& is_done) {
  for (std::unique_lock lock(shared_->mutex); !is_done();)
    tasks_.empty() ? shared_->changed.wait(lock) : run_next(lock);
}

}  // namespace PERFHIST_NAMESPACE::detail
