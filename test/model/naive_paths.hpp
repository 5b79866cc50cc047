#pragma once
// The model of callchain trees and streams.
#include "naive_hists.hpp"

namespace model {

using Chains = std::map<Frames, Tally>;

/// Paths of equal heat ascend by this: names, then unresolved places. A prefix comes first.
inline std::vector<Key> names_of(const Frames& frames) {
  std::vector<Key> names;
  for (const Frame& frame : frames) {
    names.push_back({.unknown = frame.function.empty(), .text = frame.function, .address = frame.address});
  }
  return names;
}

inline std::int64_t total(const Node& node) { return node.hit.period + node.children_hit.period; }
inline std::int64_t heat(const Node& node) { return std::abs(total(node)); }

/// A node for each distinct first frame, with the chains that continue past it.
inline std::vector<std::pair<Node, Chains>> split(const Chains& chains) {
  std::map<Frame, Chains> groups;
  for (const auto& [frames, tally] : chains) groups[frames[0]][frames] = tally;
  std::vector<std::pair<Node, Chains>> nodes;
  for (const auto& [first, group] : groups) {
    auto& [node, rest] = nodes.emplace_back();
    node.frames = group.begin()->first;
    for (const auto& [frames, tally] : group) {
      const auto parting =
          std::mismatch(node.frames.begin(), node.frames.end(), frames.begin(), frames.end());
      node.frames.erase(parting.first, node.frames.end());
    }
    for (const auto& [frames, tally] : group) {
      (frames == node.frames ? node.hit : node.children_hit) += tally;
      if (frames != node.frames) rest[{frames.begin() + std::ssize(node.frames), frames.end()}] = tally;
    }
  }
  return nodes;
}

inline bool reaches_threshold(const Node& node, const TreeOptions& options) {
  const std::int64_t rounding = options.mode == PH_CALLCHAIN_FRACTAL ? 999 : 0;
  return heat(node) >= (std::abs(node.base) * options.threshold_permille + rounding) / 1000;
}

inline void add_subtree(std::vector<Node>& tree, const Chains& chains, std::uint32_t parent,
                        std::int64_t base, const TreeOptions& options) {
  std::map<std::pair<std::int64_t, std::vector<Key>>, std::pair<Node, Chains>> siblings;
  for (const auto& [node, rest] : split(chains))
    siblings[{-heat(node), names_of(node.frames)}] = {node, rest};
  std::uint32_t nr_kept = 0;
  for (auto& [rank, sibling] : siblings) {
    auto& [node, rest] = sibling;
    node.base = base;
    if (!reaches_threshold(node, options) || (options.limit != 0 && nr_kept == options.limit)) break;
    ++nr_kept;
    if (parent != PH_NONE) {
      node.parent = parent;
      node.depth = tree[parent].depth + 1;
      ++tree[parent].nr_children;
    }
    tree.push_back(node);
    add_subtree(tree, rest, static_cast<std::uint32_t>(tree.size() - 1),
                options.mode == PH_CALLCHAIN_FRACTAL ? total(node) : base, options);
  }
}

inline std::vector<Node> flat_paths(const Chains& chains, std::int64_t base, const TreeOptions& options) {
  const Key after_any_frame{.unknown = true, .number = 1};
  std::map<std::pair<std::int64_t, std::vector<Key>>, Node> ranked;
  for (const auto& [frames, tally] : chains) {
    const Node node{.frames = frames, .hit = tally, .base = base};
    std::vector<Key> names = names_of(frames);
    names.push_back(after_any_frame);
    if (tally.period != 0 && reaches_threshold(node, options)) ranked[{-heat(node), names}] = node;
  }
  std::vector<Node> paths;
  for (const auto& [rank, node] : ranked) {
    if (options.limit == 0 || paths.size() < options.limit) paths.push_back(node);
  }
  return paths;
}

/// Depth first, hottest sibling first.
inline std::vector<Node> naive_tree(const NaiveEntry& found, std::int64_t base, const TreeOptions& options) {
  if (options.mode == PH_CALLCHAIN_FLAT) return flat_paths(found.chains, base, options);
  if (options.mode == PH_CALLCHAIN_FRACTAL) base = found.entry.children.period;
  std::vector<Node> tree;
  add_subtree(tree, found.chains, PH_NONE, base, options);
  return tree;
}

inline Streams naive_streams(const Profile& profile, std::uint32_t max_streams, const View& view) {
  const std::vector<Row> rows = rows_of(profile, view);
  const Totals totals = totals_of(rows);
  Chains paths;
  for (const Row& row : rows) {
    if (row.is_visible && !row.is_stub) paths[keyed(row.frames, view)] += row.tally;
  }
  std::erase_if(paths, [](const auto& path) { return path.second.count == 0 && path.second.period == 0; });
  std::map<std::pair<std::int64_t, std::vector<Key>>, Stream> ranked;
  for (const auto& [frames, tally] : paths) {
    const double share =
        totals.base == 0 ? 0 : static_cast<double>(tally.period) / static_cast<double>(totals.base);
    ranked[{-std::abs(tally.period), names_of(reversed(frames))}] = {frames, tally, share};
  }
  Streams streams{totals.all, totals.base, paths.size()};
  for (const auto& [rank, stream] : ranked) {
    if (streams.hottest.size() < max_streams) streams.hottest.push_back(stream);
  }
  return streams;
}

}  // namespace model
