#pragma once
#include <cstdint>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

enum class CallchainMode : std::uint8_t {
  graph,    ///< A tree. Shares are of the hists' base.
  fractal,  ///< A tree. Shares are of the parent's total, or at the top of the entry's.
  flat,     ///< A node for each whole path, with no children: perf's flat and folded.
};

struct CallchainOptions {
  CallchainMode mode = CallchainMode::graph;
  double min_percent = 0;       ///< Leave out nodes whose share is under this percentage.
  std::uint32_t limit = 0;      ///< The most children of any node, and the most top nodes; 0 for all.
  std::uint32_t max_depth = 0;  ///< The most frames on a path from the top; 0 for all.
};

/// A run of frames that ends where chains part or one ends.
struct CallchainNode {
  Weight hit = {};           ///< Of the chains that end here.
  Weight children_hit = {};  ///< Of the chains that go further, whether their nodes are kept or not.
  std::int64_t base = 0;     ///< The period that its share is of.
  std::uint32_t parent = kNone;
  std::uint32_t depth = 0;  ///< 0 at the top.
  std::uint32_t nr_children = 0;
  std::uint32_t nr_frames = 0;
  /// In a tree of changes: the node's total period in the baseline, and the base there.
  std::int64_t baseline_total = 0;
  std::int64_t baseline_base = 0;
  bool is_cut = false;  ///< Some of its chains go on past `max_depth`.

  Weight total() const { return hit + children_hit; }
};

}  // namespace PERFHIST_NAMESPACE
