#include "read/machine/jit_loads.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

bool JitLoads::open(const Dso& dump, std::uint64_t time) {
  if (const auto known = logs_.find(dump.pid);
      known != logs_.end() && known->second.code->dso()->path == dump.path)
    return true;
  if (destination_.objects() == nullptr) return false;
  Result<std::unique_ptr<CodeLog>> code = destination_.objects()->open_code_log(dump, environment_.folder);
  if (!code.ok()) {
    destination_.warn_of_jitdump(dump, code.status());
    return false;
  }
  const bool is_known_file = (*code)->dso()->identity.inode == dump.identity.inode;
  update(dump.pid,
         logs_.insert_or_assign(dump.pid, Log{*std::move(code), time, is_known_file}).first->second);
  return true;
}

void JitLoads::update() {
  for (auto& [pid, log] : logs_) update(pid, log);
}

std::optional<std::uint64_t> JitLoads::time_of(const Log& log, const CodeLoad& load) const {
  if (!log.code->counts_ticks())
    return environment_.clock == Environment::Clock::monotonic ? std::optional(load.time) : std::nullopt;
  if (environment_.clock != Environment::Clock::perf || !environment_.ticks) return std::nullopt;
  const auto [shift, factor, zero] = *environment_.ticks;
  const std::uint64_t whole = load.time >> shift % 64, part = load.time - (whole << shift % 64);
  return zero + whole * factor + (part * factor >> shift % 64);
}

void JitLoads::update(std::int32_t pid, Log& log) {
  constexpr std::uint64_t kSlack = 1'000'000'000;
  for (const std::size_t all = log.code->update(); log.nr_taken < all; ++log.nr_taken) {
    const CodeLoad load = log.code->load(log.nr_taken);
    const std::optional<std::uint64_t> time = time_of(log, load);
    // A runtime maps its file before it writes to it, so this is another clock or another run.
    if (log.nr_taken == 0 && time && *time < log.mapped_at - std::min(log.mapped_at, kSlack)) {
      if (!log.is_known_file) {
        const Dso& dump = *log.code->dso();
        return destination_.warn_of_jitdump(dump,
                                            {ErrorCode::invalid, dump.path + ": it is of an earlier run"});
      }
      log.is_timed = false;
    }
    if (time && log.is_timed) {
      // In another namespace, a child's pid is not the one that was recorded.
      if (load.child != 0 && log.code->pid() != pid) continue;
      changes_.emplace(*time, Change{load.child != 0 ? load.child : pid, log.code->map_of(load)});
    } else {
      add_untimed(pid, log, load);
    }
    next_time_ = changes_.begin()->first;
  }
}

// With no time, a function is true only of addresses that no other has had.
void JitLoads::add_untimed(std::int32_t pid, Log& log, const CodeLoad& load) {
  Change change{pid, log.code->map_of(load)};
  auto other = log.used.upper_bound(load.start);
  if (other != log.used.begin() && std::prev(other)->second > load.start) --other;
  for (; other != log.used.end() && other->first < load.end; other = log.used.erase(other)) {
    change.map.start = std::min(change.map.start, other->first);
    change.map.end = std::max(change.map.end, other->second);
    change.is_ambiguous = true;
  }
  if (change.map.start < change.map.end) log.used[change.map.start] = change.map.end;
  nr_reuses_ += change.is_ambiguous ? 1 : 0;
  changes_.emplace(log.mapped_at, std::move(change));
}

void JitLoads::warn_of_reuse() const {
  if (nr_reuses_ != 0) destination_.warn(WarningKind::untimed_code, nr_reuses_);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
