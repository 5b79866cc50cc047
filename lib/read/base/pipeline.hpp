#pragma once
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Has threads work on the pieces of an input. Loading is parallel: pieces are loaded in any order, each into
/// a buffer. Then one worker takes a piece through the serial stages, which admit one piece at a time, in
/// order.
class Pipeline {
 public:
  static constexpr std::size_t kMostStages = 3;

  /// The work on one piece. No other job has its buffer or its worker at the same time.
  struct Job {
    /// Waits until all earlier pieces have left the stage. Throws if one of them has failed. A piece that is
    /// processed starts in stage 0.
    void enter(std::size_t stage) const;
    /// If any piece enters a stage, each must enter and leave it.
    void leave(std::size_t stage) const;

    std::size_t piece, buffer, worker;
    Pipeline& pipeline;
  };
  struct Work {
    std::function<void(const Job&)> load, process;
    /// If set, it is called now and then with the number of pieces that are done. It runs on the caller's
    /// thread, while no piece is being processed.
    std::function<void(std::size_t nr_done)> pause;
    /// If so, workers load ahead and process each other's pieces. If not, that would cost more than it saves,
    /// as a piece is in the cache of the CPU that loaded it.
    bool is_loading_slow = false;
  };

  /// No more are used than there are pieces.
  static std::size_t nr_buffers(std::size_t nr_workers) {
    return nr_workers > 1 ? nr_workers + kSpareBuffers : 1;
  }

  /// With one worker, the caller's thread does all. Returns when the pool has no task left. Rethrows the
  /// failure of the first piece that had one; the pieces before that one are complete.
  static void run(WorkerPool& pool, std::size_t nr_workers, std::size_t nr_pieces, const Work& work);

 private:
  /// Ends a job that comes after a failed piece.
  struct Canceled {};
  /// They let a worker load ahead where it would wait for a slower one.
  static constexpr std::size_t kSpareBuffers = 2;
  /// What a buffer has, if not the number of a piece that waits to be processed.
  static constexpr std::size_t kFree = SIZE_MAX, kBusy = SIZE_MAX - 1;

  Pipeline(WorkerPool& pool, std::size_t nr_workers, std::size_t nr_pieces, const Work& work);

  void schedule(std::size_t worker);
  /// Loads or processes one piece. Returns false if other workers have all that is left.
  bool work_once(std::size_t worker);
  /// The buffer to process, or a free one to load. Nothing if the worker should wait.
  std::optional<std::size_t> choose_buffer(std::size_t worker) const;
  /// Calls `pause`, and lets the next pieces go.
  void take_pause(std::unique_lock<std::mutex>& lock);
  /// Runs the task without the lock. If it throws, the pipeline ends at `piece`.
  template <typename Task>
  void attempt(std::unique_lock<std::mutex>& lock, std::size_t piece, const Task& task);
  void wait_for_change(std::unique_lock<std::mutex>& lock);
  /// Call it with the lock held.
  void notify_change();

  WorkerPool& pool_;
  const Work& work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::atomic<std::size_t> nr_changes_ = 0;
  std::size_t next_ = 0, end_;               // A failure moves `end_` to its piece.
  std::size_t pieces_per_pause_, pause_at_;  // That piece is not processed until the pause has been taken.
  std::size_t nr_processing_ = 0;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> has_started_ = false;
  std::vector<std::size_t> buffers_;
  std::array<std::size_t, kMostStages> due_{};  // By stage: the piece that it admits next.
  std::exception_ptr failure_;
};

}  // namespace PERFHIST_NAMESPACE::read
