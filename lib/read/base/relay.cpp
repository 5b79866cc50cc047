#include "read/base/relay.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::read {

void Relay::Leg::enter(std::size_t step) const {
  std::unique_lock lock(relay.mutex_);
  while (relay.turns_[step] != piece && relay.end_ >= piece) relay.wait_for_change(lock);
  if (relay.end_ < piece) throw Abandoned();
}

void Relay::Leg::leave(std::size_t step) const {
  const std::lock_guard lock(relay.mutex_);
  ++relay.turns_[step];
  relay.announce_change();
}

// A pause lets the steps run empty, so with several workers there are few.
Relay::Relay(WorkerPool& pool, std::size_t nr_workers, std::size_t nr_pieces, const Work& work)
    : pool_(pool),
      work_(work),
      end_(nr_pieces),
      pieces_per_pause_(nr_workers > 1 ? std::clamp<std::size_t>(nr_pieces / 8, 1, 32) : 1),
      pause_at_(work.pause ? pieces_per_pause_ : SIZE_MAX),
      buffers_(std::min(nr_buffers(nr_workers), nr_pieces), kFree) {}

void Relay::run(WorkerPool& pool, std::size_t nr_workers, std::size_t nr_pieces, const Work& work) {
  constexpr std::size_t kWorthThreads = 4;
  Relay relay(pool, nr_workers, nr_pieces, work);
  if (nr_workers > 1 && nr_pieces >= kWorthThreads) {
    for (std::size_t worker = 1; worker < std::min(nr_workers, nr_pieces); ++worker)
      relay.start_worker(worker);
    // The pool's earlier tasks load what the pieces will need.
    pool.run_queued([&relay] { return relay.has_started_.load(); });
  }
  while (relay.work_once(0)) {
  }
  pool.finish();
  while (relay.work_once(0)) {  // A worker that ran out of memory may have left some.
  }
  if (relay.failure_) std::rethrow_exception(relay.failure_);
}

// A task does one thing, so that the pool's other tasks get their turn.
void Relay::start_worker(std::size_t worker) {
  try {
    pool_.add([this, worker] {
      has_started_ = true;
      if (work_once(worker)) start_worker(worker);
    });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): at last the caller does what is left.
  }
}

bool Relay::work_once(std::size_t worker) {
  std::unique_lock lock(mutex_);
  std::optional<std::size_t> chosen;
  for (;; wait_for_change(lock)) {
    const bool owes_pause = pause_at_ < end_ && std::this_thread::get_id() == caller_;
    if (owes_pause && turns_[0] == pause_at_ && nr_carrying_ == 0) {
      take_pause(lock);
      return true;
    }
    chosen = choose_buffer(worker);
    if (chosen) break;
    if (next_ >= end_ && !owes_pause) return false;
  }
  std::size_t* const buffer = &buffers_[*chosen];
  const bool loads = *buffer == kFree;
  const Leg leg{loads ? next_++ : *buffer, *chosen, worker, *this};
  *buffer = kBusy;
  nr_carrying_ += loads ? 0 : 1;
  attempt(lock, leg.piece, [&] { (loads ? work_.load : work_.carry)(leg); });
  nr_carrying_ -= loads ? 0 : 1;
  *buffer = loads ? leg.piece : kFree;
  announce_change();
  return true;
}

// Each worker has a buffer of its own, and the spare ones come last.
std::optional<std::size_t> Relay::choose_buffer(std::size_t worker) const {
  const auto last_with = [&](std::size_t content) -> std::optional<std::size_t> {
    const auto found = std::find(buffers_.rbegin(), buffers_.rend(), content);
    return found != buffers_.rend() ? std::optional(static_cast<std::size_t>(buffers_.rend() - found - 1))
                                    : std::nullopt;
  };
  const auto due = turns_[0] < std::min(end_, pause_at_) ? last_with(turns_[0]) : std::nullopt;
  if (next_ >= end_) return due;
  if (buffers_[worker] == kFree && !(due && work_.is_loading_slow)) return worker;
  if (due) return due;
  return work_.is_loading_slow || buffers_[worker] == kBusy ? last_with(kFree) : std::nullopt;
}

void Relay::take_pause(std::unique_lock<std::mutex>& lock) {
  attempt(lock, pause_at_, [this] { work_.pause(pause_at_); });
  pause_at_ += pieces_per_pause_;
  announce_change();
}

template <typename Task>
void Relay::attempt(std::unique_lock<std::mutex>& lock, std::size_t piece, const Task& task) {
  if (const std::exception_ptr failure = run_unlocked(lock, task); failure && piece < end_) {
    failure_ = failure;
    end_ = piece;
  }
}

// Most waits are shorter than it takes to wake a sleeping CPU.
void Relay::wait_for_change(std::unique_lock<std::mutex>& lock) {
  const std::size_t seen = nr_changes_;
  lock.unlock();
  for (int nr_tries = 0; nr_tries < 150 && nr_changes_ == seen; ++nr_tries) std::this_thread::yield();
  lock.lock();
  changed_.wait(lock, [&] { return nr_changes_ != seen; });
}

void Relay::announce_change() {
  ++nr_changes_;
  changed_.notify_all();
}

}  // namespace PERFHIST_NAMESPACE::read
