#pragma once
// The chains of a hists' rows, from which children and call trees are computed.
#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "perfhist/detail/snapshot/path_sorter.hpp"
#include "perfhist/detail/view/selected_row.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Paths that agree from the root up to and including the frame at `position`, where an entry's part of
/// them starts.
struct PathRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t position = 0;
};

/// Takes the page faults of an empty vector's capacity now, so that the thread that fills it has none.
template <typename T>
void prefault(std::vector<T>& empty) {
  empty.resize(empty.capacity());
  empty.clear();
}

class Paths {
 public:
  /// Call it first.
  void reserve(std::size_t most) { paths_.reserve(most + 1); }
  /// Another thread may call it between `reserve` and the first `add`.
  void prefault() { detail::prefault(paths_); }

  /// A stored chain is referred to, so its tables must outlive the paths. Any other chain is copied.
  void add(const SelectedRow& row, std::uint32_t row_class) {
    Path path{row.chain.data(), static_cast<std::uint32_t>(row.chain.size()), row_class, kNone, 0,
              row.weight};
    if (!row.chain_is_stored) {
      // A copied chain is preceded by one word, its index in `sums_`.
      LocationId* copy = copies_[copies_.allocate(1 + row.chain.size())];
      *copy++ = plain_word(static_cast<std::uint32_t>(sums_.size()));
      std::copy(row.chain.begin(), row.chain.end(), copy);
      path.leaf_first = copy;
      if (row.stack.kind == StackKind::history) sums_.emplace_back(row.sums.begin(), row.sums.end());
    }
    has_negative_ |= path.weight.period < 0;
    paths_.push_back(path);
  }

  /// Until they are sorted, the paths stay where they are.
  std::span<Path> added() { return paths_; }

  /// Orders the paths by row class and then by the `sites` of their frames, from the root. Each node of their
  /// prefix tree is then a range of paths, so no tree needs to be built.
  /// `meanwhile` may set their own entries. This includes `sum_weights`.
  void sort(const Partition<LocationId>& sites, Threads threads, const std::function<void()>& meanwhile) {
    PathSorter(paths_, sites, threads).sort(meanwhile);
    paths_.emplace_back();
    in_parallel(Parts(size(), threads).threads(), 2,
                [&](std::size_t task) { task == 0 ? link_branches() : sum_in_place(); });
  }

  /// Call once, when the order is final.
  void sum_weights() {
    paths_.emplace_back();
    sum_in_place();
  }

  // These need `sum_weights`.
  std::uint32_t size() const { return static_cast<std::uint32_t>(paths_.size() - 1); }
  const Path& operator[](std::uint32_t index) const { return paths_[index]; }
  Weight weight(std::uint32_t begin, std::uint32_t end) const {
    return paths_[end].weight - paths_[begin].weight;
  }
  bool has_negative() const { return has_negative_; }

  bool has_sums() const { return !sums_.empty(); }

  /// For branch histories: adds to `total` the sums of each path's frame at the range's position.
  void add_sums(const PathRange& range, FrameSums& total) const {
    for (std::uint32_t index = range.begin; index < range.end; ++index) {
      const std::vector<FrameSums>& sums = sums_[to_index(paths_[index].leaf_first[-1])];
      const std::uint32_t from_leaf = paths_[index].depth - 1 - range.position;
      if (from_leaf < sums.size()) total += sums[from_leaf];
    }
  }

  /// The end of the first branch of `range`: the paths that have its first path's frame at its position.
  std::uint32_t branch_end(const PathRange& range) const {
    std::uint32_t end = range.begin + 1;
    while (end < range.end && paths_[end].shared > range.position) end = next_branch_[end];
    return std::min(end, range.end);
  }

 private:
  void sum_in_place() {
    Weight sum;
    for (Path& path : paths_) sum += std::exchange(path.weight, sum);
  }

  void link_branches() {
    next_branch_.assign(size(), size());
    for (std::uint32_t index = size(); index-- > 1;) {
      std::uint32_t next = index + 1;
      while (next < size() && paths_[next].shared >= paths_[index].shared) next = next_branch_[next];
      next_branch_[index] = next;
    }
  }

  std::vector<Path> paths_;
  // For each path, the first later path whose `shared` is smaller. It lets a walk skip a whole subtree.
  std::vector<std::uint32_t> next_branch_;
  Arena<LocationId> copies_;
  std::vector<std::vector<FrameSums>> sums_;  // Of branch histories.
  bool has_negative_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail
