#pragma once
#include <cstdint>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// How many paths ahead a loop prefetches. Frames lie all over memory, and fetching them is most of the work.
inline constexpr std::size_t kPathsAhead = 8;

/// One row's chain.
struct Path {
  const LocationId* leaf_first = nullptr;
  std::uint32_t depth = 0;
  std::uint32_t row_class =
      0;  ///< Rows are of one class if their keys, other than those of frames, are equal.
  std::uint32_t own_entry = kNone;
  std::uint32_t shared = 0;  ///< Once sorted: how many frames from the root it shares with the path before.
  Weight weight;             ///< Once summed: the weight of all paths before this one.

  std::span<const LocationId> frames() const { return {leaf_first, depth}; }
  /// Counting from the root.
  const LocationId& at(std::uint32_t position) const { return leaf_first[depth - 1 - position]; }
  void prefetch(std::uint32_t position) const {
    if (position < depth) prefetch_line(leaf_first + (depth - 1 - position));
  }
};

}  // namespace PERFHIST_NAMESPACE::detail
