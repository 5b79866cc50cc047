#pragma once
#include <atomic>
#include <vector>

#include "perfhist/callchain.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Each frame of a stack has a row, and each row a tree with the rest of that stack, so the trees of a deep
/// stack grow with its square. Once the trees of one table have shown enough frames that lie deeper than is
/// usual, the later ones are cut short.
class TreeAllowance {
 public:
  explicit TreeAllowance(const CallchainOptions& options) : options_(options) {}

  /// For the next tree. Any thread may ask.
  CallchainOptions options() const {
    CallchainOptions options = options_;
    if (is_spent()) options.max_depth = kDepthOfCut;
    return options;
  }
  bool is_spent() const { return left_ < 0; }

  /// Call it for each tree, in the order in which they are shown.
  void spend_on(const Callchain& tree) {
    if (is_spent()) return;
    for (const CallchainNode& node : tree.nodes()) {
      depths_.resize(node.depth);
      const std::int64_t depth = (depths_.empty() ? 0 : depths_.back()) + node.nr_frames;
      depths_.push_back(depth);
      // Indenting a line by two more levels takes about as much text as a frame does.
      if (depth > kUsualDepth)
        left_ -= std::min<std::int64_t>(node.nr_frames, depth - kUsualDepth) * (1 + node.depth / 2);
    }
  }

 private:
  static constexpr std::int64_t kUsualDepth = 256;
  static constexpr std::uint32_t kDepthOfCut = 16;

  CallchainOptions options_;
  std::atomic<std::int64_t> left_ = 1'000'000;
  std::vector<std::int64_t> depths_;  // In frames, of the nodes of the present path.
};

}  // namespace PERFHIST_NAMESPACE::write
