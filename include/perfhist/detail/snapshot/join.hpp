#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/snapshot/join_result.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Pairs the items of several sides by identity, into rows with a column for each side.
class Join {
 public:
  struct Node {
    std::vector<DiffValue> values;
    std::vector<double> self_shares;
    std::map<std::string, std::vector<Node*>> children = {};  // By identity.
  };

  static Status check_sides(std::size_t nr_sides) {
    return nr_sides > 0 ? Status() : Status(ErrorCode::invalid, "a diff needs at least one side");
  }

  explicit Join(std::size_t nr_sides) : nr_sides_(nr_sides) {}

  Node& root() { return root_; }

  /// Adds an item to the first row of its identity that lacks this side and that `fits`, or to a new one.
  template <typename Fits>
  Node& add(Node& parent, const std::string& identity, std::size_t side, const DiffValue& value,
            double self_share, const Fits& fits) {
    std::vector<Node*>& alike = parent.children[identity];
    auto found = std::find_if(alike.begin(), alike.end(), [&](const Node* node) {
      return !node->values[side].is_present() && fits(*node);
    });
    if (found == alike.end()) {
      nodes_.push_back({std::vector<DiffValue>(nr_sides_), std::vector<double>(nr_sides_)});
      found = alike.insert(found, &nodes_.back());
    }
    (*found)->values[side] = value;
    (*found)->self_shares[side] = self_share;
    return **found;
  }

  Node& add(Node& parent, const std::string& identity, std::size_t side, const DiffValue& value,
            double self_share) {
    return add(parent, identity, side, value, self_share, [](const Node&) { return true; });
  }

  std::deque<Node>& nodes() { return nodes_; }

  /// Lists the rows that `keeps` accepts. Siblings ascend by `rank(values)`, and then by identity. An item is
  /// unpaired if `is_absent` holds for the other side's value.
  template <typename Rank, typename Keeps>
  JoinResult list(const Rank& rank, const Keeps& keeps,
                  bool (*is_absent)(const DiffValue&) = is_unlisted) const {
    JoinResult result{.unpaired = std::vector<Unpaired>(nr_sides_)};
    for (const Node& node : nodes_) {
      for (std::size_t side = 1; side < nr_sides_ && node.children.empty(); ++side) {
        if (is_absent(node.values[side]))
          result.unpaired[side].only_in_baseline += std::abs(node.self_shares[0]);
        if (is_absent(node.values[0])) result.unpaired[side].only_here += std::abs(node.self_shares[side]);
      }
    }
    list_children(root_, kNone, result.rows, rank, keeps);
    return result;
  }

 private:
  static bool is_unlisted(const DiffValue& value) { return !value.is_present(); }
  template <typename Rank, typename Keeps>
  static void list_children(const Node& parent, std::uint32_t parent_index, std::vector<JoinedRow>& rows,
                            const Rank& rank, const Keeps& keeps) {
    std::vector<const Node*> nodes;
    std::vector<std::pair<decltype(rank(parent.values)), std::size_t>> order;
    for (const auto& [identity, alike] : parent.children) {
      for (const Node* node : alike) {
        if (!keeps(node->values)) continue;
        order.emplace_back(rank(node->values), nodes.size());
        nodes.push_back(node);
      }
    }
    std::sort(order.begin(), order.end());
    const std::uint32_t level = parent_index == kNone ? 0 : rows[parent_index].place.level + 1;
    for (const auto& [unused, position] : order) {
      rows.push_back({nodes[position]->values, {.parent = parent_index, .level = level}});
      list_children(*nodes[position], static_cast<std::uint32_t>(rows.size() - 1), rows, rank, keeps);
    }
    if (parent_index == kNone) return;
    rows[parent_index].place.nr_children = static_cast<std::uint32_t>(nodes.size());
    rows[parent_index].place.nr_descendants = static_cast<std::uint32_t>(rows.size()) - parent_index - 1;
  }

  std::size_t nr_sides_;
  Node root_;
  std::deque<Node> nodes_;
};

}  // namespace PERFHIST_NAMESPACE::detail
