#include "read/machine/stream_machine.hpp"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <utility>
#include <vector>

#include "objects/base/clocks.hpp"
#include "read/machine/wall_clock.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

// It is exact if the stream runs on our own clock, which perf's keeps close to. Otherwise the newest record
// is taken to be of just now.
EpochTime StreamMachine::written_by(std::uint64_t time, std::uint64_t newest) {
  // A stream of no known host that is further behind our clock is made up. It must not make every file look
  // newer than its mapping.
  constexpr std::uint64_t kLongestLag = 60'000'000'000;
  const std::uint64_t ours = objects::monotonic_time_now();
  const bool is_on_our_clock = environment().clock != Environment::Clock::other && ours >= newest &&
                               (ours - newest < kLongestLag || !environment().kernel_release.empty());
  const EpochTime now = objects::time_now();
  return now - static_cast<EpochTime>(
                   std::min((is_on_our_clock ? ours : newest) - time, static_cast<std::uint64_t>(now)));
}

bool StreamMachine::is_of_this_host() {
  return environment().hostname.empty() || names_this_host(environment());
}

bool StreamMachine::is_captured(const Mapping& mapping) {
  const DsoKind kind = dso_of(mapping).kind;
  return live_ != nullptr && (kind == DsoKind::file || kind == DsoKind::jit) && is_of_this_host();
}

void StreamMachine::capture_ahead(const Record& record, std::uint64_t time, std::uint64_t newest) {
  const MmapRecord mmap(record);
  const Mapping& mapping = mmap.mapping;
  if (!mmap.is_of_user() || !is_captured(mapping)) return;
  // An earlier mapping there was unloaded, so what was found for it may be this one's file.
  const auto [latest, is_first] = latest_ahead_.try_emplace({mapping.pid, mapping.start, mapping.inode});
  if (const auto earlier = captured_ahead_.find(latest->second);
      !is_first && earlier != captured_ahead_.end() && mapping.inode != 0 &&
      earlier->second.dso->path == dso_of(mapping).path && earlier->second.dso->kind == DsoKind::file) {
    earlier->second.use.is_mapped_again = true;
    earlier->second.dso = capture(mapping, earlier->second.use);
  }
  latest->second = record.serial;
  const MappingUse use{.mapped_at = written_by(time, newest), .is_made_up = record.type == PERF_RECORD_MMAP2};
  captured_ahead_.insert_or_assign(record.serial, Captured{capture(mapping, use), use});
}

SharedDso StreamMachine::identify(const Mapping& mapping, Mapped mapped, const Record& record) {
  const auto ahead = captured_ahead_.extract(record.serial);
  if (!ahead) {
    return is_captured(mapping) ? capture(mapping, {.is_made_up = record.type == PERF_RECORD_MMAP2})
                                : recorded_dsos().identify(mapping, mapped);
  }
  if (const auto latest = latest_ahead_.find({mapping.pid, mapping.start, mapping.inode});
      latest != latest_ahead_.end() && latest->second == record.serial)
    latest_ahead_.erase(latest);
  // A short program that was written just before it ran is known for sure once its end has come.
  auto& [dso, use] = ahead.mapped();
  const auto end =
      mapped.is_program && !dso.hold() ? lookahead().end_of(mapping.pid, mapped.time) : std::nullopt;
  if (!end || !use.mapped_at) return dso;
  use.ran_at =
      *use.mapped_at + static_cast<EpochTime>(std::min<std::uint64_t>(*end - mapped.time, INT32_MAX));
  return capture(mapping, use);
}

SharedDso StreamMachine::capture(const Mapping& mapping, const MappingUse& use) {
  Dso dso = dso_of(mapping);
  // An id that was read by the path later is all that there is of a mapping with no inode.
  if (const auto listed = environment().build_ids.find(mapping.path);
      dso.kind == DsoKind::file && dso.build_id.empty() && dso.identity.inode == 0 &&
      listed != environment().build_ids.end())
    dso.build_id = listed->second;
  return *live_->capture(std::move(dso), mapping, use);  // Only a descriptor could fail it.
}

// An exit removes nothing at once, as late samples must still resolve. The thread goes at the second sweep
// from now.
void StreamMachine::apply_exit(const Record& record, Moment time) {
  Cursor fields = record.fields();
  fields.take(8);  // pid, parent's pid
  mark_exit(fields.i32(), nr_sweeps_);
  if (!is_sweep_due(time.time)) {
    ++exits_since_sweep_;
    return;
  }
  sweep(time.time);
}

void StreamMachine::sweep(std::uint64_t time) {
  forget_exited(nr_sweeps_++);
  time_of_sweep_ = time;
  exits_since_sweep_ = 0;
}

// A silent thread may only be asleep, so the system is asked. It knows nothing of another host's stream, or
// of a saved one, which runs faster than our clock. There only the number of threads is bounded.
void StreamMachine::forget_lost_exits(std::uint64_t time) {
  // A thread that has ended may still have samples on their way, for as long as the host lags.
  constexpr std::uint64_t kInterval = 1'000'000'000, kLongestLag = 10'000'000'000;
  if (!has_lost_) return;
  const std::uint64_t ours = objects::monotonic_time_now(), elapsed = ours - our_time_of_look_;
  if (elapsed < kInterval && nr_threads() <= crowd_) return;
  const bool can_ask = our_time_of_look_ != 0 && time - time_of_look_ <= 2 * elapsed && is_of_this_host();
  our_time_of_look_ = ours;
  time_of_look_ = time;

  std::vector<std::pair<std::uint64_t, std::int32_t>> doubtful;
  for_each_running([&](std::int32_t tid, Silence& silence) {
    if (tid <= 0) return;
    if (silence.is_broken) silence = {.is_broken = false, .since = time};
    if (can_ask && !silence.is_absent) {
      if (sched_getscheduler(tid) != -1 || errno != ESRCH) return;  // It needs no permission.
      silence = {.is_broken = false, .is_absent = true, .since = time};
    }
    if (silence.is_absent && time - silence.since >= kLongestLag) return mark_exit(tid, nr_sweeps_);
    doubtful.emplace_back(silence.since, tid);
  });
  if (doubtful.size() > kMostThreads) {
    std::ranges::sort(doubtful);
    doubtful.resize(doubtful.size() - kMostThreads);
    for (const auto& [since, tid] : doubtful) mark_exit(tid, nr_sweeps_);
  }
  sweep(time);
  crowd_ = std::max(kMostThreads, nr_threads() + kMostThreads / 8);
}

// A sweep visits every thread, so it waits for a number of exits in proportion to them.
bool StreamMachine::is_sweep_due(std::uint64_t time) const {
  // So few threads take too little memory to be worth a sweep.
  constexpr std::size_t kLeastExits = 4096, kThreadsPerExit = 4;
  // The maps of a live process hold its files and their symbols, so they go sooner: after about a second.
  constexpr std::uint64_t kLiveInterval = 500'000'000;
  constexpr std::size_t kLiveThreadsPerExit = 256;
  return exits_since_sweep_ + 1 >= std::max(kLeastExits, nr_threads() / kThreadsPerExit) ||
         (live_ != nullptr && time >= time_of_sweep_ + kLiveInterval &&
          exits_since_sweep_ >= nr_threads() / kLiveThreadsPerExit);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
