#include "read/base/pipeline.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::read {
namespace {

/// In pieces. A pause drains the pipeline, so with several workers there are only as many as progress needs.
std::size_t pause_interval(std::size_t nr_workers, std::size_t nr_pieces) {
  constexpr std::size_t kLeastPauses = 8;       // Progress moves even in a small file.
  constexpr std::size_t kLongestInterval = 32;  // A cancel is seen soon even in a large one.
  return nr_workers > 1 ? std::clamp<std::size_t>(nr_pieces / kLeastPauses, 1, kLongestInterval) : 1;
}

}  // namespace

void Pipeline::Job::enter(std::size_t stage) const {
  std::unique_lock lock(pipeline.mutex_);
  while (pipeline.due_[stage] != piece && pipeline.end_ >= piece) pipeline.wait_for_change(lock);
  if (pipeline.end_ < piece) throw Canceled();
}

void Pipeline::Job::leave(std::size_t stage) const {
  const std::lock_guard lock(pipeline.mutex_);
  ++pipeline.due_[stage];
  pipeline.notify_change();
}

Pipeline::Pipeline(WorkerPool& pool, std::size_t nr_workers, std::size_t nr_pieces, const Work& work)
    : pool_(pool),
      work_(work),
      end_(nr_pieces),
      pieces_per_pause_(pause_interval(nr_workers, nr_pieces)),
      pause_at_(work.pause ? pieces_per_pause_ : SIZE_MAX),
      buffers_(std::min(nr_buffers(nr_workers), nr_pieces), kFree) {}

void Pipeline::run(WorkerPool& pool, std::size_t nr_workers, std::size_t nr_pieces, const Work& work) {
  constexpr std::size_t kLeastParallelPieces = 4;  // Fewer take less time than it takes to start a thread.
  Pipeline pipeline(pool, nr_workers, nr_pieces, work);
  if (nr_workers > 1 && nr_pieces >= kLeastParallelPieces) {
    for (std::size_t worker = 1; worker < std::min(nr_workers, nr_pieces); ++worker)
      pipeline.schedule(worker);
    // The pool's earlier tasks load what the pieces will need.
    pool.run_queued([&pipeline] { return pipeline.has_started_.load(); });
  }
  while (pipeline.work_once(0)) {
  }
  pool.finish();
  while (pipeline.work_once(0)) {  // A worker that ran out of memory may have left some.
  }
  if (pipeline.failure_) std::rethrow_exception(pipeline.failure_);
}

// A task does one thing, so that the pool's other tasks get their turn.
void Pipeline::schedule(std::size_t worker) {
  try {
    pool_.add([this, worker] {
      has_started_ = true;
      if (work_once(worker)) schedule(worker);
    });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): at last the caller does what is left.
  }
}

bool Pipeline::work_once(std::size_t worker) {
  std::unique_lock lock(mutex_);
  std::optional<std::size_t> chosen;
  for (;; wait_for_change(lock)) {
    const bool owes_pause = pause_at_ < end_ && std::this_thread::get_id() == caller_;
    if (owes_pause && due_[0] == pause_at_ && nr_processing_ == 0) {
      take_pause(lock);
      return true;
    }
    chosen = choose_buffer(worker);
    if (chosen) break;
    if (next_ >= end_ && !owes_pause) return false;
  }
  std::size_t* const buffer = &buffers_[*chosen];
  const bool loads = *buffer == kFree;
  const Job job{loads ? next_++ : *buffer, *chosen, worker, *this};
  *buffer = kBusy;
  nr_processing_ += loads ? 0 : 1;
  attempt(lock, job.piece, [&] { (loads ? work_.load : work_.process)(job); });
  nr_processing_ -= loads ? 0 : 1;
  *buffer = loads ? job.piece : kFree;
  notify_change();
  return true;
}

// Each worker has a buffer of its own, and the spare ones come last.
std::optional<std::size_t> Pipeline::choose_buffer(std::size_t worker) const {
  const auto last_with = [&](std::size_t content) -> std::optional<std::size_t> {
    const auto found = std::find(buffers_.rbegin(), buffers_.rend(), content);
    return found != buffers_.rend() ? std::optional(static_cast<std::size_t>(buffers_.rend() - found - 1))
                                    : std::nullopt;
  };
  const auto due = due_[0] < std::min(end_, pause_at_) ? last_with(due_[0]) : std::nullopt;
  if (next_ >= end_) return due;
  if (buffers_[worker] == kFree && !(due && work_.is_loading_slow)) return worker;
  if (due) return due;
  return work_.is_loading_slow || buffers_[worker] == kBusy ? last_with(kFree) : std::nullopt;
}

void Pipeline::take_pause(std::unique_lock<std::mutex>& lock) {
  attempt(lock, pause_at_, [this] { work_.pause(pause_at_); });
  pause_at_ += pieces_per_pause_;
  notify_change();
}

template <typename Task>
void Pipeline::attempt(std::unique_lock<std::mutex>& lock, std::size_t piece, const Task& task) {
  if (const std::exception_ptr failure = run_unlocked(lock, task); failure && piece < end_) {
    failure_ = failure;
    end_ = piece;
  }
}

void Pipeline::wait_for_change(std::unique_lock<std::mutex>& lock) {
  // Most waits are shorter than it takes to wake a sleeping CPU, so it spins before it sleeps.
  constexpr int kMostSpins = 150;
  const std::size_t seen = nr_changes_;
  lock.unlock();
  for (int nr_tries = 0; nr_tries < kMostSpins && nr_changes_ == seen; ++nr_tries) std::this_thread::yield();
  lock.lock();
  changed_.wait(lock, [&] { return nr_changes_ != seen; });
}

void Pipeline::notify_change() {
  ++nr_changes_;
  changed_.notify_all();
}

}  // namespace PERFHIST_NAMESPACE::read
