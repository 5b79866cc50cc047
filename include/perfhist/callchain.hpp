#pragma once
#include <cstdint>
#include <span>
#include <utility>

#include "perfhist/callchain_node.hpp"
#include "perfhist/detail/tree_builder.hpp"
#include "perfhist/hists.hpp"

namespace perfhist {

/// One entry's call tree: a prefix tree with compressed paths. An immutable snapshot.
class Callchain {
 public:
  /// Depth first, hottest sibling first.
  std::span<const CallchainNode> nodes() const { return tree_.nodes; }

  /// A node's frames, in the hists' chain order. Only what the frame key compares is filled in.
  Frame frame(std::uint32_t node, std::uint32_t index) const {
    const detail::HistsData& data = detail::Access::data(hists_);
    return detail::shown_frame(data.tables, data.options.view.frame_key, tree_.frames_of(node)[index]);
  }

 private:
  friend struct detail::Access;
  Callchain(Hists hists, detail::Tree tree) : hists_(std::move(hists)), tree_(std::move(tree)) {}

  Hists hists_;
  detail::Tree tree_;
};

/// Builds an entry's tree, down to the threshold. Only reads the hists.
inline Result<Callchain> create_callchain(const Hists& hists, std::uint32_t entry,
                                          const CallchainOptions& options = {}) {
  const detail::HistsData& data = detail::Access::data(hists);
  if (!data.options.callchains) return Status{ErrorCode::not_kept, "the hists was made without callchains"};
  if (entry >= hists.size())
    return Status{ErrorCode::invalid, "entry " + std::to_string(entry) + " is out of range"};
  if (const bool is_share = options.threshold >= 0 && options.threshold <= 100; !is_share) {
    return Status{ErrorCode::invalid, "a callchain threshold must be from 0 to 100"};
  }
  return detail::Access::make<Callchain>(hists,
                                         detail::TreeBuilder(data, options).build(data.listing[entry]));
}

}  // namespace perfhist
