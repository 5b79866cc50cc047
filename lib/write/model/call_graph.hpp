#pragma once
#include <memory>

#include "perfhist/callchain_node.hpp"
#include "perfhist/report_options.hpp"
#include "write/base/analysis.hpp"
#include "write/base/short_names.hpp"

namespace PERFHIST_NAMESPACE::write {

using Layout = CallGraphOptions::Layout;

/// `CallGraphOptions`, with no default left open.
struct CallGraph {
  Layout layout = Layout::graph;
  CallGraphOptions::Value value = CallGraphOptions::Value::percent;
  bool shows_changes = false;  ///< The trees are those of a diff.
  bool branches = false;
  FrameKey key = FrameKey::function;
  double threshold = 0;
  std::uint32_t limit = 0;
  /// Null for whole names. A table shares it with its trees, so that a function has one name.
  std::shared_ptr<ShortNames> names = {};

  bool is_flat() const { return layout == Layout::flat || layout == Layout::folded; }
  CallchainOptions options() const {
    const CallchainMode of_tree = layout == Layout::fractal ? CallchainMode::fractal : CallchainMode::graph;
    return {is_flat() ? CallchainMode::flat : of_tree, threshold, limit};
  }
};

}  // namespace PERFHIST_NAMESPACE::write
