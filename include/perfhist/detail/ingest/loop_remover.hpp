#pragma once
#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include "perfhist/detail/store/branch_sums.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Keeps one trip of each loop in a branch stack, nested loops included, and sums the other trips into it.
class LoopRemover {
 public:
  struct Step {
    Branch branch;
    BranchSums sums;
    std::size_t loop_length = 0;  ///< In steps, if this branch closes a loop; otherwise 0.
  };

  /// Newest first, as `branches` are. The result lasts until the next call.
  std::span<const Step> remove_loops(std::span<const Branch> branches) {
    steps_.clear();
    for (const Branch& branch : branches) {
      const auto has = [&](std::uint32_t flag) { return (branch.flags & flag) != 0 ? 1.0 : 0.0; };
      steps_.push_back(
          {branch,
           {1, 1, static_cast<double>(branch.cycles), has(Branch::kMispredicted), has(Branch::kAbort)}});
      for (std::size_t length = 1; 2 * length <= steps_.size(); ++length) {
        if (repeats(length, length)) fold(length, length);
      }
    }
    // The oldest branches may be part of a trip, which is folded too.
    for (std::size_t length = 2; length < steps_.size(); ++length) {
      std::size_t part = 0;
      while (part < length && part + length < steps_.size() && agree(steps_.size() - 1 - part, length))
        ++part;
      if (part > 0) fold(length, part);
    }
    return steps_;
  }

 private:
  bool agree(std::size_t index, std::size_t distance) const {
    const Branch &a = steps_[index].branch, &b = steps_[index - distance].branch;
    return a.from == b.from && a.to == b.to;
  }

  /// Whether the last `size` steps are the same as those `distance` before them.
  bool repeats(std::size_t distance, std::size_t size) const {
    for (std::size_t index = steps_.size(); index-- > steps_.size() - size;) {
      if (!agree(index, distance)) return false;
    }
    return true;
  }

  /// The step that carries a loop's count of iterations. It is the one that already does so for a loop of
  /// this length, or else the shortest backward branch that does so for no other loop.
  static Step& closer_of(std::span<Step> body) {
    const auto rank = [&](const Step& step) {
      const bool is_free_and_backward = step.loop_length == 0 && step.branch.to <= step.branch.from;
      return std::tuple(step.loop_length != body.size(), !is_free_and_backward,
                        step.branch.from - step.branch.to);
    };
    return *std::min_element(body.begin(), body.end(),
                             [&](const Step& a, const Step& b) { return rank(a) < rank(b); });
  }

  /// Sums the last `size` steps into the loop of `length` steps before them.
  void fold(std::size_t length, std::size_t size) {
    const std::span<Step> body = std::span(steps_).subspan(steps_.size() - size - length, length);
    Step& closer = closer_of(body);
    const double runs = closer.sums[kRuns];
    for (std::size_t index = 0; index < size; ++index) {
      const Step& copy = steps_[steps_.size() - size + index];
      for (std::size_t sum = 0; sum < kNrBranchSums; ++sum) body[index].sums[sum] += copy.sums[sum];
      body[index].loop_length = std::max(body[index].loop_length, copy.loop_length);
    }
    closer.sums[kRuns] = runs;
    if (closer.sums[kVisits] > runs) {
      closer.loop_length = length;
      closer.sums[kLoopTrips] = closer.sums[kVisits];
      closer.sums[kLoopCycles] = 0;
      for (const Step& step : body) closer.sums[kLoopCycles] += step.sums[kCycles];
    }
    steps_.resize(steps_.size() - size);
  }

  std::vector<Step> steps_;
};

}  // namespace PERFHIST_NAMESPACE::detail
