#include "read/wall/switch_time.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

using Kind = trace::Sighting::Kind;
using Gap = trace::ThreadClock::Gap;

/// The frame of a span that has no stack: by `ThreadState`, and for an unknown one by `Gap`.
constexpr std::array kStandIns = {"[running, no stack]", "[blocked, no stack]", "[preempted, no stack]"};
constexpr std::array kGapNames = {"[records lost]", "[paused or waiting]", "[not on a recorded CPU]"};
constexpr std::array kGapWarnings = {WarningKind::unknown_states, WarningKind::may_be_paused,
                                     WarningKind::other_cpus};

/// Timers are late at times. But where a mode is not sampled, a long gap was spent in that mode.
std::uint64_t reach_of(const Event* event) {
  constexpr std::uint64_t kSecond = 1'000'000'000;
  if (event == nullptr) return 0;
  const Attr& attr = event->attr;
  // The running time from one sample to the next. No CPU is slower than a cycle each nanosecond.
  const std::uint64_t interval =
      attr.is_frequency ? kSecond / attr.sample_period : std::min(attr.sample_period, 60 * kSecond);
  return attr.exclude_kernel || attr.exclude_user ? 2 * interval : 8 * interval;
}

trace::HeldStack kernel_stack_of(const SampleFields& fields, bool swapped) {
  trace::HeldStack stack{fields.ip, Mode::kernel};
  for (Cursor chain(fields.callchain, swapped); chain.size() > 0;) {
    const std::uint64_t address = chain.u64();
    if (address == PERF_CONTEXT_USER || address == kDeferredMarker) break;
    stack.addresses.push_back(address);
  }
  return stack;
}

}  // namespace

SwitchTime::SwitchTime(const WallSource& source, SchedEvents sched)
    : WallTime(source),
      sched_(std::move(sched)),
      ids_(!source.file_size),
      clock_(coverage(), [this](const trace::ThreadClock::Span& span) { add_span(span); }) {
  Destination& destination = source.destination;
  take_traits_of_used_events();
  if (sched_.has_wakeups() && destination.keeps(dimension::labels)) {
    wakers_.emplace(destination.symbolizer(), source.machine);
    Destination::add_traits(evsel_, {.has_wakeups = true});
  }
  const auto misses_switches = [](const Event& event) {
    return is_switch(event) && (event.attr.is_frequency || event.attr.sample_period > 1);
  };
  if (std::ranges::any_of(source.events.all(), misses_switches))
    destination.warn(WarningKind::unsampled_switches);
}

trace::ThreadClock::Coverage SwitchTime::coverage() const {
  const Targets& targets = source_.targets;
  // With neither samples nor the switches of whole CPUs, a silent thread may be running.
  const bool hears_running = cpu_event_ != nullptr || !targets.is_per_thread();
  return {.longest_reach = reach_of(cpu_event_),
          .old_threads = hears_running ? targets.old_threads() : std::map<std::int32_t, std::int32_t>(),
          .follows_forks = !targets.is_per_thread() || source_.events.all()[0].attr.inherit,
          .lacks_cpus = targets.lacks_cpus(),
          // Whoever has a launcher uses perf's control only to start it.
          .may_be_paused = targets.may_be_paused() && source_.destination.options().launcher.empty()};
}

void SwitchTime::add(const Event& event, const Record& record, const SampleFields& fields, Sample& sample) {
  trace::HeldStack stack{sample.ip.value_or(0),
                         sample.context.mode,
                         sample.internal.has_user_call_sites,
                         {sample.addresses.begin(), sample.addresses.end()}};
  const auto awaited = awaited_.extract(record.serial);
  if (!awaited) return see_sample(event, record, fields, shared(std::move(stack)));
  *awaited.mapped().stack = std::move(stack);
  for (const auto& [piece, witness] : awaited.mapped().spans) add_piece(piece, witness);
}

void SwitchTime::announce(const Event& event, const Record& record, const SampleFields& fields) {
  const auto stack = std::make_shared<trace::HeldStack>(kernel_stack_of(fields, record.swapped));
  stack->awaits = record.serial;
  awaited_[record.serial] = {stack};
  see_sample(event, record, fields, stack);
}

SwitchTime::Stack SwitchTime::shared(trace::HeldStack stack) {
  Stack own = std::make_shared<const trace::HeldStack>(std::move(stack));
  if (!source_.file_size) return own;
  const auto [known, is_new] = stacks_.insert(own);
  if (is_new) held_bytes_ += 128 + 8 * own->addresses.size();
  return *known;
}

void SwitchTime::see_sample(const Event& event, const Record& record, const SampleFields& fields,
                            Stack stack) {
  const bool is_of_switch = is_switch(event);
  const auto found = sched_.switch_in(event, fields, record.swapped, ids_);
  see({.time = fields.time,
       .serial = record.serial,
       .pid = fields.pid,
       .tid = fields.tid,
       .cpu = fields.cpu,
       .other = found ? found->from : -1,
       .kind = is_of_switch ? Kind::switch_stack : Kind::sample,
       .reach = is_of_switch ? 0 : reach_of(&event),
       .stack = std::move(stack)});
  if (!found || source_.has_switch_records) return;
  for (const auto& [tid, kind] : {std::pair(found->from, found->kind), std::pair(found->to, Kind::in)})
    see({fields.time, record.serial, -1, tid, fields.cpu, fields.tid, kind, true});
}

void SwitchTime::take_unused(const Event& event, const Record& record, const SampleFields& fields) {
  std::optional<Sighting> wakeup = sched_.wakeup_in(event, fields, record.swapped, ids_);
  if (!wakeup) return;
  wakeup->serial = record.serial;
  if (wakers_ && wakeup->kind != Kind::wakeup)
    wakeup->stack = shared(kernel_stack_of(fields, record.swapped));
  see(*std::move(wakeup));
}

void SwitchTime::take_record(const Record& record) {
  constexpr std::uint16_t kPreempted = 1U << 14;  // Newer than the oldest kernel headers that we build with.
  const bool is_of_task = record.type == PERF_RECORD_FORK || record.type == PERF_RECORD_EXIT;
  const bool is_exec = record.type == PERF_RECORD_COMM && (record.misc & PERF_RECORD_MISC_COMM_EXEC) != 0;
  if (!follows(record.type) && !is_of_task && !is_exec) return;
  const Events::Origin origin = source_.events.origin_of(record);
  Sighting sighting{source_.events.time_of(record), record.serial, origin.pid, origin.tid, origin.cpu};
  if (sighting.time == 0) return;  // perf's own record of a thread that is older than the recording.
  Cursor fields = record.fields();
  if (is_exec) {
    sighting.pid = fields.i32();
    sighting.tid = fields.i32();
    sighting.kind = Kind::exec;
  } else if (is_of_task) {
    const std::array ids{fields.i32(), fields.i32(), fields.i32(), fields.i32()};  // Each with its parent's.
    sighting.pid = ids[0];
    sighting.tid = ids[2];
    sighting.kind = record.type == PERF_RECORD_FORK ? Kind::fork : Kind::exit;
    sighting.other = ids[record.type == PERF_RECORD_FORK ? 3 : 1];
  } else if (record.type == PERF_RECORD_LOST) {
    sighting.kind = Kind::loss;
  } else if ((record.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) {
    sighting.kind = Kind::in;
  } else {
    sighting.kind = (record.misc & kPreempted) != 0 ? Kind::preempted : Kind::blocked;
  }
  see(std::move(sighting));
}

void SwitchTime::see(Sighting sighting) {
  if (source_.file_size) {
    held_bytes_ += sizeof sighting;
    if (held_bytes_ > std::max(std::uint64_t{256} << 20, 64 * *source_.file_size))
      fail(ErrorCode::limit,
           "its switches and stacks expand past the limit of 256 MiB, or 64 times the file");
    return unordered_.push_back(std::move(sighting));
  }
  see_in_turn(sighting);
  // A host that reads a live stream should see a long wait while it lasts.
  // Each time costs a sample for each thread, so with many threads it is done less often.
  const std::uint64_t longest_silence = std::max<std::uint64_t>(10'000'000, 100'000 * clock_.nr_threads());
  if (!source_.destination.is_live() || clock_.now() - last_told_ < longest_silence) return;
  last_told_ = clock_.now();
  clock_.tell_open_waits(match_known_ids(),
                         [&](std::int32_t tid) { return !source_.machine.has_thread(tid); });
}

void SwitchTime::see_in_turn(Sighting& sighting) {
  sighting.has_outer_id ? translate(sighting) : match_by_own_id(sighting);
  clock_.see(sighting);
  if (wakers_ && sighting.kind == Kind::fork && sighting.tid == sighting.pid)
    wakers_->note_fork(sighting.pid, source_.machine.pid_of(sighting.other));
  if (wakers_ && sighting.kind == Kind::exit && !sighting.has_outer_id) wakers_->note_exit(sighting);
}

// A stream tells a thread's own id only after the thread was woken and switched in, and a file may never.
void SwitchTime::translate(Sighting& sighting) {
  std::optional<std::int32_t> own = ids_.own_id_of(sighting.tid, sighting.time);
  if (sighting.kind == Kind::in) unmatched_.leave(sighting.cpu);
  if (own) {
    match(sighting.tid, *own);
  } else if (source_.has_switch_records) {  // The wait will be over before the id is told.
    if (!ids_.knows_namespace()) own = sighting.tid;
  } else if (sighting.kind == Kind::in || sighting.is_wakeup()) {
    unmatched_.hold(sighting);
  } else {
    unmatched_.take(sighting.tid);
  }
  sighting.tid = own.value_or(0);
  sighting.pid = source_.machine.pid_of(sighting.tid);
}

void SwitchTime::match_by_own_id(const Sighting& sighting) {
  if (sighting.kind == Kind::loss) return unmatched_.forget_cpus();
  if (sighting.kind == Kind::fork || sighting.tid < 0) return;
  const bool tells_both = sighting.kind == Kind::switch_stack && sighting.other != -1;
  match(tells_both ? sighting.other : unmatched_.outer_id_of(sighting), sighting.tid);
}

void SwitchTime::match(std::int32_t outer, std::int32_t own) {
  for (Sighting& held : unmatched_.take(outer)) {
    held.tid = own;
    held.pid = source_.machine.pid_of(own);
    clock_.see_late(held);
  }
}

std::uint64_t SwitchTime::match_known_ids() {
  for (const std::int32_t outer : unmatched_.outer_ids()) {
    if (const auto own = ids_.own_id_of(outer, clock_.now())) match(outer, *own);
  }
  return unmatched_.running_since();
}

void SwitchTime::add_span(const trace::ThreadClock::Span& span) {
  const Piece piece{span.start,
                    {span.is_continued ? 0 : 1, checked_period(span.end - span.start)},
                    span.state,
                    span.state == ThreadState::unknown ? kGapNames.at(static_cast<std::size_t>(span.gap))
                                                       : kStandIns.at(static_cast<std::size_t>(span.state)),
                    wakers_ ? wakers_->waker_of(span) : std::nullopt};
  if (!span.witness.stack || !span.witness.stack->awaits) return add_piece(piece, span.witness);
  auto& waiting = awaited_[*span.witness.stack->awaits].spans;
  if (!span.is_continued || waiting.empty()) return waiting.push_back({piece, span.witness});
  waiting.back().first.weight += piece.weight;
  waiting.back().first.waker = piece.waker;
}

void SwitchTime::add_piece(const Piece& piece, const Sighting& witness) {
  const Machine::Task task =
      source_.machine.task_at(witness.pid, witness.tid, {witness.time, witness.serial});
  Sample sample{.weight = piece.weight,
                .time = piece.start,
                .context = {task.comm, witness.pid, witness.tid, witness.cpu},
                .internal = {.maps = task.maps, .kernel_maps = task.kernel_maps}};
  const Frame stand_in{.function = piece.stand_in};
  if (const trace::HeldStack* stack = witness.stack.get()) {
    sample.context.mode = stack->mode;
    sample.addresses = stack->addresses;
    sample.ip = stack->ip;
    sample.internal.has_user_call_sites = stack->has_user_call_sites;
  } else {
    sample.frames = {&stand_in, 1};
  }
  add_in_state(sample, piece.state, piece.waker);
}

void SwitchTime::finish() {
  // One tracepoint gives several sightings, which must stay in their order.
  std::vector<std::pair<std::uint64_t, std::size_t>> order;
  order.reserve(unordered_.size());
  for (const Sighting& sighting : unordered_) order.emplace_back(sighting.time, order.size());
  std::ranges::sort(order);
  for (auto sightings = std::exchange(unordered_, {}); const auto& [time, index] : order)
    see_in_turn(sightings[index]);
  clock_.doubt_silent_threads(match_known_ids());
  const Targets& targets = source_.targets;
  const bool has_open_ends = targets.is_attached() && source_.destination.options().launcher.empty() &&
                             !source_.destination.is_live() && clock_.has_quiet_end();
  const std::optional<std::uint64_t> duration = has_open_ends ? targets.duration() : std::nullopt;
  if (has_open_ends && !duration) source_.destination.warn(WarningKind::unknown_ends, clock_.length());
  clock_.finish(duration.value_or(0), [&](const Sighting& thread, std::uint64_t length) {
    add_piece({kUntimed, {1, checked_period(length)}, ThreadState::blocked, kStandIns[1]}, thread);
  });
  warn_of_unknown_time();
}

void SwitchTime::warn_of_unknown_time() const {
  for (std::size_t gap = 0; gap < kGapWarnings.size(); ++gap) {
    if (const std::uint64_t time = clock_.unknown_time(static_cast<Gap>(gap)); time != 0)
      source_.destination.warn(kGapWarnings[gap], time);
  }
}

}  // namespace PERFHIST_NAMESPACE::read::perf
