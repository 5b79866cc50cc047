#pragma once
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

/// A sample's stack, kept until it is known for how long it stood.
struct HeldStack {
  std::uint64_t ip = 0;
  Mode mode = Mode::user;
  bool has_user_call_sites = false;
  std::vector<std::uint64_t> addresses;

  auto operator<=>(const HeldStack&) const = default;
};

/// Something that a recording says of a thread at one moment.
struct Sighting {
  enum class Kind : std::uint8_t {
    sample,        ///< It was running, with `stack`.
    switch_stack,  ///< It is about to switch out, with `stack`.
    in,
    blocked,
    preempted,
    fork,
    exec,
    exit,
    loss,  ///< Records of any thread were lost before this moment.
  };

  std::uint64_t time = 0;
  std::uint64_t serial = 0;  ///< Its place in the recording.
  std::int32_t pid = -1, tid = -1, cpu = -1;
  Kind kind = Kind::sample;
  std::uint64_t reach = 0;  ///< For a sample: the most running time that it can stand for.
  std::shared_ptr<const HeldStack> stack = {};
};

/// Turns sightings into spans that tile each thread's life. A sample stands for the running time since the
/// one before. A wait gets the stack of its own switch, and never an older one.
class ThreadClock {
 public:
  struct Span {
    std::uint64_t start, end;
    ThreadState state;
    const Sighting& witness;  ///< Has the thread and, if it is known, the stack.
    bool is_continued;        ///< Its beginning has been told already.
  };

  /// `longest_reach` is at least that of any sample, and 0 if there are none.
  ThreadClock(std::uint64_t longest_reach, std::function<void(const Span&)> tell)
      : longest_reach_(longest_reach), tell_(std::move(tell)) {}

  /// Sightings must come in time order.
  void see(const Sighting& sighting);
  /// Tells what the threads that are waiting have waited so far.
  void tell_open_waits();
  /// The recording ends with the latest sighting.
  void finish();

  std::uint64_t now() const { return now_; }
  std::size_t nr_threads() const { return threads_.size(); }
  /// The sum of the spans whose state is unknown.
  std::uint64_t unknown_time() const { return unknown_time_; }

 private:
  struct Run {
    std::uint64_t start, end;
    std::int32_t cpu;
  };

  struct Thread {
    /// Call it when nothing is `unsampled`.
    void restart(ThreadState initial, std::uint64_t time, const Sighting& first) {
      state = initial;
      has_exited = is_continued = false;
      since = time;
      witness = first;
      witness.stack.reset();
      sampled_while_out.reset();
    }
    ThreadState state = ThreadState::running;
    bool has_exited = false;
    bool is_continued = false;
    std::uint64_t since = 0;  // All of its time before this has been told, or is in `unsampled`.
    Sighting witness;         // Of the wait, or else the latest switch stack of this run.
    std::optional<std::uint64_t> sampled_while_out;
    std::deque<Run> unsampled;
    std::uint64_t unsampled_time = 0;
  };

  Thread* thread_of(const Sighting& sighting);
  void see_while_out(Thread& thread, const Sighting& sighting);
  void see_while_running(Thread& thread, const Sighting& sighting);
  void end_life(Thread& thread, std::uint64_t time);
  void run_until(Thread& thread, std::uint64_t time);
  void wait_until(Thread& thread, std::uint64_t time);
  void lose_until(Thread& thread, std::uint64_t time);
  void give_runs(Thread& thread, const Sighting& sample);
  void tell_runs(Thread& thread, std::uint64_t nr_left, const Sighting& witness);
  void forget_exited();

  std::uint64_t longest_reach_;
  std::function<void(const Span&)> tell_;
  std::map<std::int32_t, Thread> threads_;
  std::deque<std::pair<std::uint64_t, std::int32_t>> exits_;
  std::optional<std::uint64_t> start_;
  std::uint64_t now_ = 0, last_loss_ = 0, unknown_time_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::trace
