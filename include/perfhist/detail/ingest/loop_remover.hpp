#pragma once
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
  std::span<const Step> remove_loops(std::span<const Branch> branches);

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
  static Step& closer_of(std::span<Step> body);

  /// Sums the last `size` steps into the loop of `length` steps before them.
  void fold(std::size_t length, std::size_t size);

  std::vector<Step> steps_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/loop_remover.ipp"
#endif
