#include "read/base/relay.hpp"

namespace PERFHIST_NAMESPACE::read {

void Relay::Leg::enter(std::size_t step) const {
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
  // The first piece is the caller's, so that an input of one piece starts no thread.
  if (relay.carry_next(0)) {
    for (std::size_t lane = 1; lane < std::min(nr_lanes, nr_pieces - 1); ++lane) relay.hire(lane);
  }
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
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the other lanes do the work.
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
