#include "analysis/base/path_walker.hpp"

namespace PERFHIST_NAMESPACE::analysis {

std::optional<std::uint32_t> find_self(std::span<const std::uint32_t> chain, std::size_t nr_inlined,
                                       std::uint32_t self) {
  for (std::uint32_t nr_after = 0; nr_after <= nr_inlined && nr_after < chain.size(); ++nr_after) {
    if (chain[chain.size() - 1 - nr_after] == self) return nr_after;
  }
  return std::nullopt;
}

std::uint32_t PathWalker::self_of(std::uint32_t entry) {
  const std::uint32_t self = function_of(entry);
  ids_.note_frame(self, hists_.key(entry, 1).inlined);
  return self;
}

void PathWalker::walk(std::uint32_t entry, bool has_chains, const Visit& visit) {
  const std::uint32_t self = self_of(entry);
  const Weight value = hists_.entry(entry).self;
  // The samples that came with an empty chain, or have lost it to decay.
  Path rest{{&self, 1}, 0, value.count, value.period};
  if (has_chains) {
    walk_tree(must(create_callchain(hists_, entry)), self, [&](const Path& path) {
      rest.count -= path.count;
      rest.period -= path.period;
      visit(path);
    });
  }
  if (rest.count != 0 || rest.period != 0) visit(rest);
}

FrameIds::Known FrameIds::look_up(const Frame& frame) {
  const std::uint32_t id = ids_.of(frame.function, frame.dso);
  ids_.note_frame(id, frame.inlined);
  return {frame.function.data(), frame.dso.data(), frame.inlined, id};
}

void PathWalker::walk_tree(const Callchain& tree, std::uint32_t self, const Visit& visit) {
  std::vector<std::size_t> sizes{0};  // Of the chain, above each open node.
  for (const Callchain::Item& node : tree) {
    sizes.resize(node.depth + 1);
    chain_.resize(sizes.back());
    is_inlined_.resize(sizes.back());
    for (std::uint32_t at = 0; at < node.nr_frames; ++at) {
      const Frame frame = node.frame(at);
      chain_.push_back(frame_ids_.of(frame));
      is_inlined_.push_back(frame.inlined);
    }
    sizes.push_back(chain_.size());
    if (node.hit == Weight()) continue;

    const auto nr_inlined = std::find(is_inlined_.rbegin(), is_inlined_.rend(), false) - is_inlined_.rbegin();
    const auto nr_after_self = find_self(chain_, static_cast<std::size_t>(nr_inlined), self);
    if (!nr_after_self) chain_.push_back(self);
    visit({chain_, nr_after_self.value_or(0), node.hit.count, node.hit.period});
  }
}

}  // namespace PERFHIST_NAMESPACE::analysis
