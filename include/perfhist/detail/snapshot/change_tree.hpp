#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "perfhist/detail/snapshot/tree_builder.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Walks an entry's paths in two hists side by side, pairing frames by name.
class ChangeTreeBuilder {
 public:
  ChangeTreeBuilder(const HistsData& baseline, const HistsData& changed, const CallchainOptions& options)
      : data_{&baseline, &changed}, branchings_{Branching(baseline), Branching(changed)}, options_(options) {}

  /// Either entry may be `kNone`.
  Tree build(std::uint32_t baseline_entry, std::uint32_t changed_entry) {
    Pair top;
    const std::array entries{baseline_entry, changed_entry};
    for (const std::size_t side : kSides) {
      if (entries[side] != kNone)
        top.sides[side].ranges = branchings_[side].ranges_of(data_[side]->listing[entries[side]]);
    }
    queue(advance(top), kNone, 0);
    while (!pending_.empty()) {
      Pair pair = std::move(pending_.back());
      pending_.pop_back();
      add_node(std::move(pair));
    }
    return without_unchanged();
  }

 private:
  static constexpr std::array<std::size_t, 2> kSides{0, 1};

  struct Pair {
    std::array<PathBranch, 2> sides;
    Frame frame;
    std::uint32_t parent = kNone;
    std::size_t nr_above = 0;  // Frames.
  };

  double share(const Pair& pair, std::size_t side) const {
    return 100 * data_[side]->totals.share(pair.sides[side].total.period);
  }
  double change(const Pair& pair) const { return std::abs(share(pair, 1) - share(pair, 0)); }

  /// The next frames on either side, in the order of their names.
  std::vector<Pair> advance(const Pair& from) {
    std::map<std::string, Pair> by_name;
    for (const std::size_t side : kSides) {
      branchings_[side].advance(from.sides[side].ranges);
      for (PathBranch& branch : branchings_[side].branches([](const Weight&) { return true; })) {
        const Frame frame = data_[side]->shown_frame(data_[side]->frames.member_of(branch.frame));
        Pair& pair = by_name[PairingKey().add(frame).bytes()];
        pair.frame = frame;
        pair.sides[side].total += branch.total;
        pair.sides[side].ranges.insert(pair.sides[side].ranges.end(), branch.ranges.begin(),
                                       branch.ranges.end());
      }
    }
    std::vector<Pair> pairs;
    pairs.reserve(by_name.size());
    for (auto& [name, pair] : by_name) pairs.push_back(std::move(pair));
    return pairs;
  }

  /// Queues the pairs that may hold a change, the largest change on top. Nothing below a node can change by
  /// more than the larger of the node's two shares.
  void queue(std::vector<Pair> pairs, std::uint32_t parent, std::size_t nr_above) {
    std::vector<std::pair<double, std::size_t>> order;
    for (std::size_t index = 0; index < pairs.size(); ++index) {
      if (std::max({share(pairs[index], 0), share(pairs[index], 1), change(pairs[index])}) >=
          options_.min_percent) {
        order.emplace_back(-change(pairs[index]), index);
      }
    }
    std::sort(order.rbegin(), order.rend());
    for (const auto& [unused, index] : order) {
      pairs[index].parent = parent;
      pairs[index].nr_above = nr_above;
      pending_.push_back(std::move(pairs[index]));
    }
  }

  void add_node(Pair pair) {
    CallchainNode node{.base = data_[1]->totals.base,
                       .parent = pair.parent,
                       .depth = pair.parent == kNone ? 0 : all_.nodes[pair.parent].depth + 1,
                       .baseline_total = pair.sides[0].total.period,
                       .baseline_base = data_[0]->totals.base};
    matters_.push_back(change(pair) >= options_.min_percent);
    all_.first_frame.push_back(all_.named_frames.size());
    std::vector<Pair> next;
    std::size_t depth = pair.nr_above;
    for (;; pair = std::move(next[0])) {
      all_.named_frames.push_back(pair.frame);
      ++node.nr_frames;
      next = advance(pair);
      node.is_cut = ++depth == options_.max_depth && !next.empty();
      if (node.is_cut) next.clear();
      if (next.size() != 1 || branchings_[0].any_ended() || branchings_[1].any_ended()) break;
    }
    node.hit = branchings_[1].ended();
    node.children_hit = pair.sides[1].total - node.hit;
    all_.nodes.push_back(node);
    queue(std::move(next), static_cast<std::uint32_t>(all_.nodes.size() - 1), depth);
  }

  Tree without_unchanged() {
    for (std::size_t index = all_.nodes.size(); index-- > 0;) {
      if (matters_[index] && all_.nodes[index].parent != kNone) matters_[all_.nodes[index].parent] = true;
    }
    Tree kept{.named_frames = std::move(all_.named_frames)};
    std::vector<std::uint32_t> new_index(all_.nodes.size(), kNone);
    std::uint32_t nr_top_nodes = 0;
    for (std::size_t index = 0; index < all_.nodes.size(); ++index) {
      CallchainNode node = all_.nodes[index];
      const bool is_top = node.parent == kNone;
      if (!matters_[index] || (!is_top && new_index[node.parent] == kNone)) continue;
      if (!is_top) node.parent = new_index[node.parent];
      std::uint32_t& nr_siblings = is_top ? nr_top_nodes : kept.nodes[node.parent].nr_children;
      if (options_.limit != 0 && nr_siblings == options_.limit) continue;
      ++nr_siblings;
      new_index[index] = static_cast<std::uint32_t>(kept.nodes.size());
      kept.nodes.push_back(node);
      kept.first_frame.push_back(all_.first_frame[index]);
    }
    return kept;
  }

  std::array<const HistsData*, 2> data_;
  std::array<Branching, 2> branchings_;
  CallchainOptions options_;
  std::vector<Pair> pending_;
  Tree all_;
  std::vector<bool> matters_;
};

}  // namespace PERFHIST_NAMESPACE::detail
