#include "read/wall/off_cpu_time.hpp"

#include <algorithm>
#include <cmath>

namespace PERFHIST_NAMESPACE::read::perf {

OffCpuTime::OffCpuTime(const WallSource& source) : WallTime(source) {
  take_traits_of_used_events();
  if (cpu_event_ == nullptr || !is_clock(*cpu_event_))
    source.destination.warn(cpu_event_ == nullptr ? WarningKind::only_waits : WarningKind::estimated_running);
}

void OffCpuTime::add(const Event& event, const Record& /*record*/, const SampleFields& fields,
                     Sample& sample) {
  if (sample.context.tid == 0) return;
  sample.weight.period = checked_period(fields.period);
  if (!event.is_off_cpu && !is_clock(event)) sample.weight.period = nanoseconds_of_cycles(fields);
  // Both kinds are taken when their span ends.
  if (sample.time != kUntimed)
    sample.time -= std::min(sample.time, static_cast<std::uint64_t>(sample.weight.period));
  sample.branches = {};
  add_in_state(sample, event.is_off_cpu ? ThreadState::blocked : ThreadState::running);
}

// The kernel keeps the frequency of samples by a clock that runs on while a thread sleeps, so their number
// says nothing of running time. Two samples with no sleep between them show the CPU's rate. A sleep only
// lowers it, so it is the highest decile of those seen so far.
std::int64_t OffCpuTime::nanoseconds_of_cycles(const SampleFields& fields) {
  const auto cycles = static_cast<double>(fields.period);
  if (fields.tid == last_tid_ && fields.time > last_time_) {
    const double seen = std::round(10 * cycles / static_cast<double>(fields.time - last_time_));
    if (seen >= kSlowest && seen <= kFastest) ++nr_by_rate_[static_cast<std::size_t>(seen)], ++nr_rates_;
  }
  last_tid_ = fields.tid;
  last_time_ = fields.time;
  std::size_t rate = nr_rates_ == 0 ? kUsual : kFastest;
  for (std::uint64_t above = nr_by_rate_[rate]; 10 * above < nr_rates_;) above += nr_by_rate_[--rate];
  return static_cast<std::int64_t>(std::min(10 * cycles / static_cast<double>(rate), 9e18));
}

}  // namespace PERFHIST_NAMESPACE::read::perf
