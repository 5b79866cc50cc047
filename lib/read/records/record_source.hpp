#pragma once
#include <optional>

#include "codec/codec.hpp"
#include "read/records/record_splitter.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The records of one file or stream, with those inside compressed records in their place.
class RecordSource {
 public:
  RecordSource(std::uint64_t offset, bool swapped, std::uint64_t first_serial = 1)
      : plain_(offset, swapped), unpacked_(0, swapped), serial_(first_serial) {}

  /// As `RecordSplitter::feed`. If it throws, `serial()` is that of the record at fault.
  template <typename Visit>
  void feed(std::string_view piece, const Visit& visit) {
    plain_.feed(piece, [&](Record& record) {
      record.serial = serial_;
      visit(record);
      ++serial_;
      if (record.type == kRecordCompressed || record.type == kRecordCompressed2) [[unlikely]] {
        unpack(record, visit);
      }
    });
  }

  void keep_tracing_data(std::string& bytes) { plain_.keep_tracing_data(bytes); }

  const RecordSplitter& plain() const { return plain_; }
  std::uint64_t offset() const { return plain_.offset(); }
  std::uint64_t serial() const { return serial_; }
  bool is_inside_record() const { return plain_.is_inside_record() || unpacked_.is_inside_record(); }

 private:
  /// All compressed records of a file are one zstd stream, and a record may straddle two of them.
  template <typename Visit>
  [[gnu::noinline]] void unpack(const Record& packed, const Visit& visit) {
    constexpr std::uint64_t kMostOfOneRecord = std::uint64_t{256} << 20;
    if (!zstd_) zstd_ = take(codec::zstd_decoder());
    Cursor fields = packed.fields();
    const std::string_view data =
        packed.type == kRecordCompressed2 ? fields.take(fields.u64()) : packed.payload;
    std::uint64_t size = 0;
    check(zstd_->feed(data, [&](std::string_view bytes) {
      size += bytes.size();
      if (size > kMostOfOneRecord)
        fail(ErrorCode::limit, "it decompresses to more than the limit of 256 MiB");
      unpacked_.feed(bytes, [&](Record& record) {
        record.offset = packed.offset;
        record.serial = serial_;
        visit(record);
        ++serial_;
      });
    }));
  }

  RecordSplitter plain_, unpacked_;
  std::unique_ptr<codec::Stream> zstd_;
  std::uint64_t serial_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
