#pragma once
#include <cstdint>

namespace perfhist {

/// What the branches at one frame of a branch history did. The first three are a source's.
struct BranchStats {
  /// Bits of `flags`. A frame with neither of the first two is one of the stack. The others describe branches
  /// of a known type, and the directions only conditional ones.
  static constexpr std::uint32_t kSource = 1, kTarget = 2, kForward = 4, kBackward = 8, kCross4K = 16,
                                 kCross2M = 32;

  double cycles = 0;            ///< The mean for each visit.
  double iterations = 0;        ///< If it closes a loop, the mean number of trips; otherwise 0.
  double iteration_cycles = 0;  ///< The mean for each trip.
  double predicted = 0;         ///< The share of visits that were not mispredicted, where 1 is all.
  double aborted = 0;
  std::uint32_t types = 0;  ///< Bit N is set if type N was seen, for N above 0.
  std::uint32_t flags = 0;
};

}  // namespace perfhist
