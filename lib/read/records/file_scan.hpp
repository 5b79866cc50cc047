#pragma once
#include <algorithm>
#include <cstdint>
#include <deque>
#include <vector>

#include "read/records/file_piece.hpp"
#include "read/records/record_source.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Where a piece's first record lies, among the bytes and among the records. The first pass finds it out.
struct PieceStart {
  std::uint64_t offset = UINT64_MAX, serial = 0;
};

/// One pass over the records of one file. Threads `load` pieces in any order, and `feed` them in order.
///
/// Only the records before it tell where a piece's first one starts. To leave holes without waiting for them,
/// the first pass guesses. `feed` checks the guess, and reads by itself whatever no piece has.
class FileScan {
 public:
  /// `starts` is empty for the first pass, which fills it.
  FileScan(const FilePiece::Source& source, std::uint64_t begin, std::uint64_t first_serial,
           std::size_t nr_buffers, std::vector<PieceStart>& starts)
      : source_(source),
        begin_(begin),
        fed_(begin),
        starts_(starts),
        is_first_(starts.empty()),
        records_(begin, source.swapped, first_serial) {
    starts_.resize(has_holes() ? nr_pieces() : 0);
    while (pieces_.size() < std::min(nr_buffers, nr_pieces())) pieces_.emplace_back(source);
  }

  std::size_t nr_pieces() const { return (source_.end - begin_ + piece_size() - 1) / piece_size(); }
  std::uint64_t piece_size() const { return has_holes() ? FilePiece::kMostSize : 2 * Input::kPieceSize; }
  bool has_holes() const { return source_.samples.stack_size >= kLeastStackForHoles; }
  const RecordSource& records() const { return records_; }

  /// In a later pass, `visit` sees the records that were read with holes.
  void load(std::size_t buffer, std::size_t index, std::uint32_t stack_ahead, const FilePiece::Visit& visit) {
    FilePiece& piece = pieces_[buffer];
    const std::uint64_t begin = start_of(index), end = start_of(index + 1);
    if (!has_holes()) return piece.read_whole(begin, end);
    if (is_first_) {
      // Reads that skip look random to the kernel, which would not read ahead from a disk.
      source_.input.will_need(index == 0 ? begin : start_of(index + 2), start_of(index + 3));
      return piece.read_with_holes(piece.guess_sample(begin, end), end, 0, nullptr);
    }
    std::uint64_t serial = starts_[index].serial;
    piece.read_with_holes(std::min(starts_[index].offset, end), end, stack_ahead,
                          [&](Record record, Hole* hole) {
                            record.serial = serial++;
                            visit(record, hole);
                          });
  }

  /// Calls `visit(record)` for the records up to the end of the piece that is in the buffer.
  template <typename Visit>
  void feed(std::size_t buffer, std::size_t index, const Visit& visit) {
    const FilePiece& piece = pieces_[buffer];
    bool is_used = false;
    while (fed_ < start_of(index + 1)) {
      const bool can_skip = has_holes() && !records_.is_inside_record();
      if (can_skip && is_first_ && starts_[index].offset == UINT64_MAX)
        starts_[index] = {fed_, records_.serial()};
      std::string_view bytes;
      if (fed_ == piece.begin() && !is_used && can_skip == has_holes()) {
        bytes = piece.bytes();
        is_used = true;
      } else {
        const std::uint64_t end = fed_ < piece.begin() ? piece.begin() : start_of(index + 1);
        if (!spare_) spare_.emplace(source_);
        if (can_skip && is_first_) spare_->read_with_holes(fed_, end, 0, nullptr);
        if (!can_skip || !is_first_ || spare_->bytes().empty())
          spare_->read_whole(fed_, std::min(fed_ + Input::kPieceSize, end));
        bytes = spare_->bytes();
      }
      fed_ += bytes.size();
      records_.feed(bytes, visit);
    }
  }

 private:
  /// With less, to copy a stack costs no more than the system call that would pass over it.
  static constexpr std::uint32_t kLeastStackForHoles = 8192;

  std::uint64_t start_of(std::size_t index) const {
    return std::min(begin_ + index * piece_size(), source_.end);
  }

  FilePiece::Source source_;
  std::uint64_t begin_, fed_;
  std::vector<PieceStart>& starts_;
  bool is_first_;
  RecordSource records_;
  std::deque<FilePiece> pieces_;  // By buffer.
  std::optional<FilePiece> spare_;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
