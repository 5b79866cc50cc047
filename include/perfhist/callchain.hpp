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
  Frame frame(std::uint32_t node, std::uint32_t index) const {
    const std::size_t place = tree_.first_frame[node] + index;
    if (tree_.frames.empty()) return tree_.named_frames[place];
    return detail::Access::data(hists_).shown_frame(tree_.frames[place].location);
  }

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
PERFHIST_FUNCTION Result<Callchain> create_callchain(const Hists& hists, std::uint32_t entry,
                                                     const CallchainOptions& options = {});

}  // namespace PERFHIST_NAMESPACE

#ifdef PERFHIST_WITH_BODIES
#include "perfhist/detail/snapshot/tree_builder.hpp"

namespace PERFHIST_NAMESPACE {
namespace detail {

inline Status check_callchain(const Hists& hists, std::uint32_t entry, std::uint32_t nr_entries,
                              const CallchainOptions& options) {
  if (!Access::data(hists).options.callchains)
    return {ErrorCode::not_kept, "the hists was made without callchains"};
  if (entry >= nr_entries) return {ErrorCode::invalid, "entry " + std::to_string(entry) + " is out of range"};
  const bool is_share = options.min_percent >= 0 && options.min_percent <= 100;
  return is_share ? Status() : Status(ErrorCode::invalid, "a callchain's min_percent must be from 0 to 100");
}

}  // namespace detail

PERFHIST_FUNCTION Result<Callchain> create_callchain(const Hists& hists, std::uint32_t entry,
                                                     const CallchainOptions& options) {
  PERFHIST_TRY(detail::check_callchain(hists, entry, hists.size(), options));
  const detail::HistsData& data = detail::Access::data(hists);
  return detail::Access::make<Callchain>(
      hists, hists, detail::TreeBuilder(data, options).build(data.listing[entry]), hists.faded(entry));
}

}  // namespace PERFHIST_NAMESPACE
#endif
