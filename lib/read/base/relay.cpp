#include "read/base/relay.hpp"

#include <thread>

namespace PERFHIST_NAMESPACE::read {

void Relay::Leg::enter(std::size_t step) const {
  // Most waits are shorter than it takes to wake a sleeping CPU.
  for (int nr_tries = 0; nr_tries < 500 && relay.turns_[step] != piece; ++nr_tries) std::this_thread::yield();
  std::unique_lock lock(relay.mutex_);
  relay.changed_.wait(lock, [&] { return relay.turns_[step] == piece || relay.end_ < piece; });
  if (relay.end_ < piece) throw Abandoned();
}

void Relay::Leg::leave(std::size_t step) const {
  {
    const std::lock_guard lock(relay.mutex_);
    ++relay.turns_[step];
  }
  relay.changed_.notify_all();
}

void Relay::run(Crew& crew, std::size_t nr_lanes, std::size_t nr_pieces, const Work& work) {
  Relay relay(crew, nr_pieces, work);
  constexpr std::size_t kWorthThreads = 4;
  const bool is_shared = nr_lanes > 1 && nr_pieces >= kWorthThreads;
  for (std::size_t lane = 0; is_shared && lane < std::min(nr_lanes, nr_pieces); ++lane) relay.hire(lane);
  if (is_shared) crew.finish();
  while (relay.carry_next(0)) {
  }
  crew.finish();
  if (relay.failure_) std::rethrow_exception(relay.failure_);
}

// A task is one piece, so that the crew's other tasks get their turn.
void Relay::hire(std::size_t lane) {
  try {
    crew_.add([this, lane] {
      if (carry_next(lane)) hire(lane);
    });
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): another lane, or at last the caller,
                                     // does the work.
  }
}

bool Relay::carry_next(std::size_t lane) {
  std::unique_lock lock(mutex_);
  if (next_ >= end_) return false;
  const std::size_t piece = next_++;
  lock.unlock();
  try {
    work_({piece, lane, *this});
  } catch (...) {
    lock.lock();
    if (piece < end_) failure_ = std::current_exception();
    end_ = std::min(end_, piece);
    changed_.notify_all();
  }
  return true;
}

}  // namespace PERFHIST_NAMESPACE::read
