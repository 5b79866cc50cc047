#include "read/wall/wall_choice.hpp"

#include <algorithm>

#include "read/wall/off_cpu_time.hpp"
#include "read/wall/switch_time.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

std::unique_ptr<WallTime> open_wall_time(WallSource source) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(source.events.all(), test); };
  const bool is_optional = source.destination.options().wall == Wall::if_recorded;
  SchedEvents sched(source.machine.environment().tracing_data, source.events);
  source.has_switch_records |= any([](const Event& event) { return event.attr.has_switch_records; });
  // A thread's own tracepoints show it leave a CPU, but not come back.
  const bool has_switches =
      (source.has_switch_records || (sched.has_switches() && !source.targets.is_per_thread())) &&
      source.events.has_times() &&
      !any([](const Event& event) { return !event.attr.samples(PERF_SAMPLE_TID); });
  const bool has_off_cpu = any([](const Event& event) { return event.is_off_cpu; });
  if (has_switches && (!has_off_cpu || any(is_switch) || is_optional))
    return std::make_unique<SwitchTime>(source, std::move(sched));
  if (is_optional) return nullptr;  // Off-CPU samples are mostly sums with no time.
  if (has_off_cpu) return std::make_unique<OffCpuTime>(source);
  fail(
      ErrorCode::not_kept,
      "it does not tell when its threads waited; record with `perf record -g --switch-events -e cpu-clock -e "
      "context-switches/period=1/`, or without privileges `perf record -g --switch-events`");
}

}  // namespace PERFHIST_NAMESPACE::read::perf
