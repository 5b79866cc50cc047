#include "read/trace/thread_clock.hpp"

#include <algorithm>
#include <utility>

namespace PERFHIST_NAMESPACE::read::trace {
namespace {

using Kind = Sighting::Kind;

/// A sample can land on the wrong side of its switch record by this much, and a record can come twice.
constexpr std::uint64_t kSwitchTime = 100'000;
/// A switch's stack comes some microseconds before its record. One that is older belongs to a lost switch.
constexpr std::uint64_t kOldestStack = 10'000'000;

Sighting without_stack(Sighting sighting) {
  sighting.stack.reset();
  return sighting;
}

bool is_out(Kind kind) { return kind == Kind::blocked || kind == Kind::preempted; }

}  // namespace

void ThreadClock::see(const Sighting& sighting) {
  if (!start_) start_ = sighting.time;
  now_ = std::max(now_, sighting.time);
  if (sighting.kind == Kind::loss) last_loss_ = now_;
  // The idle task has the id 0 on every CPU, and a thread that is being torn down has none.
  if (sighting.kind == Kind::loss || sighting.tid <= 0) return;
  Thread* const thread = thread_of(sighting);
  if (thread == nullptr) return;
  if (thread->state != ThreadState::running) see_while_out(*thread, sighting);
  if (thread->state == ThreadState::running) see_while_running(*thread, sighting);
  if (sighting.kind == Kind::exit) forget_exited();
}

/// Null if there is no more to do.
ThreadClock::Thread* ThreadClock::thread_of(const Sighting& sighting) {
  const auto [found, is_new] = threads_.try_emplace(sighting.tid);
  Thread& thread = found->second;
  if (sighting.kind == Kind::fork) {
    if (!is_new && !thread.has_exited) end_life(thread, thread.since);  // Its exit was lost.
    thread.restart(ThreadState::preempted, now_, sighting);
    return nullptr;
  }
  if (is_new) {
    // It is older than the recording, and has not switched since that began.
    thread.restart(sighting.kind == Kind::in ? ThreadState::blocked : ThreadState::running,
                   start_.value_or(now_), sighting);
  } else if (thread.has_exited) {
    // An exec takes over the id of a leader that has exited.
    if (sighting.kind != Kind::exec) return nullptr;
    // The thread that made the exec leaves its own id with no exit.
    for (auto& [tid, other] : threads_) {
      if (!other.has_exited && other.witness.pid == sighting.pid) end_life(other, now_);
    }
    thread.restart(ThreadState::running, now_, sighting);
  }
  return &thread;
}

void ThreadClock::see_while_out(Thread& thread, const Sighting& sighting) {
  const bool is_part_of_switch =
      now_ - thread.witness.time <= kSwitchTime && thread.witness.kind != Kind::fork;
  if (sighting.kind == Kind::in && now_ - thread.sampled_while_out.value_or(now_) <= kSwitchTime) {
    wait_until(thread, now_);
  } else if (is_out(sighting.kind) && is_part_of_switch) {
    return;
  } else if (sighting.kind == Kind::sample && is_part_of_switch) {
    return give_runs(thread, sighting);
  } else if (sighting.kind == Kind::sample && !thread.sampled_while_out) {
    thread.sampled_while_out = now_;
    return;
  } else {
    lose_until(thread, thread.sampled_while_out.value_or(now_));  // It runs, so the record of that was lost.
  }
  thread.state = ThreadState::running;
  thread.is_continued = false;
  thread.sampled_while_out.reset();
  thread.witness = without_stack(sighting);
}

void ThreadClock::see_while_running(Thread& thread, const Sighting& sighting) {
  const bool missed_switch = sighting.kind == Kind::in && now_ - thread.since > kSwitchTime;
  missed_switch ? lose_until(thread, now_) : run_until(thread, now_);
  if (sighting.kind == Kind::sample) return give_runs(thread, sighting);
  if (sighting.kind == Kind::exit) return end_life(thread, now_);
  // The maps change, so no later stack can stand for what ran before.
  if (sighting.kind == Kind::exec) tell_runs(thread, 0, without_stack(thread.witness));
  const Sighting before = std::exchange(thread.witness, sighting);
  if (!is_out(sighting.kind)) return;
  thread.state = sighting.kind == Kind::blocked ? ThreadState::blocked : ThreadState::preempted;
  if (now_ - before.time <= kOldestStack && before.time >= last_loss_) thread.witness.stack = before.stack;
  if (sighting.cpu == -1) thread.witness.cpu = before.cpu;
}

void ThreadClock::end_life(Thread& thread, std::uint64_t time) {
  if (thread.state == ThreadState::running) {
    run_until(thread, time);
  } else if (thread.sampled_while_out && time > *thread.sampled_while_out + kSwitchTime) {
    lose_until(thread, time);
  } else {
    wait_until(thread, time);
  }
  tell_runs(thread, 0, without_stack(thread.witness));
  exits_.emplace_back(time, thread.witness.tid);
  thread.restart(ThreadState::running, time, thread.witness);
  thread.has_exited = true;
}

void ThreadClock::run_until(Thread& thread, std::uint64_t time) {
  if (time <= thread.since) return;
  if (thread.since < last_loss_) return lose_until(thread, time);
  if (!thread.unsampled.empty() && thread.unsampled.back().end == thread.since) {
    thread.unsampled.back().end = time;
  } else {
    thread.unsampled.push_back({thread.since, time, thread.witness.cpu});
  }
  thread.unsampled_time += time - std::exchange(thread.since, time);
  if (thread.unsampled_time > longest_reach_)
    tell_runs(thread, longest_reach_, without_stack(thread.witness));
}

void ThreadClock::wait_until(Thread& thread, std::uint64_t time) {
  if (time <= thread.since) return;
  // It may have run, and switched out again, among the records that were lost.
  if (thread.since < last_loss_ || thread.state == ThreadState::unknown) return lose_until(thread, time);
  tell_({std::exchange(thread.since, time), time, thread.state, thread.witness,
         std::exchange(thread.is_continued, true)});
}

void ThreadClock::lose_until(Thread& thread, std::uint64_t time) {
  if (time <= thread.since) return;
  const Sighting witness = without_stack(thread.witness);
  tell_runs(thread, 0, witness);
  unknown_time_ += time - thread.since;
  if (thread.state != ThreadState::running) thread.state = ThreadState::unknown;
  tell_({std::exchange(thread.since, time), time, ThreadState::unknown, witness, false});
}

void ThreadClock::give_runs(Thread& thread, const Sighting& sample) {
  if (thread.unsampled_time > sample.reach) tell_runs(thread, sample.reach, without_stack(sample));
  tell_runs(thread, 0, sample);
}

/// Tells the oldest running time, until `nr_left` nanoseconds of it are left.
void ThreadClock::tell_runs(Thread& thread, std::uint64_t nr_left, const Sighting& witness) {
  while (thread.unsampled_time > nr_left) {
    Run& run = thread.unsampled.front();
    const std::uint64_t start = run.start,
                        length = std::min(run.end - start, thread.unsampled_time - nr_left);
    Sighting on_cpu = witness;
    if (run.cpu != -1) on_cpu.cpu = run.cpu;
    thread.unsampled_time -= length;
    run.start += length;
    if (run.start == run.end) thread.unsampled.pop_front();
    tell_({start, start + length, ThreadState::running, on_cpu, false});
  }
}

// The kernel still switches a thread for a moment after its exit, so its id is remembered for a while.
void ThreadClock::forget_exited() {
  constexpr std::uint64_t kGrace = 10'000'000'000;
  for (; !exits_.empty() && now_ - exits_.front().first > kGrace; exits_.pop_front()) {
    const auto found = threads_.find(exits_.front().second);
    if (found != threads_.end() && found->second.has_exited && found->second.since == exits_.front().first)
      threads_.erase(found);
  }
}

void ThreadClock::tell_open_waits() {
  for (auto& [tid, thread] : threads_) {
    if (thread.state != ThreadState::running && !thread.sampled_while_out) wait_until(thread, now_);
  }
}

void ThreadClock::finish() {
  for (auto& [tid, thread] : threads_) {
    if (!thread.has_exited) end_life(thread, now_);
  }
}

}  // namespace PERFHIST_NAMESPACE::read::trace
