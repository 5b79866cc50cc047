#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/callchain_node.hpp"
#include "perfhist/detail/snapshot/branching.hpp"
#include "perfhist/detail/snapshot/tree.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Builds one entry's tree from the top, never looking below a node that is left out.
class TreeBuilder {
 public:
  TreeBuilder(const HistsData& data, const CallchainOptions& options)
      : data_(data), options_(options), branching_(data) {}

  Tree build(EntryId entry) {
    const std::int64_t period = data_.counters(entry).children.period;
    if (!data_.paths.has_negative() && magnitude(period) < cut(base_below(period))) return {};
    branching_.advance(branching_.ranges_of(entry));
    push_branches(kNone, period, 0);
    while (!pending_.empty()) {
      Pending next = std::move(pending_.back());
      pending_.pop_back();
      add_node(next);
    }
    return is_flat() ? flatten() : std::move(tree_);
  }

 private:
  struct Pending {
    PathBranch branch;
    std::uint32_t parent;
    std::int64_t base;
    std::size_t nr_above;  // Frames.
  };

  bool is_flat() const { return options_.mode == CallchainMode::flat; }
  std::int64_t base_below(std::int64_t total) const {
    return options_.mode == CallchainMode::fractal ? total : data_.totals.base;
  }

  /// The least magnitude that is shown. It is rounded as perf does.
  std::uint64_t cut(std::int64_t base) const {
    // Dividing last keeps a whole result exact: in floating point, 100 * 0.07 is above 7.
    const double exact = static_cast<double>(magnitude(base)) * options_.min_percent / 100;
    return static_cast<std::uint64_t>(options_.mode == CallchainMode::fractal ? std::ceil(exact) : exact);
  }

  std::strong_ordering order_of(LocationId a, LocationId b) const {
    return compare_frames({data_.tables, data_.naming}, data_.options.view.frame_key, a, b);
  }

  /// Queues the branches of the step just taken, the hottest on top. Returns how many.
  std::uint32_t push_branches(std::uint32_t parent, std::int64_t total, std::size_t nr_above) {
    const std::int64_t base = base_below(total);
    // Where negative periods cancel a branch's total, a path below it may still be hot.
    const std::uint64_t least = is_flat() && data_.paths.has_negative() ? 0 : cut(base);
    std::vector<PathBranch> branches =
        branching_.branches([&](const Weight& w) { return magnitude(w.period) >= least; });
    std::sort(branches.begin(), branches.end(), [&](const PathBranch& a, const PathBranch& b) {
      if (magnitude(a.total.period) != magnitude(b.total.period)) {
        return magnitude(a.total.period) > magnitude(b.total.period);
      }
      return std::is_lt(order_of(data_.frames.member_of(a.frame), data_.frames.member_of(b.frame)));
    });
    if (!is_flat() && options_.limit != 0 && branches.size() > options_.limit)
      branches.resize(options_.limit);
    for (auto branch = branches.rbegin(); branch != branches.rend(); ++branch) {
      pending_.push_back({std::move(*branch), parent, base, nr_above});
    }
    return static_cast<std::uint32_t>(branches.size());
  }

  void add_node(Pending& pending) {
    PathBranch& branch = pending.branch;
    tree_.first_frame.push_back(tree_.frames.size());
    std::size_t depth = pending.nr_above;
    for (std::uint32_t frame = branch.frame;; frame = branching_.follow(branch.ranges)) {
      tree_.frames.push_back(
          {data_.frames.member_of(frame), static_cast<std::uint32_t>(tree_.branches.size())});
      if (data_.paths.has_sums()) tree_.branches.push_back(branching_.stats_behind(branch.ranges));
      branching_.advance(branch.ranges);
      if (++depth == options_.max_depth || !branching_.is_straight()) break;
    }
    const bool is_cut = depth == options_.max_depth && branch.total != branching_.ended();
    const auto index = static_cast<std::uint32_t>(tree_.nodes.size());
    tree_.nodes.push_back(
        {.hit = branching_.ended(),
         .children_hit = branch.total - branching_.ended(),
         .base = pending.base,
         .parent = pending.parent,
         .depth = pending.parent == kNone ? 0 : tree_.nodes[pending.parent].depth + 1,
         .nr_children = is_cut ? 0 : push_branches(index, branch.total.period, depth),
         .nr_frames = static_cast<std::uint32_t>(tree_.frames.size() - tree_.first_frame.back()),
         .is_cut = is_cut});
  }

  /// For the flat mode: one top node for each whole path whose own chains reach the threshold.
  Tree flatten() const {
    struct WholePath {
      Weight hit;
      std::vector<TreeFrame> frames;
      bool is_cut;
    };
    std::vector<WholePath> paths;
    const std::uint64_t least = std::max<std::uint64_t>(1, cut(data_.totals.base));
    for (std::uint32_t end = 0; end < tree_.nodes.size(); ++end) {
      const CallchainNode& last = tree_.nodes[end];
      const Weight hit = last.is_cut ? last.total() : last.hit;
      if (magnitude(hit.period) < least) continue;
      WholePath& path = paths.emplace_back(WholePath{hit, {}, last.is_cut});
      for (std::uint32_t node = end; node != kNone; node = tree_.nodes[node].parent) {
        path.frames.insert(path.frames.end(), tree_.frames_of(node).rbegin(), tree_.frames_of(node).rend());
      }
      std::reverse(path.frames.begin(), path.frames.end());
    }
    std::sort(paths.begin(), paths.end(), [&](const WholePath& a, const WholePath& b) {
      if (magnitude(a.hit.period) != magnitude(b.hit.period))
        return magnitude(a.hit.period) > magnitude(b.hit.period);
      const auto [in_a, in_b] =
          std::mismatch(a.frames.begin(), a.frames.end(), b.frames.begin(), b.frames.end(),
                        [](TreeFrame x, TreeFrame y) { return x.location == y.location; });
      if (in_a == a.frames.end() || in_b == b.frames.end()) return a.frames.size() > b.frames.size();
      return std::is_lt(order_of(in_a->location, in_b->location));
    });
    if (options_.limit != 0 && paths.size() > options_.limit) paths.resize(options_.limit);

    Tree flat{.branches = tree_.branches};
    for (const WholePath& path : paths) {
      flat.nodes.push_back({.hit = path.hit,
                            .base = data_.totals.base,
                            .nr_frames = static_cast<std::uint32_t>(path.frames.size()),
                            .is_cut = path.is_cut});
      flat.first_frame.push_back(flat.frames.size());
      flat.frames.insert(flat.frames.end(), path.frames.begin(), path.frames.end());
    }
    return flat;
  }

  const HistsData& data_;
  CallchainOptions options_;
  Branching branching_;
  std::vector<Pending> pending_;  // A stack in place of recursion, as the input decides the depth.
  Tree tree_;
};

}  // namespace PERFHIST_NAMESPACE::detail
