#include "read/perf/file_pieces.hpp"

#include <algorithm>
#include <cstring>

namespace PERFHIST_NAMESPACE::read::perf {
namespace {

/// With less than this, to copy a stack costs no more than the system call that would pass over it.
constexpr std::uint32_t kLeastStack = 8192;
/// These hold the fields after a sample's stack, and the usual ones before it.
constexpr std::size_t kTailSize = 128, kHeadSize = 640;
constexpr std::size_t kLongestRecord = 65536;

}  // namespace

FilePieces::FilePieces(Input& input, std::uint64_t begin, std::uint64_t end, bool swapped,
                       const Stacks& stacks)
    : input_(input),
      offset_(begin),
      end_(end),
      advised_(stacks.is_first_pass ? begin : end),
      swapped_(swapped),
      stack_size_(stacks.size >= kLeastStack ? stacks.size : 0),
      stack_ahead_(stacks.ahead),
      buffer_(Input::kPieceSize) {}

std::string_view FilePieces::next(bool is_inside_record) {
  first = last = nullptr;
  offset_ += nr_given_;
  start_ += nr_given_;
  nr_read_ -= std::exchange(nr_given_, 0);
  if (stack_size_ != 0 && !is_inside_record) {
    if (const std::string_view record = next_record(); !record.empty()) return record;
  }
  start_ = 0;
  nr_given_ = nr_read_ = std::min<std::uint64_t>(buffer_.size(), end_ - offset_);
  read(0, nr_given_);
  return {buffer_.data(), nr_given_};
}

/// Empty if what comes next is no whole record.
std::string_view FilePieces::next_record() {
  if (end_ - offset_ < kRecordHeaderSize) return {};
  // Reads that skip look random to the kernel, which would not read ahead from a disk.
  for (; advised_ < std::min(end_, offset_ + 16 * Input::kPieceSize); advised_ += Input::kPieceSize)
    input_.will_need(advised_);
  if (start_ > buffer_.size() - kLongestRecord - kHeadSize - stack_ahead_) {
    std::memmove(buffer_.data(), buffer_.data() + start_, nr_read_);
    start_ = 0;
  }
  ensure(kRecordHeaderSize);
  char* const record = buffer_.data() + start_;
  Cursor header({record, kRecordHeaderSize}, swapped_);
  const std::uint32_t type = header.u32();
  header.take(2);
  const std::size_t size = header.u16();
  if (size < kRecordHeaderSize || size > end_ - offset_) return {};
  const bool has_stack = type == PERF_RECORD_SAMPLE && size > stack_size_;
  ensure(has_stack ? size - stack_size_ : size);
  if (nr_read_ + kTailSize < size) {
    first = record + nr_read_;
    last = record + size - kTailSize;
    // The start of the next record comes with the end of this one.
    nr_read_ = std::min<std::uint64_t>(size + kHeadSize + stack_ahead_, end_ - offset_);
    read(start_ + size - kTailSize, nr_read_ - size + kTailSize);
  } else {
    ensure(size);
  }
  nr_given_ = size;
  return {record, size};
}

void FilePieces::ensure(std::size_t size) {
  if (size <= nr_read_) return;
  const std::size_t wanted = std::min<std::uint64_t>(size + kHeadSize + stack_ahead_, end_ - offset_);
  read(start_ + nr_read_, wanted - nr_read_);
  nr_read_ = wanted;
}

// It doubles what there is, so that a deep stack takes few calls.
void FilePieces::fill_until(const char* wanted) {
  const std::ptrdiff_t so_far = first - (buffer_.data() + start_);
  const std::ptrdiff_t size =
      std::min(last - first, std::max<std::ptrdiff_t>(wanted - first + 1024, 2 * so_far));
  read(static_cast<std::size_t>(first - buffer_.data()), static_cast<std::size_t>(size));
  first += size;
}

void FilePieces::read(std::size_t at, std::size_t size) {
  if (input_.read(offset_ + at - start_, std::span(buffer_).subspan(at, size)) != size)
    fail(ErrorCode::truncated, "truncated: the file got shorter while it was read");
}

}  // namespace PERFHIST_NAMESPACE::read::perf
