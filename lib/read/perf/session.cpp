#include "read/perf/session.hpp"

#include <ctime>

#include "read/perf/facts.hpp"
#include "read/perf/sample_fields.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

static std::int64_t checked_period(std::uint64_t period) {
  if (period > INT64_MAX) check(total_overflows());
  return static_cast<std::int64_t>(period);
}

void Session::note(const Record& record) {
  constexpr std::uint64_t kUpdateName = 2;
  Cursor fields = record.fields();
  switch (record.type) {
    case PERF_RECORD_LOST:
      fields.take(8);  // id
      lost_records_ += fields.u64();
      break;
    case PERF_RECORD_LOST_SAMPLES: {
      constexpr std::uint16_t kDroppedByFilter = 1U << 15;
      if ((record.misc & kDroppedByFilter) != 0) break;
      const std::uint64_t count = fields.u64();
      lost_samples_ += count;
      destination_.add_lost_samples(count);
      break;
    }
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE: has_switch_records_ = true; break;
    case kRecordEventType: name_tracepoint(fields); break;
    case kRecordAttr: add_event(fields); break;
    case kRecordFeature: {
      const std::uint64_t feature = fields.u64();
      take_feature(feature, fields);
      break;
    }
    case kRecordBuildId: apply_build_id(record, environment_); break;
    case kRecordEventUpdate:
      if (fields.u64() != kUpdateName) break;
      if (Event* event = events_.find(fields.u64())) event->name = fields.last_text();
      break;
    case kRecordDeferredCallchain: deferred_.add(events_.origin_of(record).tid, record); break;
    case kRecordTimeConv: environment_.ticks = {fields.u64(), fields.u64(), fields.u64()}; break;
    case kRecordAuxtrace: destination_.warn(WarningKind::hardware_trace); break;
    default: break;  // Other types, known or not, are skipped by their size.
  }
}

void Session::add_event(Cursor fields) {
  Cursor head = fields;
  head.take(4);  // type
  const std::uint32_t size = head.u32();
  const Attr attr = parse_attr(fields.part(std::max<std::uint32_t>(size, PERF_ATTR_SIZE_VER0)));
  events_.add(attr, fields);
}

void Session::name_tracepoint(Cursor fields) {
  const std::uint64_t config = fields.u64();
  const std::string_view name = fields.last_text();
  for (Event& event : events_.all()) {
    if (event.attr.type == PERF_TYPE_TRACEPOINT && event.attr.config == config && event.name.empty())
      event.name = name;
  }
}

void Session::take_feature(std::uint64_t feature, Cursor bytes) {
  try {
    if (feature == kTracingDataFeature && wants_fields())
      environment_.tracing_data = Cursor(bytes).take(bytes.size());
    apply_feature(feature, bytes, environment_, events_);
    if (is_described_) describe_feature(feature, bytes, destination_);
  } catch (const ReadError& error) {
    if (error.status.code() != ErrorCode::format) throw;
    skip_feature(feature, error.status.message());
  }
}

void Session::skip_feature(std::uint64_t feature, const std::string& cause) {
  destination_.warn_of_header(
      {ErrorCode::format, "header feature " + std::to_string(feature) + ": " + cause});
}

void Session::open_evsels() {
  const std::size_t first = std::exchange(nr_opened_, events_.all().size());
  if (first == nr_opened_) return;
  for (std::size_t index = first; index < nr_opened_; ++index) {
    Event& event = events_.all()[index];
    if (!event.attr.samples(PERF_SAMPLE_TIME)) destination_.refuse_time_ranges();
    event.is_off_cpu = is_off_cpu(event.attr, event.name);
  }
  if (first == 0 && wants_wall_)
    wall_ = WallTime::open(destination_, events_, machine_, !keeps_history_, has_switch_records_);
  if (first == 0 && wants_fields()) fields_.emplace(destination_, environment_.tracing_data, events_);
  if (wall_) wall_->limit_by(input_size_);
  for (std::size_t index = first; index < nr_opened_ && !wall_; ++index) open_evsel(events_.all()[index]);
  destination_.check_chosen_events();
}

void Session::open_evsel(Event& event) {
  const Attr& attr = event.attr;
  const std::optional<std::string> unit = fields_ ? fields_->unit_of(event) : std::nullopt;
  event.evsel = &destination_.evsel(event.shown_name(), unit.value_or(event_unit(attr, event.name)));
  Destination::add_traits(*event.evsel,
                          {.has_callchains = attr.samples(PERF_SAMPLE_CALLCHAIN) || event.is_off_cpu,
                           .is_unwound = attr.samples(PERF_SAMPLE_STACK_USER)});
  if (event.leader != SIZE_MAX && events_.all()[event.leader].evsel != nullptr) {
    const Event& leader = events_.all()[event.leader];
    Destination::set_group(*event.evsel, {leader.evsel->index(), leader.group_name});
  }
}

void Session::add_wall_time() {
  if (wants_wall_) open_evsels();
  if (wall_) wall_->finish();
}

void Session::follow(const Record& record, std::uint64_t time) {
  if (wants_wall_ && !keeps_history_) {
    if (record.type == PERF_RECORD_LOST) note(record);
    if (time != 0 && nr_opened_ < events_.size()) open_evsels();
    clock(record);
    if (WallTime::follows(record.type)) return;
  }
  if (record.type == kRecordDeferredCallchain || (record.type == PERF_RECORD_EXIT && nr_deferred_ != 0)) {
    const std::int32_t tid = events_.origin_of(record).tid;
    deferred_.forget(tid);
    if (record.type == kRecordDeferredCallchain) deferred_.add(tid, record);
    stop_waiting(tid);
    if (record.type == kRecordDeferredCallchain) return;
  }
  if (events_.has_times() && events_.size() != 0) {
    const std::optional<std::int32_t> clock = events_.all()[0].attr.clock;
    using enum Environment::Clock;
    environment_.clock = !clock ? perf : clock == CLOCK_MONOTONIC ? monotonic : other;
  }
  // perf's start-up records all have time 0. They count as one moment, so that no history is kept between
  // them.
  machine_.apply(record, {time, time == 0 && events_.has_times() ? 0 : record.serial});
}

void Session::stop_waiting(std::int32_t tid) {
  waiting_.release(tid, [&](const Record& sample) { add_sample(sample, nullptr, false); });
}

/// Returns false if the sample must wait. A file's chains are all known from its first pass.
[[gnu::noinline]] bool Session::join_deferred(const Record& record, std::uint64_t cookie, bool may_wait,
                                              SampleFields& fields) {
  if (may_wait) {
    ++nr_deferred_;
    if (waiting_.is_full()) stop_waiting(-1);
    if (waiting_.waits_for_other(fields.tid, cookie)) stop_waiting(fields.tid);
  }
  if (const auto joined = deferred_.join(fields.callchain, fields.tid, cookie, record.swapped)) {
    fields.callchain = *joined;
  } else if (may_wait && !keeps_history_) {
    waiting_.hold(fields.tid, cookie, record);
    return false;
  } else {
    ++nr_unjoined_;
  }
  return true;
}

[[gnu::noinline]] void Session::mend_off_cpu(const Event& event, bool swapped, SampleFields& fields) {
  if (!event.attr.samples(PERF_SAMPLE_RAW)) return;
  take_off_cpu_fields(fields, swapped);
  // Some perfs have the two the wrong way round.
  if (!machine_.has_thread(fields.pid, fields.tid) && machine_.has_thread(fields.tid, fields.pid))
    std::swap(fields.pid, fields.tid);
}

void Session::read_ahead(const Record& record, Hole* hole, std::optional<Unwinder>& unwinder,
                         UnwoundStacks& stacks) {
  const Event* event = events_.owner_of(record);
  if (event == nullptr) return;
  if (hole != nullptr && event->is_off_cpu) hole->fill_until(hole->last);
  const SampleFields fields =
      hole != nullptr ? parse_sample(event->attr, record, *hole) : parse_sample(event->attr, record);
  if (!fields.user_stack.empty() && !event->is_off_cpu && destination_.keeps(dimension::callchain) &&
      uses(*event, fields))
    stacks_.unwind_ahead(event->attr, fields, record, machine_.maps_at(fields.pid, moment_of(fields, record)),
                         unwinder, stacks);
}

const Map* Session::map_of(const SampleFields& fields, const Record& record) const {
  const Moment moment = moment_of(fields, record);
  return (record.mode() == Mode::kernel ? machine_.kernel_maps_at(moment)
                                        : machine_.maps_at(fields.pid, moment))
      .find(fields.ip);
}

[[gnu::hot]] void Session::add_sample(const Record& record, const UnwoundStacks::Stack* unwound,
                                      bool may_wait) {
  Event* event = events_.owner_of(record);
  if (event == nullptr) {
    ++ownerless_samples_;
    return;
  }
  if (nr_opened_ < events_.size()) open_evsels();
  SampleFields fields = parse_sample(event->attr, record);
  if (!uses(*event, fields)) {
    ++event->nr_samples;
    return;
  }
  if (event->is_off_cpu) [[unlikely]]
    mend_off_cpu(*event, record.swapped, fields);
  if (const auto cookie = cookie_of(fields.callchain, record.swapped)) [[unlikely]] {
    if (!join_deferred(record, *cookie, may_wait, fields)) return;
  }
  const Machine::Task task = machine_.task_at(fields.pid, fields.tid, moment_of(fields, record));
  ++event->nr_samples;
  if (event->is_off_cpu && fields.time >= kFirstFakeTime) [[unlikely]] {
    const bool is_cut_by_time =
        !destination_.options().times.empty() || destination_.keeps(dimension::time_log);
    nr_untimed_waits_ += is_cut_by_time;
    fields.time = is_cut_by_time ? kUntimed : latest_time_;
  } else {
    latest_time_ = std::max(latest_time_, fields.time);
  }
  Sample sample{.time = fields.time,
                .context = {task.comm, fields.pid, fields.tid, fields.cpu,
                            event->is_off_cpu ? Mode::user : record.mode()},
                .ip = fields.ip,
                .internal = {.maps = task.maps, .kernel_maps = task.kernel_maps}};
  stacks_.decode(event->attr, fields, record.swapped, unwound, sample);
  if (wall_) [[unlikely]] {
    sample.weight.period = checked_period(fields.period);
    wall_->take_sample(*event, sample, record.serial);
  } else if (fields_ && (event->attr.type == PERF_TYPE_TRACEPOINT || !destination_.options().weight.empty()))
      [[unlikely]] {
    if (const auto period = fields_->decode(*event, {fields.raw, record.swapped}, fields.period, sample))
      add(*event, sample, *period);
  } else if (destination_.options().mem_mode) {
    if (!event->attr.samples(PERF_SAMPLE_DATA_SRC)) return;
    sample.context.labels = access_.describe(fields, sample, destination_.symbolizer());
    add(*event, sample, std::max<std::uint64_t>(fields.weight, 1));
  } else if (fields.counters.empty() || (event->attr.read_format & PERF_FORMAT_ID) == 0) {
    add(*event, sample, fields.period);
  } else {
    add_counted(*event, fields, record.swapped, sample);
  }
}

// In leader sampling, a record has the running count of each member of the group. Each member gets a sample
// for its gain since the last record.
void Session::add_counted(const Event& leader, const SampleFields& fields, bool swapped, Sample& sample) {
  const CounterLayout layout = counter_layout(leader.attr);
  for (Cursor counters(fields.counters, swapped); counters.size() > 0;) {
    Cursor counter = counters.part(layout.size);
    const std::uint64_t value = counter.u64();
    counter.take(layout.id_offset - 8);
    const std::uint64_t id = counter.u64();
    Event* member = events_.find(id);
    if (member == nullptr) {
      ++ownerless_samples_;
      continue;
    }
    // An inherited counter counts separately for each thread.
    const std::uint64_t last = std::exchange(last_values_[{id, leader.attr.inherit ? fields.tid : 0}], value);
    if (value != last) add(*member, sample, value > last ? value - last : value);
  }
}

void Session::add(Event& event, Sample& sample, std::uint64_t period) {
  sample.weight.period = checked_period(period);
  if (event.evsel != nullptr) destination_.add(*event.evsel, sample);
}

void Session::finish() {
  open_evsels();
  const auto has_accesses = [](const Event& event) { return event.attr.samples(PERF_SAMPLE_DATA_SRC); };
  if (destination_.options().mem_mode && std::ranges::none_of(events_.all(), has_accesses)) {
    fail(ErrorCode::not_kept,
         "it has no memory accesses; record with `perf mem record`, or `perf record -d -W`");
  }
  if (is_described_) {
    describe_events(events_, destination_);
    if (!destination_.options().header_only) describe_records(counts_, events_, destination_);
  }
  destination_.add_topology(Topology(environment_.sockets));
  destination_.add_time_span(latest_time_, environment_.recorded_at);
  stacks_.warn_of_failed_unwinds();
  if (fields_) fields_->warn_of_negative_weights();
  machine_.jit_loads().warn_of_reuse();
  if (nr_unjoined_ * 100 > nr_deferred_)
    destination_.warn(WarningKind::no_deferred_frames, nr_unjoined_, nr_deferred_);
  if (nr_untimed_waits_ != 0) destination_.warn(WarningKind::untimed_waits, nr_untimed_waits_);
  if (lost_samples_ != 0 && lost_records_ == 0) destination_.warn(WarningKind::lost_samples, lost_samples_);
  machine_.for_each_sampled_thread([&](std::int32_t pid, std::int32_t tid, std::string_view comm) {
    destination_.name_thread(pid, tid, comm, latest_time_ + 1);
  });
  if (lost_records_ != 0) destination_.warn(WarningKind::lost_records, lost_records_);
  if (ownerless_samples_ != 0) destination_.warn(WarningKind::ownerless_samples, ownerless_samples_);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
