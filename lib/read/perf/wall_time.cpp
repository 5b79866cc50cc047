#include "read/perf/wall_time.hpp"

#include <algorithm>

#include "read/perf/sample_fields.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

using Kind = trace::Sighting::Kind;

constexpr const char* kHowToRecord =
    "record with `perf record -g --switch-events -e cpu-clock -e context-switches/period=1/`, or without "
    "privileges "
    "`perf record -g --switch-events`";

/// By `ThreadState`: the frame of a span that has no stack.
constexpr std::array<const char*, 4> kStandIns = {"[running, no stack]", "[blocked, no stack]",
                                                  "[preempted, no stack]", "[records lost]"};

bool is_clock(const Event& event) {
  return event.attr.type == PERF_TYPE_SOFTWARE && event.attr.config <= PERF_COUNT_SW_TASK_CLOCK;
}

bool is_cycles(const Event& event) {
  if (event.attr.type == PERF_TYPE_HARDWARE)
    return (event.attr.config & UINT32_MAX) == PERF_COUNT_HW_CPU_CYCLES;
  return event.attr.type >= PERF_TYPE_RAW && event.name.find("cycles") != std::string::npos;
}

bool is_switch(const Event& event) {
  if (event.attr.type == PERF_TYPE_SOFTWARE) return event.attr.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
  return event.attr.type == PERF_TYPE_TRACEPOINT && names_event("sched:sched_switch", event.name);
}

const Event* find_cpu_event(Events& events) {
  const auto found = std::ranges::find_if(events.all(), [](const Event& event) {
    return event.attr.sample_period != 0 && (is_clock(event) || is_cycles(event));
  });
  return found != events.all().end() ? &*found : nullptr;
}

/// The running time from one sample to the next. No CPU is slower than a cycle each nanosecond.
std::uint64_t interval_of(const Attr& attr) {
  constexpr std::uint64_t kSecond = 1'000'000'000;
  return attr.is_frequency ? kSecond / attr.sample_period : std::min(attr.sample_period, 60 * kSecond);
}

/// Timers are late at times. But where a mode is not sampled, a long gap was spent in that mode.
std::uint64_t reach_of(const Event* event) {
  if (event == nullptr) return 0;
  const std::uint64_t interval = interval_of(event->attr);
  return event->attr.exclude_kernel || event->attr.exclude_user ? 2 * interval : 8 * interval;
}

}  // namespace

std::unique_ptr<WallTime> WallTime::open(Destination& destination, Events& events, Machine& machine,
                                         bool is_ordered, bool has_switch_records) {
  const auto any = [&](const auto& test) { return std::ranges::any_of(events.all(), test); };
  const bool has_switches =
      (has_switch_records || any([](const Event& event) { return event.attr.has_switch_records; })) &&
      events.has_times() && !any([](const Event& event) { return !event.attr.samples(PERF_SAMPLE_TID); });
  const Event* cpu_event = find_cpu_event(events);
  const bool has_off_cpu = any([](const Event& event) { return event.is_off_cpu; }) &&
                           (cpu_event == nullptr || is_clock(*cpu_event) || cpu_event->attr.is_frequency);
  if (!has_switches && !has_off_cpu) {
    if (destination.options().wall == Wall::if_recorded) return nullptr;
    fail(ErrorCode::not_kept, std::string("it does not tell when its threads waited; ") + kHowToRecord);
  }
  // Off-CPU samples are mostly sums with no time.
  if (!has_switches && destination.options().wall == Wall::if_recorded) return nullptr;
  const bool is_from_switches =
      has_switches && (!has_off_cpu || any(is_switch) || destination.options().wall == Wall::if_recorded);
  if (!is_from_switches && cpu_event == nullptr) destination.warn(WarningKind::only_waits);
  const auto misses_switches = [](const Event& event) {
    return is_switch(event) && (event.attr.is_frequency || event.attr.sample_period > 1);
  };
  if (is_from_switches && any(misses_switches)) destination.warn(WarningKind::unsampled_switches);
  return std::make_unique<WallTime>(destination, events, machine, is_ordered, is_from_switches);
}

WallTime::WallTime(Destination& destination, Events& events, Machine& machine, bool is_ordered,
                   bool is_from_switches)
    : destination_(destination),
      events_(events),
      machine_(machine),
      evsel_(destination.evsel(kWallEvent, "nanoseconds")),
      is_ordered_(is_ordered),
      is_from_switches_(is_from_switches),
      cpu_event_(find_cpu_event(events)),
      clock_(reach_of(cpu_event_), [this](const trace::ThreadClock::Span& span) { add_span(span); }) {
  Destination::add_traits(evsel_, {.has_spans = true, .is_from_perf = true});
  for (const Event& event : events.all()) {
    if (!uses(event)) continue;
    Destination::add_traits(evsel_,
                            {.has_callchains = event.attr.samples(PERF_SAMPLE_CALLCHAIN) || event.is_off_cpu,
                             .is_unwound = event.attr.samples(PERF_SAMPLE_STACK_USER)});
  }
}

bool WallTime::follows(std::uint32_t type) {
  return type == PERF_RECORD_SWITCH || type == PERF_RECORD_SWITCH_CPU_WIDE || type == PERF_RECORD_LOST;
}

bool WallTime::uses(const Event& event) const {
  if (is_from_switches_ ? is_switch(event) : event.is_off_cpu) return true;
  // A CPU with two kinds of core has an event of cycles for each, which differ in their type or upper half.
  return &event == cpu_event_ || (cpu_event_ != nullptr && is_cycles(*cpu_event_) && is_cycles(event) &&
                                  event.attr.sample_period != 0 &&
                                  (event.attr.type != cpu_event_->attr.type ||
                                   event.attr.config >> 32 != cpu_event_->attr.config >> 32));
}

void WallTime::add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) {
  sample.weight.period = checked_period(fields.period);
  if (!is_from_switches_) {
    if (sample.context.tid == 0) return;
    if (!event.is_off_cpu && !is_clock(event))
      sample.weight.period = static_cast<std::int64_t>(interval_of(event.attr));
    // Both kinds are taken when their span ends.
    if (sample.time != kUntimed)
      sample.time -= std::min(sample.time, static_cast<std::uint64_t>(sample.weight.period));
    sample.branches = {};
    return add_in_state(sample, event.is_off_cpu ? ThreadState::blocked : ThreadState::running);
  }
  auto stack = std::make_shared<const trace::HeldStack>(
      trace::HeldStack{sample.ip.value_or(0),
                       sample.context.mode,
                       sample.internal.has_user_call_sites,
                       {sample.addresses.begin(), sample.addresses.end()}});
  if (!is_ordered_) {
    const auto [known, is_new] = stacks_.insert(stack);
    stack = *known;
    if (is_new) held_bytes_ += 128 + sample.addresses.size_bytes();
  }
  const Context& context = sample.context;
  const bool is_of_switch = is_switch(event);
  see({sample.time, record.serial, context.pid, context.tid, context.cpu,
       is_of_switch ? Kind::switch_stack : Kind::sample, is_of_switch ? 0 : reach_of(&event),
       std::move(stack)});
}

void WallTime::take_record(const Record& record) {
  constexpr std::uint16_t kPreempted = 1U << 14;  // Newer than the oldest kernel headers that we build with.
  const bool is_of_task = record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT;
  const bool is_exec = record.type == PERF_RECORD_COMM && (record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
  if (!is_from_switches_ || (!follows(record.type) && !is_of_task && !is_exec)) return;
  const Events::Origin origin = events_.origin_of(record);
  Sighting sighting{events_.time_of(record), record.serial, origin.pid, origin.tid, origin.cpu};
  if (sighting.time == 0) return;  // perf's own record of a thread that is older than the recording.
  if (is_of_task || is_exec) {
    Cursor fields = record.fields();
    sighting.pid = fields.i32();
    if (is_of_task) fields.take(4);  // The parent's pid.
    sighting.tid = fields.i32();
    sighting.kind = is_exec ? Kind::exec : record.type == PERF_RECORD_FORK ? Kind::fork : Kind::exit;
  } else if (record.type == PERF_RECORD_LOST) {
    sighting.kind = Kind::loss;
  } else if ((record.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) {
    sighting.kind = Kind::in;
  } else {
    sighting.kind = (record.misc & kPreempted) != 0 ? Kind::preempted : Kind::blocked;
  }
  see(std::move(sighting));
}

void WallTime::see(Sighting sighting) {
  if (!is_ordered_) {
    held_bytes_ += sizeof sighting;
    if (held_bytes_ > std::max(std::uint64_t{256} << 20, 64 * input_size_))
      fail(ErrorCode::limit,
           "its switches and stacks expand past the limit of 256 MiB, or 64 times the file");
    return unordered_.push_back(std::move(sighting));
  }
  clock_.see(sighting);
  // A host that reads a live stream should see a long wait while it lasts.
  // Each time costs a sample for each thread, so with many threads it is done less often.
  const std::uint64_t longest_silence = std::max<std::uint64_t>(10'000'000, 100'000 * clock_.nr_threads());
  if (!destination_.is_live() || clock_.now() - last_told_ < longest_silence) return;
  last_told_ = clock_.now();
  clock_.tell_open_waits();
}

void WallTime::add_span(const trace::ThreadClock::Span& span) {
  const Sighting& witness = span.witness;
  const Machine::Task task = machine_.task_at(witness.pid, witness.tid, {witness.time, witness.serial});
  if (span.end - span.start > INT64_MAX) check(total_overflows());
  Sample sample{.weight = {span.is_continued ? 0 : 1, static_cast<std::int64_t>(span.end - span.start)},
                .time = span.start,
                .context = {task.comm, witness.pid, witness.tid, witness.cpu},
                .internal = {.maps = task.maps, .kernel_maps = task.kernel_maps}};
  const Frame stand_in{.function = kStandIns[static_cast<std::size_t>(span.state)]};
  if (const trace::HeldStack* stack = witness.stack.get()) {
    sample.context.mode = stack->mode;
    sample.addresses = stack->addresses;
    sample.ip = stack->ip;
    sample.internal.has_user_call_sites = stack->has_user_call_sites;
  } else {
    sample.frames = {&stand_in, 1};
  }
  add_in_state(sample, span.state);
}

void WallTime::add_in_state(Sample& sample, ThreadState state) {
  const std::string& launcher = destination_.options().launcher;
  if (!launcher.empty() && state != ThreadState::running && sample.context.comm == launcher) return;
  const Label label{kStateLabel, kStateNames[static_cast<std::size_t>(state)]};
  sample.context.labels = {&label, 1};
  destination_.add(evsel_, sample);
}

void WallTime::finish() {
  std::ranges::sort(unordered_, {}, [](const Sighting& each) { return Moment{each.time, each.serial}; });
  for (const Sighting& sighting : std::exchange(unordered_, {})) clock_.see(sighting);
  clock_.finish();
  warn_of_unknown_time();
}

void WallTime::warn_of_unknown_time() const {
  if (clock_.unknown_time() != 0) destination_.warn(WarningKind::unknown_states, clock_.unknown_time());
}

}  // namespace PERFHIST_NAMESPACE::read::perf
