#include "read/perf/pipe_layout.hpp"

#include "read/perf/preamble.hpp"

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// If a stream has no FINISHED_ROUND records, a round ends each time that this many more bytes are queued.
constexpr std::size_t kLongestRound = std::size_t{256} << 20;

Status text_amid_records() {
  return {ErrorCode::format, "text lies between the records; keep other output out of the stream"};
}

bool is_text(std::string_view bytes) {
  return std::none_of(bytes.begin(), bytes.end(),
                      [](char byte) { return static_cast<unsigned char>(byte) < '\a'; });
}

}  // namespace

PipeReader::PipeReader(Destination& destination) : destination_(destination) {
  if (destination.needs_time_span()) {
    fail(ErrorCode::unsupported,
         "a time range in percent needs the last sample's time, which a pipe stream lacks");
  }
}

void PipeReader::feed(std::string_view bytes) {
  if (!source_) take_preamble(bytes);
  if (!source_) return;
  try {
    source_->feed(bytes, [&](const Record& record) { take(record); });
  } catch (const ReadError& error) {
    if (failure_.ok()) failure_ = in_record(source_->offset(), error).status;
  }
  capture_new_mappings();
  if (!failure_.ok()) finish();
  if (destination_.is_live()) session_.warn_of_gaps();
}

void PipeReader::finish() {
  release(UINT64_MAX);
  // The first failure is the cause of any others.
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const ReadError& error) {
      if (failure_.ok()) failure_ = error.status;
    }
  };
  attempt([&] { session_.stop_waiting(-1); });
  attempt([&] { session_.add_wall_time(); });
  attempt([&] { session_.finish(); });
  check(failure_);
  if (!source_) fail(ErrorCode::truncated, "truncated: the stream ends before the end of its header");
  // A record's type has zeros in its upper bytes, and text has none.
  const std::string_view partial = source_->plain().partial();
  if ((text_offset_ || partial.size() >= 4) && is_text(partial)) {
    destination_.warn(WarningKind::trailing_text, text_offset_.value_or(source_->offset()));
  } else if (source_->is_inside_record()) {
    const bool starts_as_text = partial.size() >= 4 && is_text(partial.substr(0, 4));
    if (starts_as_text) throw in_record(source_->offset(), {text_amid_records()});
    fail(ErrorCode::truncated, "truncated: the stream ends inside the record " + at_byte(source_->offset()));
  }
}

void PipeReader::take_preamble(std::string_view& bytes) {
  const std::string_view part = bytes.substr(0, kPreambleSize - preamble_.size());
  preamble_ += part;
  bytes.remove_prefix(part.size());
  if (preamble_.size() < kPreambleSize) return;
  const Preamble preamble = parse_preamble(preamble_);
  if (!has_magic(preamble_) || preamble.header_size != kPreambleSize) {
    fail(ErrorCode::format, "not perf's pipe layout, which starts with PERFILE2 and a header size of 16");
  }
  source_.emplace(kPreambleSize, preamble.swapped);
  if (session_.wants_tracing_data()) source_->keep_tracing_data(session_.environment().tracing_data);
}

void PipeReader::take(const Record& record) {
  if (record.type >> 24 != 0) [[unlikely]] {
    // perf's own messages, if they are long enough, are split as if they were records.
    if (!is_text(record.payload)) check(text_amid_records());
    text_offset_ = text_offset_.value_or(record.offset);
    return;
  }
  has_samples_ |= record.type == PERF_RECORD_SAMPLE;
  if (has_samples_ && destination_.options().header_only) return;
  session_.count(record);
  if (record.type == PERF_RECORD_LOST && destination_.is_live()) machine_.note_loss();
  if (record.type == PERF_RECORD_SAMPLE || session_.follows(record.type)) {
    const std::uint64_t time = session_.events().has_times() ? session_.events().time_of(record) : 0;
    if (record.type != PERF_RECORD_SAMPLE) machine_.preview(record, time);
    if (time == 0) return deliver(record, 0);
    queue_.push(record, time);
    if (machine_.captures(record.type)) new_mappings_.push_back({record, std::string(record.payload), time});
    newest_ = std::max(newest_, time);
  } else {
    session_.note(record);
  }
  if (record.type == kRecordFinishedRound || queue_.bytes() - bytes_at_last_round_ > kLongestRound) {
    // In a round, perf reads every CPU's buffer. So no record older than the previous round can still come.
    release(std::exchange(newest_at_last_round_, newest_));
    bytes_at_last_round_ = queue_.bytes();
    check(failure_);
    machine_.forget_lost_exits(newest_);
  }
}

void PipeReader::deliver(const Record& record, std::uint64_t time) {
  record.type == PERF_RECORD_SAMPLE ? session_.add_sample(record) : session_.follow(record, time);
}

// A short process would have ended by the time that its records are released.
void PipeReader::capture_new_mappings() {
  for (NewMapping& mapping : std::exchange(new_mappings_, {})) {
    mapping.record.payload = mapping.payload;
    try {
      machine_.capture_ahead(mapping.record, mapping.time, newest_);
    } catch (const ReadError&) {  // NOLINT(bugprone-empty-catch): it fails again in its turn.
    }
  }
}

void PipeReader::release(std::uint64_t limit) {
  capture_new_mappings();
  session_.environment().note_time(newest_);
  machine_.jit_loads().update();
  const Status status =
      queue_.release(limit, [&](const Record& record, std::uint64_t time) { deliver(record, time); });
  if (failure_.ok()) failure_ = status;
}

}  // namespace PERFHIST_NAMESPACE::read::perf
