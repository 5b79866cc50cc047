#include "read/perf/session.hpp"

#include <absl/strings/str_cat.h>

#include <algorithm>
#include <ctime>

#include "read/perf/facts.hpp"
#include "read/wall/wall_choice.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// Until an exec ends, the thread's registers are those of the old program, though its stack has gone.
[[gnu::noinline]] void keep_caller_of_exec(const Maps& old, Sample& sample) {
  const auto marker = std::ranges::find(sample.addresses, PERF_CONTEXT_USER);
  if (sample.addresses.end() - marker < 2 || sample.internal.maps->find(marker[1]) != nullptr ||
      old.find(marker[1]) == nullptr)
    return;
  sample.addresses = {sample.addresses.begin(), marker + 2};
  sample.internal.maps = &old;
}

}  // namespace

void Session::note(const Record& record) {
  constexpr std::uint64_t kUpdateName = 2;
  Cursor fields = record.fields();
  switch (record.type) {
    case PERF_RECORD_LOST: {
      fields.take(8);  // id
      const std::uint64_t count = fields.u64();
      lost_records_ += count;
      destination_.add_gaps({.lost_records = count});
      if (destination_.is_live()) count_live_losses();
      break;
    }
    case PERF_RECORD_THROTTLE:
      ++throttles_;
      destination_.add_gaps({.throttles = 1});
      break;
    case PERF_RECORD_LOST_SAMPLES: count_lost_samples(record); break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE: has_switch_records_ = true; break;
    case kRecordThreadMap:
    case kRecordCpuMap:
      if (wants_wall_) targets_.note(record);
      break;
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
    // Other types, known or not, are skipped by their size.
    default: simpleperf_.note(record, environment_, events_);
  }
}

void Session::count_lost_samples(const Record& record) {
  constexpr std::uint16_t kDroppedByFilter = 1U << 15;
  if ((record.misc & kDroppedByFilter) != 0) return;
  const std::uint64_t count = record.fields().u64();
  if (!destination_.is_live()) {
    lost_samples_ += count;
    return destination_.add_lost_samples(count);
  }
  const bool is_from_kernel =
      events_.has_times() && record.payload.size() > sizeof count && events_.time_of(record) != 0;
  (is_from_kernel ? lost_samples_ : summed_losses_) += count;
  count_live_losses();
}

// At its end perf sums up what the full buffers have lost, in LOST_SAMPLES records with no time. A live
// stream cannot wait for those, so it counts the LOST records, and then only what the sums have more.
void Session::count_live_losses() {
  const std::uint64_t all = lost_samples_ + std::max(lost_records_, summed_losses_);
  destination_.add_lost_samples(all - std::exchange(live_losses_, all));
}

void Session::add_event(Cursor fields) {
  Cursor head = fields;
  head.take(4);  // type
  const std::uint32_t size = head.u32();
  const Attr attr = parse_attr(fields.part(std::max<std::uint32_t>(size, PERF_ATTR_SIZE_VER0)));
  events_.add(attr, fields);
  note_clock();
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
    if (feature == kTracingDataFeature && wants_tracing_data())
      environment_.tracing_data = Cursor(bytes).take(bytes.size());
    apply_feature(feature, bytes, environment_, events_);
    if (is_described_) describe_feature(feature, bytes, destination_);
  } catch (const ReadError& error) {
    if (error.status.code() != ErrorCode::format) throw;
    skip_feature(feature, error.status.message());
  }
}

void Session::skip_feature(std::uint64_t feature, const std::string& cause) {
  destination_.warn_of_header({ErrorCode::format, absl::StrCat("header feature ", feature, ": ", cause)});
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
    wall_ = open_wall_time({destination_, events_, machine_, targets_, has_switch_records_, file_size()});
  if (first == 0 && wants_fields()) field_mode_.emplace(destination_, environment_.tracing_data, events_);
  for (std::size_t index = first; index < nr_opened_; ++index) {
    Event& event = events_.all()[index];
    if (!wall_) open_evsel(event);
    event.mode = mode_of(event);
  }
  destination_.check_chosen_events();
}

SampleMode* Session::mode_of(const Event& event) {
  if (wall_) return wall_->uses(event) ? wall_.get() : nullptr;
  const Attr& attr = event.attr;
  const ReadOptions& options = destination_.options();
  // The samples of a leader that is not chosen still have the counts of its members.
  const bool has_counts = attr.samples(PERF_SAMPLE_READ);
  if (!has_counts && !destination_.is_chosen(*event.evsel)) return nullptr;
  if (field_mode_ && (attr.type == PERF_TYPE_TRACEPOINT || !options.weight.empty())) return &*field_mode_;
  if (options.mem_mode) return &memory_mode_;
  if (has_counts && (attr.read_format & PERF_FORMAT_ID) != 0) return &leader_mode_;
  return &period_mode_;
}

void Session::open_evsel(Event& event) {
  const Attr& attr = event.attr;
  const std::optional<std::string> unit =
      field_mode_ ? field_mode_->tracepoints().unit_of(event) : std::nullopt;
  event.evsel = &destination_.evsel(event.shown_name(), unit.value_or(event_unit(attr, event.name)));
  Destination::add_traits(*event.evsel,
                          {.has_callchains = attr.samples(PERF_SAMPLE_CALLCHAIN) || event.is_off_cpu,
                           .is_unwound = attr.samples(PERF_SAMPLE_STACK_USER),
                           .is_from_perf = true,
                           .is_user_only = attr.exclude_kernel && attr.type != PERF_TYPE_TRACEPOINT,
                           .has_perf_clock = !attr.clock});
  if (event.leader != SIZE_MAX && events_.all()[event.leader].evsel != nullptr) {
    const Event& leader = events_.all()[event.leader];
    Destination::set_group(*event.evsel, {leader.evsel->index(), leader.group_name});
  }
}

void Session::add_wall_time() {
  if (wants_wall_) open_evsels();
  if (wall_) wall_->finish();
}

void Session::note_clock() {
  if (!events_.has_times() || events_.size() == 0) return;
  const std::optional<std::int32_t> clock = events_.all()[0].attr.clock;
  using enum Environment::Clock;
  environment_.clock = !clock ? perf : clock == CLOCK_MONOTONIC ? monotonic : other;
}

void Session::apply(const Record& record, std::uint64_t time) {
  note_clock();
  if (wants_wall_ && time == 0 && nr_opened_ == 0) targets_.note(record);
  // perf's start-up records all have time 0. They count as one moment, so that no history is kept between
  // them.
  machine_.apply(record, {time, time == 0 && events_.has_times() ? 0 : record.serial});
}

[[gnu::noinline]] void Session::join_deferred(std::uint64_t cookie, bool swapped, SampleFields& fields) {
  ++nr_deferred_;
  if (const auto joined = deferred_.join(fields.callchain, fields.tid, cookie, swapped)) {
    fields.callchain = *joined;
  } else {
    ++nr_unjoined_;
  }
}

[[gnu::noinline]] void Session::mend_off_cpu(const Event& event, bool swapped, SampleFields& fields) {
  if (!event.attr.samples(PERF_SAMPLE_RAW)) return;
  take_off_cpu_fields(fields, swapped);
  // Some perfs have the two the wrong way round.
  if (!machine_.has_thread(fields.pid, fields.tid) && machine_.has_thread(fields.tid, fields.pid))
    std::swap(fields.pid, fields.tid);
}

// Summed waits have no real time.
[[gnu::noinline]] std::uint64_t Session::time_of_summed_wait() {
  const bool is_cut_by_time =
      !destination_.options().times.empty() || destination_.keeps(dimension::time_log);
  nr_untimed_waits_ += is_cut_by_time;
  return is_cut_by_time ? kUntimed : latest_time_;
}

[[gnu::hot]] void Session::add_parsed(Event& event, const Record& record, SampleFields& fields,
                                      const UnwoundStack* unwound) {
  if (event.mode == nullptr) {
    ++event.nr_samples;
    if (wall_) wall_->take_unused(event, record, fields);
    return;
  }
  if (event.is_off_cpu) [[unlikely]]
    mend_off_cpu(event, record.swapped, fields);
  if (const auto cookie = cookie_of(fields.callchain, record.swapped)) [[unlikely]]
    join_deferred(*cookie, record.swapped, fields);
  const Moment moment = moment_of(fields, record);
  const Machine::Task task = machine_.task_at(fields.pid, fields.tid, moment);
  ++event.nr_samples;
  if (event.is_off_cpu && fields.time >= kFirstFakeTime) [[unlikely]] {
    fields.time = time_of_summed_wait();
  } else {
    latest_time_ = std::max(latest_time_, fields.time);
  }
  Sample sample{.time = fields.time,
                .context = {task.comm, fields.pid, fields.tid, fields.cpu,
                            event.is_off_cpu ? Mode::user : record.mode()},
                .ip = fields.ip,
                .internal = {.maps = task.maps, .kernel_maps = task.kernel_maps}};
  stacks_.decode(event.attr, fields, record.swapped, unwound, sample);
  if (sample.context.mode == Mode::kernel) {
    if (const Maps* old = machine_.maps_before_exec(moment)) [[unlikely]]
      keep_caller_of_exec(*old, sample);
  }
  event.mode->add(event, record, fields, sample);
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
  // With no clock data, the last sample is taken to be as old as the file.
  const auto [date, clock] = environment_.clock_reference;
  date != 0 ? destination_.add_time_span(clock, static_cast<std::int64_t>(date))
            : destination_.add_time_span(std::max(latest_time_, destination_.last_added()),
                                         environment_.modified_at);
  machine_.for_each_sampled_thread([&](std::int32_t pid, std::int32_t tid, std::string_view comm) {
    destination_.name_thread(pid, tid, comm, latest_time_ + 1);
  });
  destination_.end();
  warn_of_gaps();
}

void Session::warn_of_gaps() {
  if (wall_ && destination_.is_live()) wall_->warn_of_unknown_time();
  stacks_.warn_of_failed_unwinds();
  if (field_mode_) field_mode_->tracepoints().warn_of_negative_weights();
  machine_.jit_loads().warn_of_reuse();
  if (is_worth_a_warning(nr_unjoined_, nr_deferred_) ||
      destination_.has_warned(WarningKind::no_deferred_frames))
    destination_.warn(WarningKind::no_deferred_frames, nr_unjoined_, nr_deferred_);
  if (nr_untimed_waits_ != 0) destination_.warn(WarningKind::untimed_waits, nr_untimed_waits_);
  // No loss is in both warnings.
  const std::uint64_t lost = destination_.is_live() ? live_losses_ - lost_records_
                             : lost_records_ == 0   ? lost_samples_
                                                    : 0;
  if (lost != 0 || destination_.has_warned(WarningKind::lost_samples))
    destination_.warn(WarningKind::lost_samples, lost);
  if (lost_records_ != 0) destination_.warn(WarningKind::lost_records, lost_records_);
  if (throttles_ != 0) destination_.warn(WarningKind::throttled, throttles_);
  if (const std::uint64_t ownerless = ownerless_samples_ + leader_mode_.nr_ownerless(); ownerless != 0)
    destination_.warn(WarningKind::ownerless_samples, ownerless);
}

}  // namespace PERFHIST_NAMESPACE::read::perf
