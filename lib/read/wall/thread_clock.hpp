#pragma once
#include <array>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>

#include "read/wall/sighting.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

/// Turns sightings into spans that tile each thread's life. A sample stands for the running time since the
/// one before. A wait gets the stack of its own switch, and never an older one.
class ThreadClock {
 public:
  /// What a recording would have shown.
  struct Coverage {
    std::uint64_t longest_reach = 0;  ///< At least that of any sample, and 0 if there are none.
    /// The pid of each thread that is older than the recording, and is blocked unless it is seen.
    std::map<std::int32_t, std::int32_t> old_threads = {};
    bool follows_forks = true;
    bool lacks_cpus = false;
    bool may_be_paused = false;
  };

  /// Why a state is unknown.
  enum class Gap : std::uint8_t { loss, pause, other_cpus };
  /// How a span of a wait ends. After `never`, the recording does.
  enum class Ending : std::uint8_t { goes_on, ends, never };

  struct Span {
    std::uint64_t start, end;
    ThreadState state;
    const Sighting& witness;    ///< Has the thread and, if it is known, the stack.
    bool is_continued = false;  ///< Its beginning has been told already.
    Ending ending = Ending::ends;
    const Sighting* wakeup = nullptr;  ///< Null unless one ended it.
    Gap gap = Gap::loss;
  };

  ThreadClock(Coverage coverage, std::function<void(const Span&)> tell)
      : coverage_(std::move(coverage)), tell_(std::move(tell)) {}

  /// Sightings must come in time order.
  void see(const Sighting& sighting);
  /// For one that could not be seen in its turn. It counts only if its thread has had none since.
  void see_late(const Sighting& sighting);
  /// Tells what the threads that are waiting have waited so far. Of the others, it forgets those that
  /// `has_ended`, as their exit was lost. From `doubted` on, any thread that was never sighted may be
  /// running.
  void tell_open_waits(std::uint64_t doubted, const std::function<bool(std::int32_t tid)>& has_ended);
  /// The time of the threads that were never sighted is unknown from `doubted` on. Call it just before
  /// `finish`.
  void doubt_silent_threads(std::uint64_t doubted);

  /// Whether all threads were blocked at the first sighting or at the last, so that the recording may reach
  /// further.
  bool has_quiet_end() const;
  /// Ends the recording, which lasted for at least `duration`. If it is not known at which end the silence
  /// was, that goes to `tell_untimed` for each thread that was blocked at both.
  void finish(std::uint64_t duration,
              const std::function<void(const Sighting&, std::uint64_t)>& tell_untimed);

  std::uint64_t now() const { return now_; }
  /// From the first sighting to the latest.
  std::uint64_t length() const { return now_ - start_.value_or(now_); }
  std::size_t nr_threads() const { return threads_.size(); }
  /// The sum of the spans whose state is unknown.
  std::uint64_t unknown_time(Gap gap) const { return unknown_times_[static_cast<std::size_t>(gap)]; }

 private:
  struct Run {
    std::uint64_t start, end;
    std::int32_t cpu;
  };

  struct Thread {
    /// Call it when nothing is `unsampled`.
    void restart(ThreadState initial, std::uint64_t time, const Sighting& first) {
      state = initial;
      has_exited = is_silent = is_continued = was_blocked_at_start = false;
      since = time;
      witness = first;
      witness.stack.reset();
      sampled_while_out.reset();
    }
    /// The kernel also writes the forks of threads that perf does not follow.
    bool is_unseen() const { return witness.kind == Sighting::Kind::fork; }

    ThreadState state = ThreadState::running;
    bool was_blocked_at_start = false;
    bool is_silent = false;  // It is older than the recording, and has not been seen to run.
    bool has_exited = false;
    bool is_continued = false;
    std::uint64_t since = 0;  // All of its time before this has been told, or is in `unsampled`.
    Sighting witness;         // Of the wait, or else the latest switch stack of this run.
    std::optional<std::uint64_t> sampled_while_out;
    std::deque<Run> unsampled;
    std::uint64_t unsampled_time = 0;
  };

  Thread* thread_of(const Sighting& sighting);
  Thread& add_old_thread(const Sighting& first, ThreadState state);
  void add_silent_threads();
  bool is_any_running() const;
  void wake(const Sighting& wakeup);
  void see_while_out(Thread& thread, const Sighting& sighting);
  void see_while_running(Thread& thread, const Sighting& sighting);
  void end_life(Thread& thread, std::uint64_t time, Ending ending = Ending::ends);
  void run_until(Thread& thread, std::uint64_t time);
  void wait_until(Thread& thread, std::uint64_t time, Ending ending, const Sighting* wakeup = nullptr);
  void lose_until(Thread& thread, std::uint64_t time);
  void give_runs(Thread& thread, const Sighting& sample);
  void tell_runs(Thread& thread, std::uint64_t nr_left, const Sighting& witness);
  void forget_exited();

  Coverage coverage_;
  std::function<void(const Span&)> tell_;
  std::map<std::int32_t, Thread> threads_;
  std::deque<std::pair<std::uint64_t, std::int32_t>> exits_;
  std::optional<std::uint64_t> start_;
  std::uint64_t now_ = 0, last_gap_ = 0;  // Before the last gap, any record may be missing.
  Gap gap_ = Gap::loss;
  bool was_busy_at_start_ = false;
  std::array<std::uint64_t, 3> unknown_times_{};
};

}  // namespace PERFHIST_NAMESPACE::read::trace
