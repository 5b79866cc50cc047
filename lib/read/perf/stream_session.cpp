#include "read/perf/stream_session.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

void StreamSession::follow(const Record& record, std::uint64_t time) {
  if (wants_wall()) {
    if (record.type == PERF_RECORD_LOST) note(record);
    if (time != 0 && has_unopened_events()) open_evsels();
    clock(record);
    if (WallTime::follows(record.type)) return;
  }
  const bool has_frames = record.type == kRecordDeferredCallchain;
  if (has_frames || (record.type == PERF_RECORD_EXIT && has_deferred_frames_)) {
    const std::int32_t tid = events().origin_of(record).tid;
    deferred().forget(tid);
    deferred().forget_ended([&](std::int32_t other) { return !present_.has_thread(other); });
    if (has_frames) deferred().add(tid, record);
    stop_waiting(tid);
  }
  if (!has_frames) apply(record, time);
}

inline Event* StreamSession::claim_opened(const Record& record) {
  Event* event = claim(record);
  if (event != nullptr && has_unopened_events()) open_evsels();
  return event;
}

[[gnu::hot]] void StreamSession::add_sample(const Record& record) {
  Event* event = claim_opened(record);
  if (event == nullptr) return;
  SampleFields fields = parse_sample(event->attr, record);
  if (const auto cookie = cookie_of(fields.callchain, record.swapped)) [[unlikely]] {
    if (event->mode != nullptr && !event->is_off_cpu && wait_for_frames(record, fields.tid, *cookie)) {
      if (wall() != nullptr) wall()->announce(*event, record, fields);
      return;
    }
  }
  add_parsed(*event, record, fields, nullptr);
}

[[gnu::noinline]] bool StreamSession::wait_for_frames(const Record& record, std::int32_t tid,
                                                      std::uint64_t cookie) {
  has_deferred_frames_ = true;
  if (waiting_.is_full()) stop_waiting(-1);
  if (waiting_.waits_for_other(tid, cookie)) stop_waiting(tid);
  if (deferred().knows(tid, cookie)) return false;
  waiting_.hold(tid, cookie, record);
  return true;
}

void StreamSession::stop_waiting(std::int32_t tid) {
  waiting_.release(tid, [&](const Record& record) {
    if (Event* event = claim_opened(record)) {
      SampleFields fields = parse_sample(event->attr, record);
      add_parsed(*event, record, fields, nullptr);
    }
  });
}

}  // namespace PERFHIST_NAMESPACE::read::perf
