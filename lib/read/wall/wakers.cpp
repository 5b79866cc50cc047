#include "read/wall/wakers.hpp"

#include <array>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

using Ending = trace::ThreadClock::Ending;

enum Sign : std::uint16_t {
  kTimer = 1,
  kDevice = 2,
  kLocalPacket = 4,  // A packet of this machine is being delivered.
  kBorrowed = 8,     // A soft interrupt runs on a thread that did not raise it.
  kSleep = 16,
  kWaitForChild = 32,
  kWaitOnFutex = 64,
  kWaitOnPipe = 128,
  kWaitOnDisk = 256,
  kScheduler = 512,  // Any wait has it, if the kernel's frames have names.
};

/// Parts of the names of the kernel's functions.
constexpr std::pair<std::string_view, Sign> kSigns[] = {
    {"hrtimer_run", kTimer},      {"hrtimer_interrupt", kTimer},
    {"hrtimer_wakeup", kTimer},   {"call_timer_fn", kTimer},
    {"run_timer", kTimer},        {"handle_irq_event", kDevice},
    {"net_rx_action", kDevice},   {"blk_", kDevice},
    {"bio_endio", kDevice},       {"process_backlog", kLocalPacket},
    {"irq_exit", kBorrowed},      {"ksoftirqd", kBorrowed},
    {"sysvec_", kBorrowed},       {"common_interrupt", kBorrowed},
    {"do_idle", kBorrowed},       {"nanosleep", kSleep},
    {"do_wait", kWaitForChild},   {"kernel_wait", kWaitForChild},
    {"futex_wait", kWaitOnFutex}, {"pipe_read", kWaitOnPipe},
    {"io_schedule", kWaitOnDisk}, {"schedule", kScheduler},
};

}  // namespace

Wakers::Family& Wakers::family_of(std::int32_t pid) {
  // Threads that outlive their leader, and lost exits, leave entries behind.
  constexpr std::size_t kMostFamilies = 65536;
  if (families_.size() > kMostFamilies) families_.clear();
  return families_[pid];
}

void Wakers::note_exit(const trace::Sighting& exit) {
  const bool is_process = exit.tid == exit.pid;
  if (is_process) families_.erase(exit.pid);
  (is_process ? family_of(exit.other).child : family_of(exit.pid).thread) = {exit.time, exit.tid};
}

std::optional<WakerId> Wakers::waker_of(const trace::ThreadClock::Span& span) {
  if (span.state == ThreadState::preempted && span.witness.kind == trace::Sighting::Kind::fork)
    return WakerId{Waker::thread, span.witness.other};
  if (span.state != ThreadState::blocked || span.ending == Ending::goes_on) return std::nullopt;
  if (span.wakeup != nullptr) return of_wakeup(*span.wakeup);
  return span.ending == Ending::never ? WakerId{Waker::none} : of_unseen_wakeup(span);
}

// An interrupt runs on top of any thread. But a packet for this machine is delivered by a soft interrupt
// inside the sender's own system call.
WakerId Wakers::of_wakeup(const trace::Sighting& wakeup) {
  using Kind = trace::Sighting::Kind;
  const WakerId thread = wakeup.other > 0 ? WakerId{Waker::thread, wakeup.other} : WakerId{};
  if (wakeup.kind == Kind::wakeup) return thread;
  const std::uint32_t signs = signs_in(wakeup);
  if ((signs & kTimer) != 0) return {Waker::timer};
  if (wakeup.kind == Kind::soft_wakeup && (signs & (kLocalPacket | kBorrowed)) == kLocalPacket) return thread;
  return {(signs & kDevice) != 0 ? Waker::device : Waker::interrupt};
}

// perf follows a thread only until its EXIT record, and it wakes those that wait for it after that. Nor does
// perf see an interrupt on top of a thread which it does not follow.
WakerId Wakers::of_unseen_wakeup(const trace::ThreadClock::Span& wait) {
  constexpr std::uint64_t kLongestExit =
      8'000'000;  // To free a small process, and for the waiter to get a CPU.
  const std::uint32_t signs = signs_in(wait.witness);
  if ((signs & (kSleep | kWaitOnDisk)) != 0) return {(signs & kSleep) != 0 ? Waker::timer : Waker::device};
  const Family family = family_of(wait.witness.pid);
  const auto later = [](const Exit& a, const Exit& b) { return a.time > b.time ? a : b; };
  Exit exit = family.child;
  if ((signs & kWaitOnFutex) != 0) exit = family.thread;
  if ((signs & kWaitOnPipe) != 0) exit = later(exit, family_of(family.parent).child);
  if (signs == 0) exit = later(exit, family.thread);
  const bool is_guess = (signs & kWaitForChild) == 0;
  if (exit.tid <= 0 || exit.time < wait.witness.time || (is_guess && wait.end - exit.time > kLongestExit))
    return {};
  return {Waker::thread, exit.tid, is_guess};
}

std::uint32_t Wakers::signs_in(const trace::Sighting& sighting) {
  if (!sighting.stack || symbolizer_ == nullptr) return 0;
  const Maps& kernel = machine_.kernel_maps_at({sighting.time, sighting.serial});
  std::uint32_t all = 0;
  for (const std::uint64_t address : sighting.stack->addresses) {
    if (address == PERF_CONTEXT_USER || address == kDeferredMarker) break;
    const Map* map = kernel.find(address);
    if (map == nullptr) continue;
    const auto [known, is_new] = signs_.try_emplace(address);
    if (const auto symbol =
            is_new ? symbolizer_->find_symbol(*map->dso, address - map->bias) : std::nullopt) {
      for (const auto& [part, sign] : kSigns) {
        if (std::string_view(symbol->name).find(part) != std::string_view::npos) known->second |= sign;
      }
    }
    all |= known->second;
  }
  return all;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
