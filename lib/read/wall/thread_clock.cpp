#include "read/wall/thread_clock.hpp"

#include <algorithm>
#include <utility>

namespace PERFHIST_NAMESPACE::read::trace {
namespace {

using Kind = Sighting::Kind;

/// A sample can land on the wrong side of its switch record by this much, and a record can come twice.
constexpr std::uint64_t kSwitchTime = 100'000;
/// A switch's stack comes some microseconds before its record. One that is older belongs to a lost switch.
constexpr std::uint64_t kOldestStack = 10'000'000;

/// A pause is asked for and answered through a pipe, so a shorter silence hides next to nothing.
constexpr std::uint64_t kShortestPause = 10'000'000;

Sighting without_stack(Sighting sighting) {
  sighting.stack.reset();
  return sighting;
}

bool is_out(Kind kind) { return kind == Kind::blocked || kind == Kind::preempted; }

}  // namespace

void ThreadClock::see(const Sighting& sighting) {
  if (!start_) now_ = *(start_ = sighting.time);
  const std::uint64_t silence = sighting.time - std::min(sighting.time, now_);
  now_ += silence;
  const bool may_follow_pause =
      coverage_.may_be_paused && silence > std::max(kShortestPause, coverage_.longest_reach);
  if (sighting.kind == Kind::loss || may_follow_pause) {
    last_gap_ = now_;
    gap_ = sighting.kind == Kind::loss ? Gap::loss : Gap::pause;
  }
  // The idle task has the id 0 on every CPU, and a thread that is being torn down has none.
  if (sighting.kind == Kind::loss || sighting.tid <= 0) return;
  if (sighting.is_wakeup()) return wake(sighting);
  Thread* const thread = thread_of(sighting);
  if (thread == nullptr) return;
  thread->is_silent = false;
  if (thread->state != ThreadState::running) see_while_out(*thread, sighting);
  if (thread->state == ThreadState::running) see_while_running(*thread, sighting);
  if (sighting.kind == Kind::exit) forget_exited();
}

void ThreadClock::see_late(const Sighting& sighting) {
  const auto found = threads_.find(sighting.tid);
  if (found != threads_.end() && found->second.since > sighting.time) return;
  const std::uint64_t now = std::exchange(now_, sighting.time);
  see(sighting);
  now_ = std::max(now_, now);
}

/// Null if there is no more to do.
ThreadClock::Thread* ThreadClock::thread_of(const Sighting& sighting) {
  const auto [found, is_new] = threads_.try_emplace(sighting.tid);
  Thread& thread = found->second;
  if (sighting.kind == Kind::fork) {
    coverage_.old_threads.erase(sighting.tid);
    if (!is_new && !thread.has_exited) end_life(thread, thread.since);  // Its exit was lost.
    thread.restart(ThreadState::preempted, now_, sighting);
    if (!coverage_.follows_forks) threads_.erase(found);
    return nullptr;
  }
  if (is_new) {
    add_old_thread(sighting, sighting.kind == Kind::in ? ThreadState::blocked : ThreadState::running);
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

/// It is older than the recording, and has not switched since that began.
ThreadClock::Thread& ThreadClock::add_old_thread(const Sighting& first, ThreadState state) {
  Thread& thread = threads_[first.tid];
  thread.restart(state, start_.value_or(now_), first);
  thread.was_blocked_at_start = state == ThreadState::blocked;
  thread.is_silent = state == ThreadState::blocked;
  was_busy_at_start_ |= state == ThreadState::running;
  coverage_.old_threads.erase(first.tid);
  return thread;
}

void ThreadClock::add_silent_threads() {
  for (const auto& [tid, pid] : std::exchange(coverage_.old_threads, {}))
    add_old_thread({.time = start_.value_or(0), .pid = pid, .tid = tid}, ThreadState::blocked);
}

// A wake-up is no sign that its thread is followed. One that comes while the thread is still on its CPU ends
// no wait.
void ThreadClock::wake(const Sighting& wakeup) {
  if (const auto old = coverage_.old_threads.find(wakeup.tid); old != coverage_.old_threads.end())
    add_old_thread({.time = wakeup.time, .pid = old->second, .tid = wakeup.tid}, ThreadState::blocked);
  const auto found = threads_.find(wakeup.tid);
  if (found == threads_.end()) return;
  Thread& thread = found->second;
  if (thread.state != ThreadState::blocked || thread.sampled_while_out) return;
  wait_until(thread, now_, Ending::ends, &wakeup);
  if (thread.state == ThreadState::blocked) thread.state = ThreadState::preempted;
  thread.is_continued = false;
}

void ThreadClock::see_while_out(Thread& thread, const Sighting& sighting) {
  const bool is_part_of_switch =
      now_ - thread.witness.time <= kSwitchTime && thread.witness.kind != Kind::fork;
  if (sighting.kind == Kind::in && now_ - thread.sampled_while_out.value_or(now_) <= kSwitchTime) {
    wait_until(thread, now_, Ending::ends);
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
  if (now_ - before.time <= kOldestStack && before.time >= last_gap_) thread.witness.stack = before.stack;
  if (sighting.cpu == -1) thread.witness.cpu = before.cpu;
}

void ThreadClock::end_life(Thread& thread, std::uint64_t time, Ending ending) {
  if (thread.is_unseen()) thread.since = time;
  if (thread.state == ThreadState::running) {
    run_until(thread, time);
  } else if (thread.sampled_while_out && time > *thread.sampled_while_out + kSwitchTime) {
    lose_until(thread, time);
  } else {
    wait_until(thread, time, ending);
  }
  tell_runs(thread, 0, without_stack(thread.witness));
  exits_.emplace_back(time, thread.witness.tid);
  thread.restart(ThreadState::running, time, thread.witness);
  thread.has_exited = true;
}

void ThreadClock::run_until(Thread& thread, std::uint64_t time) {
  if (time <= thread.since) return;
  if (thread.since < last_gap_) return lose_until(thread, time);
  if (!thread.unsampled.empty() && thread.unsampled.back().end == thread.since) {
    thread.unsampled.back().end = time;
  } else {
    thread.unsampled.push_back({thread.since, time, thread.witness.cpu});
  }
  thread.unsampled_time += time - std::exchange(thread.since, time);
  if (thread.unsampled_time > coverage_.longest_reach)
    tell_runs(thread, coverage_.longest_reach, without_stack(thread.witness));
}

void ThreadClock::wait_until(Thread& thread, std::uint64_t time, Ending ending, const Sighting* wakeup) {
  if (time <= thread.since) return;
  // It may have run, and switched out again, where there are no records.
  if (thread.since < last_gap_ || thread.state == ThreadState::unknown || coverage_.lacks_cpus)
    return lose_until(thread, time);
  tell_({std::exchange(thread.since, time), time, thread.state, thread.witness,
         std::exchange(thread.is_continued, true), ending, wakeup});
}

void ThreadClock::lose_until(Thread& thread, std::uint64_t time) {
  if (time <= thread.since) return;
  const Sighting witness = without_stack(thread.witness);
  tell_runs(thread, 0, witness);
  const bool is_after_gap = thread.since < last_gap_ || thread.state == ThreadState::unknown;
  const Gap gap = coverage_.lacks_cpus ? Gap::other_cpus : is_after_gap ? gap_ : Gap::loss;
  unknown_times_[static_cast<std::size_t>(gap)] += time - thread.since;
  if (thread.state != ThreadState::running) thread.state = ThreadState::unknown;
  tell_({.start = std::exchange(thread.since, time),
         .end = time,
         .state = ThreadState::unknown,
         .witness = witness,
         .gap = gap});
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
    tell_({start, start + length, ThreadState::running, on_cpu});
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

void ThreadClock::tell_open_waits(std::uint64_t doubted, const std::function<bool(std::int32_t)>& has_ended) {
  if (length() > coverage_.longest_reach) add_silent_threads();
  for (auto& [tid, thread] : threads_) {
    if (thread.has_exited) continue;
    // To tell of a thread keeps it alive in the reader, so what is unknown waits for its next sighting.
    const bool is_known = thread.state != ThreadState::unknown && !thread.is_unseen();
    if (is_known && thread.state != ThreadState::running && !thread.sampled_while_out) {
      wait_until(thread, thread.is_silent ? std::min(now_, doubted) : now_, Ending::goes_on);
    } else if (thread.since < last_gap_ || !is_known) {
      if (has_ended(tid)) end_life(thread, thread.since);
    }
  }
  forget_exited();
}

void ThreadClock::doubt_silent_threads(std::uint64_t doubted) {
  if (doubted >= now_) return;
  add_silent_threads();
  for (auto& [tid, thread] : threads_) {
    if (!thread.is_silent) continue;
    wait_until(thread, doubted, Ending::goes_on);
    lose_until(thread, now_);
  }
}

bool ThreadClock::is_any_running() const {
  return std::ranges::any_of(threads_, [](const auto& each) {
    return !each.second.has_exited && each.second.state == ThreadState::running;
  });
}

bool ThreadClock::has_quiet_end() const {
  const bool is_any_alive =
      !coverage_.old_threads.empty() ||
      std::ranges::any_of(threads_, [](const auto& each) { return !each.second.has_exited; });
  return !was_busy_at_start_ || (is_any_alive && !is_any_running());
}

void ThreadClock::finish(std::uint64_t duration,
                         const std::function<void(const Sighting&, std::uint64_t)>& tell_untimed) {
  add_silent_threads();
  // Only samples show that no thread ran on through a silence.
  const bool is_silence_a_wait = coverage_.longest_reach != 0 && !coverage_.may_be_paused;
  const std::uint64_t silence = is_silence_a_wait ? duration - std::min(duration, length()) : 0;
  const bool is_busy_at_end = is_any_running();
  if (was_busy_at_start_ && !is_busy_at_end)
    now_ += std::min(silence, UINT64_MAX - 1 - std::min(now_, UINT64_MAX - 1));
  for (auto& [tid, thread] : threads_) {
    const bool waits_at_end = !thread.has_exited && thread.state == ThreadState::blocked;
    if (silence != 0 && !was_busy_at_start_ && thread.was_blocked_at_start &&
        (waits_at_end || is_busy_at_end))
      tell_untimed(without_stack(thread.witness), silence);
    if (!thread.has_exited) end_life(thread, now_, Ending::never);
  }
}

}  // namespace PERFHIST_NAMESPACE::read::trace
