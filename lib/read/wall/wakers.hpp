#pragma once
#include <cstdint>
#include <unordered_map>

#include "read/base/destination.hpp"
#include "read/machine/machine.hpp"
#include "read/wall/thread_clock.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Tells what ended a wait, from its wake-up and the kernel's frames.
class Wakers {
 public:
  Wakers(Symbolizer* symbolizer, Machine& machine) : symbolizer_(symbolizer), machine_(machine) {}

  void note_fork(std::int32_t pid, std::int32_t parent) { family_of(pid) = {.parent = parent}; }
  void note_exit(const trace::Sighting& exit);
  /// Nothing unless the span ends a wait, or is the first of a new thread, whose waker is its creator.
  std::optional<WakerId> waker_of(const trace::ThreadClock::Span& span);

 private:
  struct Exit {
    std::uint64_t time = 0;
    std::int32_t tid = -1;
  };
  struct Family {
    Exit child = {}, thread = {};  // The latest.
    std::int32_t parent = -1;
  };

  Family& family_of(std::int32_t pid);
  WakerId of_wakeup(const trace::Sighting& wakeup);
  WakerId of_unseen_wakeup(const trace::ThreadClock::Span& wait);
  /// What the kernel's functions on its stack show, as bits.
  std::uint32_t signs_in(const trace::Sighting& sighting);

  Symbolizer* symbolizer_;
  Machine& machine_;
  std::unordered_map<std::uint64_t, std::uint32_t> signs_;  // By address.
  std::unordered_map<std::int32_t, Family> families_;       // By pid.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
