#include "read/records/file_piece.hpp"

#include <algorithm>
#include <tuple>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// These hold the fields after a sample's stack, and the usual ones before it.
constexpr std::size_t kTailSize = 128, kHeadSize = 640;
constexpr std::size_t kLongestRecord = 65536;

bool leads_to_next(const RecordHeader& header) {
  return header.size >= kRecordHeaderSize && !header.has_data_after() && header.type != kRecordCompressed &&
         header.type != kRecordCompressed2;
}

}  // namespace

// Pages that are never read into cost nothing.
FilePiece::FilePiece(const Source& source)
    : source_(source), buffer_(std::make_unique_for_overwrite<char[]>(kMostSize + 2 * kLongestRecord)) {}

void FilePiece::read_whole(std::uint64_t begin, std::uint64_t end) {
  begin_ = begin;
  size_ = end - begin;
  read(0, size_);
}

void FilePiece::read_with_holes(std::uint64_t begin, std::uint64_t end, std::uint32_t stack_ahead,
                                const Visit& visit) {
  begin_ = begin;
  size_ = 0;
  const std::uint64_t most = source_.end - begin;
  std::size_t nr_read = 0;
  // The start of the next record comes with the end of this one.
  const auto read_past = [&](std::size_t from, std::size_t wanted) {
    nr_read = std::min<std::uint64_t>(wanted + kHeadSize + stack_ahead, most);
    read(from, nr_read);
  };
  const auto ensure = [&](std::size_t wanted) {
    if (wanted > nr_read) read_past(nr_read, wanted);
  };
  while (begin + size_ < end && most - size_ >= kRecordHeaderSize) {
    ensure(size_ + kRecordHeaderSize);
    const char* const record = buffer_.get() + size_;
    const RecordHeader header(record, source_.swapped);
    if (!leads_to_next(header) || header.size > most - size_) return;
    const std::size_t next = size_ + header.size;
    const bool has_stack = header.type == PERF_RECORD_SAMPLE && header.size > source_.samples.stack_size;
    ensure(has_stack ? next - source_.samples.stack_size : next);
    const bool has_hole = nr_read + kTailSize < next;
    if (has_hole) {
      first = buffer_.get() + nr_read;
      last = buffer_.get() + next - kTailSize;
      read_past(next - kTailSize, next);
    }
    ensure(next);
    if (visit) {
      visit({header.type,
             header.misc,
             source_.swapped,
             {record + kRecordHeaderSize, header.size - kRecordHeaderSize},
             begin + size_},
            has_hole ? static_cast<Hole*>(this) : nullptr);
    }
    size_ = next;
  }
}

// The unused part of a stack holds what was in the kernel's ring before, which is older samples. So of the
// headers within one sample's length, the true one has the latest time.
std::uint64_t FilePiece::guess_sample(std::uint64_t begin, std::uint64_t end) {
  constexpr std::size_t kMostBesideStack = 4096;  // The other fields of a usual sample fit in this.
  const auto [stack_size, time_offset] = source_.samples;
  read_whole(begin,
             std::min(end, begin + std::min<std::size_t>(stack_size + kMostBesideStack, kLongestRecord)));
  std::uint64_t guess = end, latest = 0;
  for (std::size_t at = 0; at + time_offset + 8 <= size_; at += 8) {
    const RecordHeader header(buffer_.get() + at, source_.swapped);
    if (header.type != PERF_RECORD_SAMPLE || header.size <= stack_size || header.size % 8 != 0 ||
        header.size >= stack_size + kMostBesideStack)
      continue;
    if (time_offset == 0) return begin + at;
    const std::uint64_t time = Cursor({buffer_.get() + at + time_offset, 8}, source_.swapped).u64();
    if (time > latest) std::tie(guess, latest) = std::pair(begin + at, time);
  }
  return guess;
}

// It doubles what there is, so that a deep stack takes few calls.
void FilePiece::fill_until(const char* wanted) {
  constexpr std::ptrdiff_t kLeastReadAhead = 1024;  // The next few frames will be wanted too.
  const auto from = static_cast<std::size_t>(first - buffer_.get());
  const auto so_far = static_cast<std::ptrdiff_t>(from - size_);
  const std::ptrdiff_t size =
      std::min(last - first, std::max<std::ptrdiff_t>(wanted - first + kLeastReadAhead, 2 * so_far));
  read(from, from + static_cast<std::size_t>(size));
  first += size;
}

void FilePiece::read(std::size_t from, std::size_t until) {
  if (source_.input.read(begin_ + from, std::span(buffer_.get() + from, until - from)) != until - from)
    fail(ErrorCode::truncated, "truncated: the file got shorter while it was read");
}

}  // namespace PERFHIST_NAMESPACE::read::perf
