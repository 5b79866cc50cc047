#pragma once
#include <array>
#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read {

/// Has threads work on the pieces of an input. Each takes the next piece and carries it through all steps, so
/// its bytes stay in one cache. A step that needs the pieces in order admits one at a time.
class Relay {
 public:
  static constexpr std::size_t kMostSteps = 3;

  /// One piece on its way.
  class Leg {
   public:
    const std::size_t piece;
    const std::size_t lane;  ///< No two pieces are in one lane at a time.

    /// Waits until all earlier pieces have left the step. Throws if one of them has failed.
    void enter(std::size_t step) const;
    /// If any piece enters a step, each must enter and leave it.
    void leave(std::size_t step) const;

    Relay& relay;
  };
  using Work = std::function<void(const Leg&)>;

  /// With one lane, the caller's thread does all. Returns when the crew has no task left. Rethrows the
  /// failure of the first piece that had one; the pieces before that one are complete.
  static void run(Crew& crew, std::size_t nr_lanes, std::size_t nr_pieces, const Work& work);

 private:
  struct Abandoned {};

  Relay(Crew& crew, std::size_t nr_pieces, const Work& work) : crew_(crew), work_(work), end_(nr_pieces) {}

  /// Returns false if no piece was left.
  bool carry_next(std::size_t lane);
  void hire(std::size_t lane);

  Crew& crew_;
  const Work& work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t next_ = 0, end_;  // A failure moves `end_` to its piece.
  std::array<std::atomic<std::size_t>, kMostSteps> turns_{};
  std::exception_ptr failure_;
};

}  // namespace PERFHIST_NAMESPACE::read
