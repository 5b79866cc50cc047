#pragma once
// The chains of a hists' rows, from which children and call trees are computed.
#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/partition.hpp"
#include "perfhist/detail/selection.hpp"

namespace perfhist::detail {

/// One row's chain.
struct Path {
  const LocationId* leaf_first = nullptr;
  std::uint32_t depth = 0;
  std::uint32_t row_class = 0;  ///< Its values for the keys of the row.
  std::uint32_t own_entry = kNone;
  std::uint32_t shared = 0;  ///< Once sorted: how many frames from the root it shares with the path before.
  Weight weight;             ///< Once summed: the weight of all paths before this one.

  /// Counting from the root.
  LocationId at(std::uint32_t position) const { return leaf_first[depth - 1 - position]; }
};

/// Paths that agree from the root up to and including the frame at `position`, where an entry's part of
/// them starts.
struct PathRange {
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  std::uint32_t position = 0;
};

class Paths {
 public:
  void reserve(std::size_t size) { paths_.reserve(size + 1); }

  /// Copies the chain unless it is stored, in tables that outlive this.
  void add(const SelectedRow& row, std::uint32_t row_class, std::uint32_t own_entry) {
    Path path{row.chain.data(), static_cast<std::uint32_t>(row.chain.size()), row_class, own_entry, 0,
              row.weight};
    if (!row.chain_is_stored) {
      // The word before a copy tells where its sums are.
      LocationId* copy = copies_[copies_.allocate(1 + row.chain.size())];
      *copy++ = static_cast<std::uint32_t>(sums_.size());
      std::copy(row.chain.begin(), row.chain.end(), copy);
      path.leaf_first = copy;
      if (row.stack.kind == ListKind::history) sums_.emplace_back(row.sums.begin(), row.sums.end());
    }
    has_negative_ |= path.weight.period < 0;
    paths_.push_back(path);
  }

  /// Orders the paths by row class and then by the `sites` of their frames, from the root. That makes a
  /// prefix tree of them without building one: a node is a range.
  void sort(const Partition& sites) {
    std::vector<Item> items(paths_.size());
    for (std::uint32_t index = 0; index < items.size(); ++index)
      items[index] = {paths_[index].row_class, index, 0};
    sort_items(sites, items);
    for (std::uint32_t start = 0; start < items.size(); ++start) permute_cycle(items, start);

    next_branch_.assign(paths_.size(), static_cast<std::uint32_t>(paths_.size()));
    for (std::size_t index = paths_.size(); index-- > 1;) {
      auto next = static_cast<std::uint32_t>(index + 1);
      while (next < paths_.size() && paths_[next].shared >= paths_[index].shared) next = next_branch_[next];
      next_branch_[index] = next;
    }
  }

  /// Call once, when the order is final.
  void sum_weights() {
    paths_.emplace_back();
    Weight sum;
    for (Path& path : paths_) sum += std::exchange(path.weight, sum);
  }

  // These need `sum_weights`.
  std::uint32_t size() const { return static_cast<std::uint32_t>(paths_.size() - 1); }
  const Path& operator[](std::uint32_t index) const { return paths_[index]; }
  Weight weight(std::uint32_t begin, std::uint32_t end) const {
    return paths_[end].weight - paths_[begin].weight;
  }
  bool has_negative() const { return has_negative_; }

  bool has_sums() const { return !sums_.empty(); }

  /// If `has_sums`: adds those of the range's frames at its position.
  void add_sums(const PathRange& range, FrameSums& total) const {
    for (std::uint32_t index = range.begin; index < range.end; ++index) {
      const std::vector<FrameSums>& sums = sums_[paths_[index].leaf_first[-1]];
      const std::uint32_t from_leaf = paths_[index].depth - 1 - range.position;
      if (from_leaf < sums.size()) total += sums[from_leaf];
    }
  }

  /// Where the paths end that agree with the first of `range` at its position.
  std::uint32_t branch_end(const PathRange& range) const {
    std::uint32_t end = range.begin + 1;
    while (end < range.end && paths_[end].shared > range.position) end = next_branch_[end];
    return std::min(end, range.end);
  }

 private:
  struct Item {
    std::uint64_t key;  // The sites of the next few frames, packed.
    std::uint32_t path;
    std::uint32_t shared;
  };
  /// Items that agree before the frame at `position`.
  struct Run {
    std::uint32_t begin, end, position;
  };

  /// A radix sort on several frames at a time, so that a path's frames are fetched few times.
  void sort_items(const Partition& sites, std::vector<Item>& items) const {
    const auto bits = static_cast<std::uint32_t>(std::bit_width(sites.size() | 1U));
    const std::uint32_t frames_per_key = 64 / bits;
    const auto pack = [&](const Path& path, std::uint32_t position) {
      std::uint64_t key = 0;
      const std::uint32_t end = std::min(path.depth, position + frames_per_key);
      for (std::uint32_t shift = 64; position < end; ++position) {
        key |= std::uint64_t{sites.class_of(path.at(position)) + 1} << (shift -= bits);
      }
      return key;
    };
    const auto key_end = [&](std::uint32_t begin, std::uint32_t end) {
      const std::uint64_t key = items[begin].key;
      while (begin < end && items[begin].key == key) ++begin;
      return begin;
    };

    std::vector<Run> runs;
    const auto size = static_cast<std::uint32_t>(items.size());
    sort_by_key(items);
    for (std::uint32_t begin = 0; begin < size; begin = runs.back().end)
      runs.push_back({begin, key_end(begin, size), 0});
    while (!runs.empty()) {
      const Run run = runs.back();
      runs.pop_back();
      const std::uint32_t shared_with_previous = items[run.begin].shared;
      for (std::uint32_t index = run.begin; index < run.end; ++index) {
        items[index].key = pack(paths_[items[index].path], run.position);
      }
      sort_by_key(std::span(items).subspan(run.begin, run.end - run.begin));

      std::uint64_t previous_key = 0;
      for (std::uint32_t begin = run.begin, end = 0; begin < run.end; begin = end) {
        end = key_end(begin, run.end);
        const std::uint64_t key = items[begin].key;
        items[begin].shared =
            begin == run.begin
                ? shared_with_previous
                : run.position + static_cast<std::uint32_t>(std::countl_zero(key ^ previous_key)) / bits;
        previous_key = key;
        if (end - begin == 1) continue;
        const std::uint32_t depth = paths_[items[begin].path].depth;
        if (depth >= run.position + frames_per_key) {
          runs.push_back({begin, end, run.position + frames_per_key});
        } else {
          for (std::uint32_t index = begin + 1; index < end; ++index) items[index].shared = depth;
        }
      }
    }
  }

  /// Most items share one of a few keys, which a three-way split takes out in one pass.
  static void sort_by_key(std::span<Item> items, int splits_left = 12) {
    if (items.size() <= 16 || splits_left == 0) {
      std::sort(items.begin(), items.end(), [](const Item& a, const Item& b) { return a.key < b.key; });
      return;
    }
    const std::uint64_t a = items.front().key, b = items[items.size() / 2].key, c = items.back().key;
    const std::uint64_t pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
    const auto gather = [](Item* begin, const Item* end, const auto& belongs) {
      for (Item* item = begin; item != end; ++item) {  // With no branch, as none could be predicted.
        const bool stays = belongs(item->key);
        std::swap(*item, *begin);
        begin += stays;
      }
      return begin;
    };
    Item* const end = items.data() + items.size();
    Item* const equal = gather(items.data(), end, [&](std::uint64_t key) { return key < pivot; });
    Item* const greater = gather(equal, end, [&](std::uint64_t key) { return key == pivot; });
    sort_by_key({items.data(), equal}, splits_left - 1);
    sort_by_key({greater, end}, splits_left - 1);
  }

  /// Moves paths to their places without a second copy of them.
  void permute_cycle(std::vector<Item>& items, std::uint32_t start) {
    const Path first = paths_[start];
    for (std::uint32_t place = start; items[place].path != kNone;) {
      const std::uint32_t from = std::exchange(items[place].path, kNone);
      paths_[place] = from == start ? first : paths_[from];
      paths_[place].shared = items[place].shared;
      place = from;
    }
  }

  std::vector<Path> paths_;
  std::vector<std::uint32_t> next_branch_;  // The next path that shares less with the one before it.
  Arena<LocationId> copies_;
  std::vector<std::vector<FrameSums>> sums_;  // Of branch histories.
  bool has_negative_ = false;
};

}  // namespace perfhist::detail
