#pragma once
#include <cstdint>
#include <vector>

#include "read/base/input.hpp"
#include "read/perf/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Reads the records of a file piece by piece. A recording for DWARF unwinding is nearly all copies of
/// stacks, of which little is ever looked at. So there a piece is one record, and a sample's stack is left as
/// a hole that is filled on demand. Mapping the file would do the same, but one that shrinks would raise a
/// signal.
class FilePieces final : public Hole {
 public:
  struct Stacks {
    std::uint32_t size = 0;      ///< What each sample has room for.
    std::uint32_t ahead = 0;     ///< How much of that to read at once.
    bool is_first_pass = false;  ///< The file may not be in memory yet.
  };

  FilePieces(Input& input, std::uint64_t begin, std::uint64_t end, bool swapped, const Stacks& stacks);

  /// Empty at the end. It lasts until the next call. `is_inside_record` says whether the last piece ended in
  /// one.
  std::string_view next(bool is_inside_record);
  /// Null unless the latest piece is a sample with a hole.
  Hole* hole() { return first < last ? this : nullptr; }

  void fill_until(const char* wanted) override;

 private:
  std::string_view next_record();
  /// Reads into the buffer at `at`, from the place in the file that belongs there.
  void read(std::size_t at, std::size_t size);
  void ensure(std::size_t size);

  Input& input_;
  std::uint64_t offset_, end_, advised_;  // `offset_` is that of `buffer_[start_]`.
  bool swapped_;
  std::uint32_t stack_size_, stack_ahead_;
  std::vector<char> buffer_;
  std::size_t start_ = 0, nr_read_ = 0, nr_given_ = 0;  // These two count from `start_`.
};

}  // namespace PERFHIST_NAMESPACE::read::perf
