#pragma once
#include <cstdint>
#include <functional>
#include <memory>

#include "read/base/input.hpp"
#include "read/records/record.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// The samples that have a copy of the user stack.
struct StackSamples {
  std::uint32_t stack_size = 0;   ///< What each has room for.
  std::uint32_t time_offset = 0;  ///< Of its time in the record, or 0 if it has none.
};

/// A stretch of a file's records, in memory. A recording for DWARF unwinding is nearly all copies of stacks,
/// of which little is ever looked at. So there each sample's stack is left as a hole that is filled on
/// demand. To map the file is slower unless it is cached in huge pages, and one that shrinks would raise a
/// signal.
class FilePiece final : private Hole {
 public:
  /// Where the records end, and how they are written.
  struct Source {
    Input& input;
    std::uint64_t end;
    bool swapped;
    StackSamples samples;
  };
  /// The hole is null if all of the record has been read. It can be filled only during the visit.
  using Visit = std::function<void(const Record&, Hole*)>;

  static constexpr std::size_t kMostSize = std::size_t{1} << 20;

  explicit FilePiece(const Source& source);

  void read_whole(std::uint64_t begin, std::uint64_t end);

  /// Reads the records that start from `begin` to before `end`, with `stack_ahead` bytes of each stack. It
  /// stops at one that is damaged, or that does not lead straight to the next.
  void read_with_holes(std::uint64_t begin, std::uint64_t end, std::uint32_t stack_ahead, const Visit& visit);

  /// Where a sample with a stack seems to start, soon after `begin`; `end` if there is none nearby.
  std::uint64_t guess_sample(std::uint64_t begin, std::uint64_t end);

  std::uint64_t begin() const { return begin_; }
  std::string_view bytes() const { return {buffer_.get(), size_}; }

 private:
  void fill_until(const char* wanted) override;
  /// Reads into the buffer, from the place in the file that belongs there.
  void read(std::size_t from, std::size_t until);

  Source source_;
  std::unique_ptr<char[]> buffer_;
  std::uint64_t begin_ = 0;
  std::size_t size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::read::perf
