#include "read/perf/session.hpp"

#include "read/perf/sample_fields.hpp"

namespace perfhist::read::perf {

void Session::note(const Record& record) {
  constexpr std::uint64_t kUpdateName = 2;
  Cursor fields = record.fields();
  switch (record.type) {
    case PERF_RECORD_LOST:
      fields.take(8);  // id
      lost_records_ += fields.u64();
      break;
    case PERF_RECORD_LOST_SAMPLES: destination_.add_lost_samples(fields.u64()); break;
    case kRecordAttr: add_event(fields); break;
    case kRecordFeature: {
      const std::uint64_t feature = fields.u64();
      apply_feature(feature, fields, environment_, events_);
      break;
    }
    case kRecordBuildId: apply_build_id(record, environment_); break;
    case kRecordEventUpdate:
      if (fields.u64() != kUpdateName) break;
      if (Event* event = events_.find(fields.u64())) event->name = fields.last_text();
      break;
    case kRecordCompressed:
    case kRecordCompressed2:
      fail(ErrorCode::unsupported, "compressed recordings (perf record -z) are not supported");
    default: break;  // Unknown types too, since their size is enough to pass them.
  }
}

void Session::add_event(Cursor fields) {
  Cursor head = fields;
  head.take(4);  // type
  const std::uint32_t size = head.u32();
  const Attr attr = parse_attr(fields.part(std::max<std::uint32_t>(size, PERF_ATTR_SIZE_VER0)));
  events_.add(attr, fields);
}

void Session::open_evsels() {
  for (Event& event : events_.all()) {
    if (event.evsel != nullptr) continue;
    event.evsel = &destination_.evsel(event.name.empty() ? default_event_name(event.attr) : event.name,
                                      event_unit(event.attr));
    detail::Access::traits(*event.evsel)
        .include({.has_callchains = event.attr.samples(PERF_SAMPLE_CALLCHAIN)});
    if (!event.attr.samples(PERF_SAMPLE_TIME)) destination_.refuse_time_ranges();
    if (event.attr.samples(PERF_SAMPLE_STACK_USER)) {
      destination_.warn("its user stacks are not unwound; record with --call-graph fp");
    }
    if (event.attr.samples(PERF_SAMPLE_READ)) {
      destination_.warn("the counts that its samples carry for a group's members are not read");
    }
  }
}

void Session::follow(const Record& record, std::uint64_t time) {
  // perf's own start-up records have time 0. They are one moment, which needs no history.
  machine_.apply(record, {time, time == 0 && events_.has_times() ? 0 : record.offset});
}

void Session::add_sample(const Record& record) {
  const Event* event = events_.owner_of(record);
  if (event == nullptr) {
    ++ownerless_samples_;
    return;
  }
  const SampleFields fields = parse_sample(event->attr, record);
  if (fields.period > INT64_MAX) check(detail::total_overflows());

  const Machine::Task task =
      machine_.task_at(fields.pid, fields.tid, {events_.has_times() ? fields.time : 0, record.offset});
  if (event->evsel == nullptr) open_evsels();
  Sample sample{.weight = {1, static_cast<std::int64_t>(fields.period)},
                .time = fields.time,
                .context = {task.comm, fields.pid, fields.tid, fields.cpu, record.mode()},
                .ip = fields.ip,
                .maps = task.maps,
                .kernel_maps = task.kernel_maps};
  stacks_.decode(event->attr, fields, record.swapped, sample);
  destination_.add(*event->evsel, sample);
  latest_time_ = std::max(latest_time_, fields.time);
}

void Session::finish() {
  open_evsels();
  machine_.for_each_sampled_thread([&](std::int32_t pid, std::int32_t tid, std::string_view comm) {
    destination_.name_thread(pid, tid, comm, latest_time_ + 1);
  });
  if (lost_records_ != 0) {
    destination_.warn(std::to_string(lost_records_) +
                      " records were lost to full buffers; record with a larger -m or a lower -F");
  }
  if (ownerless_samples_ != 0) {
    destination_.warn(std::to_string(ownerless_samples_) +
                      " samples have an unknown event id and were left out");
  }
}

}  // namespace perfhist::read::perf
