#include "read/wall/wall_time.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

bool is_cycles(const Event& event) {
  if (event.attr.type == PERF_TYPE_HARDWARE)
    return (event.attr.config & UINT32_MAX) == PERF_COUNT_HW_CPU_CYCLES;
  return event.attr.type >= PERF_TYPE_RAW && event.name.find("cycles") != std::string::npos;
}

}  // namespace

bool is_clock(const Event& event) {
  return event.attr.type == PERF_TYPE_SOFTWARE && event.attr.config <= PERF_COUNT_SW_TASK_CLOCK;
}

const Event* find_cpu_event(Events& events) {
  const auto found = std::ranges::find_if(events.all(), [](const Event& event) {
    return event.attr.sample_period != 0 && (is_clock(event) || is_cycles(event));
  });
  return found != events.all().end() ? &*found : nullptr;
}

WallTime::WallTime(const WallSource& source)
    : source_(source),
      evsel_(source.destination.evsel(kWallEvent, "nanoseconds")),
      cpu_event_(find_cpu_event(source.events)) {
  Destination::add_traits(
      evsel_, {.has_spans = true, .is_from_perf = true, .program_tid = source.targets.program_tid()});
}

bool WallTime::follows(std::uint32_t type) {
  return type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE || type == PERF_RECORD_LOST;
}

// A CPU with two kinds of core has an event of cycles for each, which differ in their type or upper half.
bool WallTime::is_of_cpu(const Event& event) const {
  return &event == cpu_event_ || (cpu_event_ != nullptr && is_cycles(*cpu_event_) && is_cycles(event) &&
                                  event.attr.sample_period != 0 &&
                                  (event.attr.type != cpu_event_->attr.type ||
                                   event.attr.config >> 32 != cpu_event_->attr.config >> 32));
}

void WallTime::take_traits_of_used_events() {
  for (const Event& event : source_.events.all()) {
    if (!uses(event)) continue;
    Destination::add_traits(evsel_,
                            {.has_callchains = event.attr.samples(PERF_SAMPLE_CALLCHAIN) || event.is_off_cpu,
                             .is_unwound = event.attr.samples(PERF_SAMPLE_STACK_USER)});
  }
}

void WallTime::add_in_state(Sample& sample, ThreadState state, const std::optional<WakerId>& waker) {
  const std::string& launcher = source_.destination.options().launcher;
  const std::string_view comm = sample.context.comm;
  const bool leads_to_program = waker && waker->kind == Waker::thread;
  const bool is_launching =
      comm == Targets::kWorkloadName || (!launcher.empty() && comm == launcher && !leads_to_program);
  if (is_launching && state != ThreadState::running) return;
  const std::array labels{Label{kStateLabel, kStateNames[static_cast<std::size_t>(state)]},
                          waker ? waker->label() : Label(), kGuessLabel};
  sample.context.labels = std::span(labels).first(!waker ? 1 : waker->is_guess ? 3 : 2);
  source_.destination.add(evsel_, sample);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
