#pragma once
#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "read/wall/sighting.hpp"

namespace PERFHIST_NAMESPACE::read::trace {

/// Holds the wake-up and the switch in of each thread of which only the outer id is known so far.
class UnmatchedSightings {
 public:
  /// The `other` of a switch in is the thread that left the CPU.
  void hold(const Sighting& sighting) {
    Held& held = held_[sighting.tid];
    if (sighting.kind == Sighting::Kind::in) {
      held.in = sighting;
      if (sighting.cpu != -1) on_cpu_[sighting.cpu] = sighting.tid;
    } else if (sighting.is_wakeup() && !held.wakeup && !held.in) {
      held.wakeup = sighting;
    }
  }

  /// In time order.
  std::vector<Sighting> take(std::int32_t outer) {
    std::vector<Sighting> taken;
    const auto found = held_.find(outer);
    if (found == held_.end()) return taken;
    const auto& [wakeup, in] = found->second;
    if (wakeup) taken.push_back(*wakeup);
    if (in) taken.push_back(*in);
    held_.erase(found);
    return taken;
  }

  /// The outer id of the thread that has this sighting of its own, if its CPU tells. Else 0.
  std::int32_t outer_id_of(const Sighting& own) const {
    constexpr std::uint64_t kSwitchTime = 100'000;  // For so long, a sample may be of the thread that leaves.
    const Sighting* const in = switch_in_on(own.cpu);
    return in != nullptr && (own.tid != in->other || own.time - in->time > kSwitchTime) ? in->tid : 0;
  }

  /// Another thread has the CPU now.
  void leave(std::int32_t cpu) {
    if (const Sighting* const in = switch_in_on(cpu)) take(in->tid);
    on_cpu_.erase(cpu);
  }
  /// After a loss of records, a CPU tells nothing.
  void forget_cpus() { on_cpu_.clear(); }

  std::vector<std::int32_t> outer_ids() const {
    std::vector<std::int32_t> ids;
    ids.reserve(held_.size());
    for (const auto& [outer, held] : held_) ids.push_back(outer);
    return ids;
  }

  /// Since when a thread has run that could be any.
  std::uint64_t running_since() const {
    std::uint64_t since = UINT64_MAX;
    for (const auto& [outer, held] : held_) {
      if (held.in) since = std::min(since, held.in->time);
    }
    return since;
  }

 private:
  struct Held {
    std::optional<Sighting> wakeup, in;
  };

  const Sighting* switch_in_on(std::int32_t cpu) const {
    const auto outer = on_cpu_.find(cpu);
    const auto found = outer != on_cpu_.end() ? held_.find(outer->second) : held_.end();
    if (found == held_.end()) return nullptr;
    const std::optional<Sighting>& in = found->second.in;
    return in && in->cpu == cpu ? &*in : nullptr;
  }

  std::map<std::int32_t, Held> held_;            // By outer id.
  std::map<std::int32_t, std::int32_t> on_cpu_;  // The outer id that was last switched in.
};

}  // namespace PERFHIST_NAMESPACE::read::trace
