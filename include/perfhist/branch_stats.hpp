#pragma once
#include <cstdint>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE {

/// What the branches at one frame of a branch history did. A source has cycles and iterations, and a target
/// has the other figures.
struct BranchStats {
  /// Bits of `flags`. A frame that is neither source nor target belongs to the sample's stack. The other bits
  /// are set for branches of a known type, and a direction only for conditional ones.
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

}  // namespace PERFHIST_NAMESPACE
