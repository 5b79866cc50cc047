#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "objects/base/bytes.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Where functions start and end, by the entries of `.eh_frame`, which stripping keeps. libdw tells the
/// bounds only of one row of an entry.
class FrameBounds {
 public:
  FrameBounds() = default;
  /// The section is loaded at `address`. Entries from the first damaged one on are left out.
  FrameBounds(Bytes section, std::uint64_t address, std::size_t word_size);

  std::optional<std::uint64_t> start_of(std::uint64_t address) const;
  /// The end of the function that starts at `start`.
  std::uint64_t end_of(std::uint64_t start) const;
  std::size_t bytes() const { return ranges_.capacity() * sizeof(Range); }

 private:
  struct Range {
    std::uint64_t start, end;
  };

  const Range* find(std::uint64_t address) const;

  std::vector<Range> ranges_;  // By start.
};

}  // namespace PERFHIST_NAMESPACE::objects
