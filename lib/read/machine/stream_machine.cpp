#include "read/machine/stream_machine.hpp"

#include <algorithm>

#include "objects/find/process.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// The latest that a record can have been written, in nanoseconds since the epoch, or 0 if that is unknown.
/// It is exact if the stream runs on our own clock. Otherwise the newest record is taken to be of just now.
std::int64_t written_by(Environment::Clock clock, std::uint64_t time, std::uint64_t newest) {
  // A stream that is further behind our clock is of another boot or made up. It must not make every file look
  // newer than its mapping.
  constexpr std::uint64_t kLongestLag = 60'000'000'000;
  const std::uint64_t ours = objects::monotonic_time_now();
  const bool is_on_our_clock =
      clock == Environment::Clock::monotonic && ours >= newest && ours - newest < kLongestLag;
  const std::uint64_t age = (is_on_our_clock ? ours : newest) - time;
  const std::int64_t now = objects::time_now();
  return age < static_cast<std::uint64_t>(now) ? now - static_cast<std::int64_t>(age) : 0;
}

}  // namespace

void StreamMachine::capture_ahead(const Record& record, std::uint64_t time, std::uint64_t newest) {
  const MmapRecord mmap(record);
  if (!mmap.is_of_user()) return;
  captured_ahead_.insert_or_assign(record.serial,
                                   capture(mmap, written_by(environment().clock, time, newest)));
}

SharedDso StreamMachine::identify(const MmapRecord& mmap, std::uint64_t serial) {
  if (live_ == nullptr) return recorded_dsos().identify(mmap.mapping, mmap.generation);
  const auto captured = captured_ahead_.extract(serial);
  return captured ? captured.mapped() : capture(mmap, 0);
}

/// A file that was written to after `mapped_by` is not the one that was mapped. It is 0 if unknown.
SharedDso StreamMachine::capture(const MmapRecord& mmap, std::int64_t mapped_by) {
  const Environment& recorded = environment();
  const bool is_elsewhere = !recorded.hostname.empty() && !is_of_this_host(recorded);
  Dso dso = dso_of(mmap.mapping);
  if (is_elsewhere || (dso.kind != DsoKind::file && dso.kind != DsoKind::jit))
    return recorded_dsos().identify(mmap.mapping, mmap.generation);
  if (dso.kind == DsoKind::file) {
    if (const auto listed = recorded.build_ids.find(mmap.mapping.path);
        dso.build_id.empty() && listed != recorded.build_ids.end())
      dso.build_id = listed->second;
    dso.inode_generation = mmap.generation;
    dso.recorded_at = mapped_by;
  }
  return *live_->capture(std::move(dso), mmap.mapping);  // Only a descriptor could fail it.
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
  forget_exited(nr_sweeps_++);
  time_of_sweep_ = time.time;
  exits_since_sweep_ = 0;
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
