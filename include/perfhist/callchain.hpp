#pragma once
#include <cstdint>
#include <span>
#include <utility>

#include "perfhist/branch_stats.hpp"
#include "perfhist/callchain_node.hpp"
#include "perfhist/detail/snapshot/tree.hpp"
#include "perfhist/hists.hpp"

namespace PERFHIST_NAMESPACE {

/// One entry's call tree: a prefix tree with compressed paths. An immutable snapshot.
class Callchain {
 public:
  /// A node with its frames. It must not outlive the `Callchain` that it came from.
  struct Item : CallchainNode {
    Frame frame(std::uint32_t position = 0) const { return callchain->frame(index, position); }

    const Callchain* callchain = nullptr;
    std::uint32_t index = 0;
  };

  Item operator[](std::uint32_t index) const { return {tree_.nodes[index], this, index}; }
  detail::IndexIterator<Callchain, Item> begin() const { return {*this, 0}; }
  detail::IndexIterator<Callchain, Item> end() const {
    return {*this, static_cast<std::uint32_t>(tree_.nodes.size())};
  }

  /// The part of the entry that has lost its callers to decay, and so is in no node.
  const Weight& faded() const { return faded_; }

  /// Depth first, hottest sibling first.
  std::span<const CallchainNode> nodes() const { return tree_.nodes; }

  /// A node's frames, in the hists' chain order. Only what the frame key compares is filled in; by address or
  /// srcline that includes the file's base name and the line.
  Frame frame(std::uint32_t node, std::uint32_t index) const;

  /// All zeros unless the hists is of `Table::histories`.
  BranchStats branch(std::uint32_t node, std::uint32_t index) const {
    if (tree_.branches.empty()) return {};
    return tree_.branches[tree_.frames[tree_.first_frame[node] + index].branch];
  }

 private:
  friend struct detail::Access;
  Callchain(Hists hists, Hists baseline, detail::Tree tree, const Weight& faded)
      : hists_(std::move(hists)), baseline_(std::move(baseline)), tree_(std::move(tree)), faded_(faded) {}

  Hists hists_, baseline_;  // These keep the frames' texts alive.
  detail::Tree tree_;
  Weight faded_;
};

/// Builds an entry's tree, down to `min_percent`. Only reads the hists.
Result<Callchain> create_callchain(const Hists& hists, std::uint32_t entry,
                                   const CallchainOptions& options = {});

namespace detail {
Status check_callchain(const Hists& hists, std::uint32_t entry, std::uint32_t nr_entries,
                       const CallchainOptions& options);
}

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/callchain.ipp"
#endif
