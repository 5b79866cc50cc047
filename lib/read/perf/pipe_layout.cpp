#include "read/perf/pipe_layout.hpp"

#include "read/perf/preamble.hpp"

namespace perfhist::read::perf {
namespace {

/// A stream without round markers gets one each time that this much more is queued.
constexpr std::size_t kLongestRound = std::size_t{256} << 20;

}  // namespace

PipeReader::PipeReader(Destination& destination) : session_(destination, false) {
  if (destination.needs_time_span()) {
    fail(ErrorCode::unsupported,
         "a time range in percent needs the last sample's time, which a pipe stream lacks");
  }
}

void PipeReader::feed(std::string_view bytes) {
  if (!splitter_) take_preamble(bytes);
  if (!splitter_) return;
  try {
    splitter_->feed(bytes, [&](const Record& record) { take(record); });
  } catch (const ReadError& error) {
    if (failure_.ok()) failure_ = in_record(splitter_->offset(), error).status;
  }
  if (!failure_.ok()) finish();
}

void PipeReader::finish() {
  release(UINT64_MAX);
  session_.finish();
  check(failure_);
  if (!splitter_) fail(ErrorCode::truncated, "truncated: the stream ends before the end of its header");
  if (splitter_->is_inside_record()) {
    fail(ErrorCode::truncated,
         "truncated: the stream ends inside the record " + at_byte(splitter_->offset()));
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
  splitter_.emplace(kPreambleSize, preamble.swapped);
}

void PipeReader::take(const Record& record) {
  if (record.type == PERF_RECORD_SAMPLE || Machine::follows(record.type)) {
    const std::uint64_t time = session_.events().has_times() ? session_.events().time_of(record) : 0;
    if (time == 0) return deliver(record, 0);
    queue_.push(record, time);
    newest_ = std::max(newest_, time);
  } else {
    session_.note(record);
  }
  if (record.type == kRecordFinishedRound || queue_.bytes() - bytes_at_last_round_ > kLongestRound) {
    // Each buffer has been read since the last round, so nothing older than that can still come.
    release(std::exchange(newest_at_last_round_, newest_));
    bytes_at_last_round_ = queue_.bytes();
    check(failure_);
  }
}

void PipeReader::deliver(const Record& record, std::uint64_t time) {
  record.type == PERF_RECORD_SAMPLE ? session_.add_sample(record) : session_.follow(record, time);
}

void PipeReader::release(std::uint64_t limit) {
  const Status status =
      queue_.release(limit, [&](const Record& record, std::uint64_t time) { deliver(record, time); });
  if (failure_.ok()) failure_ = status;
}

}  // namespace perfhist::read::perf
