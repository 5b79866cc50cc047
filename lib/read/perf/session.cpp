#include "read/perf/session.hpp"

#include <cstring>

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
    case PERF_RECORD_LOST_SAMPLES:
      detail::Access::state(destination_.evlist).lost_samples += fields.u64();
      break;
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

void Session::open_evsels() {
  for (Event& event : events_.all()) {
    if (event.evsel != nullptr) continue;
    event.evsel = &evsels_.match(event.name.empty() ? default_event_name(event.attr) : event.name,
                                 event_unit(event.attr));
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

  callchain_.resize(std::max(callchain_.size(), fields.callchain.size() / 8));
  const std::span callchain(callchain_.data(), fields.callchain.size() / 8);
  if (record.swapped) {
    Cursor addresses(fields.callchain, true);
    for (std::uint64_t& address : callchain) address = addresses.u64();
  } else if (!callchain.empty()) {
    std::memcpy(callchain.data(), fields.callchain.data(), callchain.size_bytes());
  }

  const Machine::Task task =
      machine_.task_at(fields.pid, fields.tid, {events_.has_times() ? fields.time : 0, record.offset});
  check(event->evsel->add({.weight = {1, static_cast<std::int64_t>(fields.period)},
                           .time = fields.time,
                           .context = {task.comm, fields.pid, fields.tid, fields.cpu, record.mode()},
                           .addresses = callchain,
                           .ip = fields.ip,
                           .maps = task.maps,
                           .kernel_maps = task.kernel_maps}));
  latest_time_ = std::max(latest_time_, fields.time);
}

void Session::finish() {
  // A thread is shown by its last name, even if it has no sample under that.
  detail::Ingest& ingest = detail::Access::state(destination_.evlist).ingest;
  if (ingest.keeps(dimension::thread)) {
    machine_.for_each_sampled_thread([&](std::int32_t pid, std::int32_t tid, std::string_view comm) {
      ingest.intern_context({comm, pid, tid}, latest_time_ + 1);
    });
  }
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
