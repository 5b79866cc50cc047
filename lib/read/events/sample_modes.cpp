#include "read/events/sample_modes.hpp"

#include <algorithm>
#include <utility>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

void add_with_period(Destination& destination, const Event& event, Sample& sample, std::uint64_t period) {
  sample.weight.period = checked_period(period);
  if (event.evsel != nullptr) destination.add(*event.evsel, sample);
}

}  // namespace

[[gnu::hot]] void PeriodMode::add(const Event& event, const Record& /*record*/, const SampleFields& fields,
                                  Sample& sample) {
  add_with_period(destination_, event, sample, fields.period);
}

void LeaderMode::add(const Event& leader, const Record& record, const SampleFields& fields, Sample& sample) {
  if (fields.counters.empty()) return add_with_period(destination_, leader, sample, fields.period);
  const CounterLayout layout = counter_layout(leader.attr);
  for (Cursor counters(fields.counters, record.swapped); counters.size() > 0;) {
    Cursor counter = counters.part(layout.size);
    const std::uint64_t value = counter.u64();
    counter.take(layout.id_offset - 8);
    const std::uint64_t id = counter.u64();
    const Event* member = events_.find(id);
    if (member == nullptr) {
      ++nr_ownerless_;
      continue;
    }
    // An inherited counter counts separately for each thread.
    const std::uint64_t last = std::exchange(last_values_[{id, leader.attr.inherit ? fields.tid : 0}], value);
    if (value != last) add_with_period(destination_, *member, sample, value > last ? value - last : value);
  }
}

void MemoryMode::add(const Event& event, const Record& /*record*/, const SampleFields& fields,
                     Sample& sample) {
  if (!event.attr.samples(PERF_SAMPLE_DATA_SRC)) return;
  sample.context.labels = access_.describe(fields, sample, destination_.symbolizer());
  add_with_period(destination_, event, sample, std::max<std::uint64_t>(fields.weight, 1));
}

void FieldMode::add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) {
  if (const auto period = tracepoints_.decode(event, {fields.raw, record.swapped}, fields.period, sample))
    add_with_period(destination_, event, sample, *period);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
