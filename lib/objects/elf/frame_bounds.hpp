#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "unwind/table.hpp"

namespace PERFHIST_NAMESPACE::objects {

/// Where functions start and end, by the entries of `.eh_frame`, which stripping keeps.
class FrameBounds {
 public:
  FrameBounds() = default;
  /// Entries from the first whose length is damaged on are left out.
  explicit FrameBounds(unwind::Table section);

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
