#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/sample.hpp"
#include "write/page/core.hpp"

namespace PERFHIST_NAMESPACE::write {

/// An event's samples as paths of functions. The page's script makes every figure from these.
///
/// They are the core's paths, with two differences. A frame holds a function's id in place of a location's,
/// because the sides of a diff have no location in common. And `Path::own_entry` is an index of `Details`.
class CallPaths {
 public:
  /// What a path has in one slice of time. On a page with no time, that is slice 0.
  struct Cell {
    std::uint32_t slice;
    Weight weight;
  };

  struct Details {
    double share = 0;  ///< The magnitude, on a scale that all sides have in common.
    std::uint32_t context = 0;
    /// How many inlined frames follow that of the function whose Self this is.
    std::uint32_t nr_after_self = 0;
    std::uint32_t nr_cells = 0;
    /// Most paths have one cell, whose weight is the path's: then this is its slice. Otherwise it is the
    /// index of the first cell.
    std::uint32_t cell = 0;
  };

  void reserve(std::size_t nr_paths);
  /// Adds a path, and returns room for its frames, leaf first. Reorders `cells`. `complete` must follow.
  std::span<LocationId> add(std::size_t nr_frames, std::span<Cell> cells);
  /// Gives the path at `index`, whose first `nr_inlined` frames are inlined, the function whose Self it is.
  /// `base` is what its share is of.
  void complete(std::size_t index, std::uint32_t self, std::uint32_t nr_inlined, std::uint32_t context,
                std::int64_t base);
  std::size_t size() const { return paths_.size(); }

  /// Also merges paths that are the same in all but their cells. The functions below need sorted paths.
  void sort(std::uint32_t nr_functions, unsigned max_threads);
  /// Makes one slice of each two.
  void halve_slices();
  /// If the paths take over about `max_bytes`, those with the smallest shares keep only their outer frames
  /// and their Self, with the function `gap` in between. Returns whether any lost frames.
  bool prune(std::size_t max_bytes, std::uint32_t gap, unsigned max_threads);
  /// About how many bytes the text of the paths takes.
  std::size_t estimated_bytes() const;

  std::uint32_t nr_functions() const { return functions_.size(); }
  /// The path at `index`, for a loop that reads the frames which each path does not share with the one
  /// before.
  const Path& visit(std::size_t index) const {
    if (const std::size_t ahead = index + kPathsAhead; ahead < size()) {
      paths_[ahead].prefetch(paths_[ahead].shared);
      paths_[ahead].prefetch(paths_[ahead].depth - 1);
    }
    return paths_[index];
  }
  const Details& details(std::size_t index) const { return details_[index]; }
  /// Calls `take(cell)` in the order of their slices.
  template <typename Take>
  void for_each_cell(std::size_t index, const Take& take) const {
    const Details& own = details_[index];
    if (own.nr_cells == 1) return take(Cell{own.cell, paths_[index].weight});
    for (const Cell& cell : std::span(cells_).subspan(own.cell, own.nr_cells)) take(cell);
  }

 private:
  void merge_equal();
  bool keep_largest_nodes(std::size_t max_nodes, std::uint32_t gap);

  Arena<LocationId> frames_;
  Partition<LocationId> functions_;  // Each is a class of its own, so paths are sorted by the ids.
  std::vector<Path> paths_;
  std::vector<Details> details_;  // In the order of the paths, except while those are being sorted.
  std::vector<Cell> cells_;
};

}  // namespace PERFHIST_NAMESPACE::write
