#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/branch_stats.hpp"
#include "perfhist/callchain_node.hpp"
#include "perfhist/detail/store/ids.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct TreeFrame {
  LocationId location;
  std::uint32_t branch;  ///< In `Tree::branches`, if there are any.
};

struct Tree {
  std::vector<CallchainNode> nodes = {};      ///< Depth first.
  std::vector<std::size_t> first_frame = {};  ///< By node.
  std::vector<TreeFrame> frames = {};
  std::vector<Frame> named_frames = {};  ///< In place of `frames`, in a tree of changes.
  std::vector<BranchStats> branches = {};

  std::span<const TreeFrame> frames_of(std::uint32_t node) const {
    return std::span(frames).subspan(first_frame[node], nodes[node].nr_frames);
  }
};

}  // namespace PERFHIST_NAMESPACE::detail
