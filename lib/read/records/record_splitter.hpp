#pragma once
#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Cuts bytes, which come in pieces of any size, into records. Only one that straddles two pieces is copied.
class RecordSplitter {
 public:
  RecordSplitter(std::uint64_t offset, bool swapped) : offset_(offset), swapped_(swapped) {}

  /// Calls `visit(Record&)` for each record that `piece` completes. If that throws, or a record is
  /// damaged, `offset()` is that record's.
  template <typename Visit>
  void feed(std::string_view piece, const Visit& visit) {
    while (!piece.empty()) {
      if (to_skip_ != 0) {
        const std::size_t skipped = std::min<std::uint64_t>(to_skip_, piece.size());
        if (is_in_tracing_data_) tracing_data_->append(piece.substr(0, skipped));
        piece.remove_prefix(skipped);
        to_skip_ -= skipped;
        offset_ += skipped;
      } else if (const std::size_t size = partial_.empty() ? size_of(piece) : 0;
                 size != 0 && size <= piece.size()) {
        deliver({piece.data(), size}, visit);
        piece.remove_prefix(size);
      } else if (extend_partial(piece)) {
        deliver(partial_, visit);
        partial_.clear();
      }
    }
  }

  /// Has the tracing data of a stream put here, and not passed over.
  void keep_tracing_data(std::string& bytes) { tracing_data_ = &bytes; }

  /// Where the next record starts.
  std::uint64_t offset() const { return offset_; }
  /// The bytes so far of a record that is not yet whole.
  std::string_view partial() const { return partial_; }
  bool is_inside_record() const { return !partial_.empty() || to_skip_ != 0; }

 private:
  /// 0 if the header is not all there.
  [[gnu::always_inline]] std::size_t size_of(std::string_view bytes) const {
    if (bytes.size() < kRecordHeaderSize) return 0;
    const std::size_t size = RecordHeader(bytes.data(), swapped_).size;
    if (size < kRecordHeaderSize) fail_for_size(size);
    return size;
  }

  [[noreturn, gnu::cold, gnu::noinline]] static void fail_for_size(std::size_t size) {
    fail(ErrorCode::format, "damaged: its size is " + std::to_string(size));
  }

  /// Moves bytes from `piece` to the partial record. Returns whether the record is then whole.
  bool extend_partial(std::string_view& piece) {
    const std::size_t wanted = std::max(kRecordHeaderSize, size_of(partial_)) - partial_.size();
    partial_.append(piece.substr(0, wanted));
    piece.remove_prefix(std::min(wanted, piece.size()));
    return size_of(partial_) == partial_.size();
  }

  template <typename Visit>
  void deliver(std::string_view bytes, const Visit& visit) {
    const RecordHeader header(bytes.data(), swapped_);
    Record record{header.type,
                  header.misc,
                  swapped_,
                  {bytes.data() + kRecordHeaderSize, bytes.size() - kRecordHeaderSize},
                  offset_};
    if (header.has_data_after()) [[unlikely]]
      expect_data_after(record);
    visit(record);
    offset_ += bytes.size();
  }

  [[gnu::noinline]] void expect_data_after(const Record& record) {
    to_skip_ = record.type == kRecordAuxtrace ? record.fields().u64() : record.fields().u32();
    is_in_tracing_data_ = record.type == kRecordTracingData && tracing_data_ != nullptr;
    if (!is_in_tracing_data_) return;
    if (to_skip_ > kMostTracingData) fail(ErrorCode::limit, "its tracing data passes the limit of 64 MiB");
    tracing_data_->clear();
  }

  std::string* tracing_data_ = nullptr;
  bool is_in_tracing_data_ = false;
  std::uint64_t offset_;
  bool swapped_;
  std::string partial_;
  std::uint64_t to_skip_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
