#include "read/events/events.hpp"

#include <bit>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// How many of `fields`, which take a word each, the event samples.
std::size_t words(const Attr& attr, std::uint64_t fields) {
  return static_cast<std::size_t>(std::popcount(attr.sample_type & fields));
}

std::uint64_t word_after(const Record& record, std::size_t skipped) {
  Cursor fields = record.fields();
  fields.take(skipped, 8);
  return fields.u64();
}

/// Reads a word of a record's trailer. The record's text has a variable length, so it counts from the end.
std::uint64_t word_before(const Record& record, std::size_t skipped) {
  Cursor fields = record.fields();
  fields.take(fields.size() - 8 * (skipped + 1));  // Fails if that wraps.
  return fields.u64();
}

constexpr std::uint64_t kBeforeId = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
constexpr std::uint64_t kAfterId = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;

}  // namespace

void Events::add(const Attr& attr, Cursor ids) {
  Event& event = events_.emplace_back(Event{attr});
  only_ = events_.size() == 1 ? &event : nullptr;
  while (ids.size() >= 8) by_id_.try_emplace(ids.u64(), &event);
  has_times_ &= attr.sample_id_all && attr.samples(PERF_SAMPLE_TIME);
}

Event* Events::find(std::uint64_t id) {
  if (const auto found = by_id_.find(id); found != by_id_.end()) return found->second;
  return (id == 0 && !events_.empty()) || events_.size() == 1 ? &events_[0] : nullptr;
}

Event* Events::find_owner(const Record& record) {
  if (events_.empty()) fail(ErrorCode::format, "damaged: it comes before any event is declared");
  // The id is at the same place for all events, so the first tells where.
  const Attr& attr = events_[0].attr;
  const bool is_sample = record.type == PERF_RECORD_SAMPLE;
  if (!attr.samples(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID) || (!is_sample && !attr.sample_id_all)) {
    return &events_[0];
  }
  const std::size_t skipped =
      attr.samples(PERF_SAMPLE_IDENTIFIER) ? 0 : words(attr, is_sample ? kBeforeId : kAfterId);
  return find(is_sample ? word_after(record, skipped) : word_before(record, skipped));
}

std::uint64_t Events::time_of(const Record& record) {
  const Event* owner = owner_of(record);
  const Attr& attr = (owner != nullptr ? *owner : events_[0]).attr;
  if (!attr.samples(PERF_SAMPLE_TIME)) return 0;
  const std::uint64_t time =
      record.type == PERF_RECORD_SAMPLE
          ? word_after(record, words(attr, PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID))
          : word_before(record, words(attr, PERF_SAMPLE_ID | kAfterId | PERF_SAMPLE_IDENTIFIER));
  return time == UINT64_MAX ? 0 : time;
}

Events::Origin Events::origin_of(const Record& record) {
  const Event* owner = owner_of(record);
  const Attr& attr = (owner != nullptr ? *owner : events_[0]).attr;
  if (!attr.sample_id_all || !attr.samples(PERF_SAMPLE_TID)) return {};
  Cursor fields = record.fields();
  constexpr std::uint64_t kBeforeCpu = PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID;
  fields.take(fields.size() -
              8 * words(attr, PERF_SAMPLE_TID | kBeforeCpu | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
  Origin origin{fields.i32(), fields.i32()};
  fields.take(words(attr, kBeforeCpu), 8);
  if (attr.samples(PERF_SAMPLE_CPU)) origin.cpu = fields.i32();
  return origin;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
