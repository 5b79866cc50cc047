#pragma once
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/store/thread_state.hpp"
#include "perfhist/evsel.hpp"

namespace PERFHIST_NAMESPACE::waits {

using detail::WakerId;

/// Whether an event of spans tells what ended its waits.
bool has_wakeups(const Evsel& wall);

/// Each thread's spans in time order, and who ended each wait.
class WaitGraph {
 public:
  struct Span {
    std::uint64_t start = 0, end = 0;
    std::uint32_t row = 0;  ///< The caller's own number.
    detail::StackId stack = detail::kNoId;
    std::int32_t tid = -1;
    ThreadState state = ThreadState::running;
    /// If the span is no wait, the thread starts with it, and this is its creator.
    std::optional<WakerId> waker = {};
    std::uint64_t end_of_wait = 0;  ///< `settle` sets it, as one wait may be several spans.
  };

  /// A stretch of time that one span stands for.
  struct Piece {
    std::uint64_t start, end;
    /// The waits that lead to that span, from the thread that was asked about, and last the span itself.
    std::span<const Span* const> chain;
    std::optional<Waker> ending;  ///< If that span is a wait. It is never `Waker::thread`.
    bool is_guess;                ///< One of the chain's wakers is.
  };

  void add(const Span& span) { threads_[span.tid].spans.push_back(span); }
  /// Call it after the last `add`. Where spans of a thread overlap, the earlier one counts.
  void settle();

  /// Those of a thread that have a part from `start` to before `end`.
  std::span<const Span> spans_of(std::int32_t tid, std::uint64_t start = 0,
                                 std::uint64_t end = UINT64_MAX) const;
  /// The thread whose first span is the earliest, or of those the lowest id. -1 if there is none.
  std::int32_t first_thread() const;

  /// The critical path. While a thread is blocked, its time goes to the thread that woke it, and before that
  /// one's start to its creator. The pieces tile the thread's spans from `start` to `end`, in time order.
  void follow(std::int32_t tid, std::uint64_t start, std::uint64_t end,
              const std::function<void(const Piece&)>& visit);

 private:
  struct Thread {
    std::vector<Span> spans;
    bool is_in_chain = false;
  };

  std::unordered_map<std::int32_t, Thread> threads_;
};

}  // namespace PERFHIST_NAMESPACE::waits
