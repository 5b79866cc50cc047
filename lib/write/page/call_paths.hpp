#pragma once
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::write {

/// An event's samples as paths of function ids. The page's script makes every figure from these.
class CallPaths {
 public:
  /// What a path has in one slice of time. On a page with no time, that is slice 0.
  struct Cell {
    std::uint32_t slice;
    std::int64_t count, period;
  };

  /// Adds a path, and returns room for its frames, outermost first. `add_cell` and `complete` must follow.
  std::span<std::uint32_t> add(std::size_t nr_frames);
  /// To the latest path. Cells of one slice that come together are joined.
  void add_cell(const Cell& cell);
  /// Gives the path at `index`, whose last `nr_inlined` frames are inlined, the function whose Self it is.
  void complete(std::size_t index, std::uint32_t self, std::size_t nr_inlined, std::uint32_t context,
                double share);
  std::size_t size() const { return paths_.size(); }
  void reserve(std::size_t nr_paths);

  /// Also joins paths that are the same in all but their cells. The functions below need sorted paths.
  void sort(std::uint32_t nr_functions);
  /// Makes one slice of each two.
  void halve_slices();
  /// If the paths take over about `room` bytes, those that matter least keep only their outer frames and
  /// their Self, with `gap` in between. Returns whether any lost frames.
  bool fit(std::size_t room, std::uint32_t gap);
  /// About how many bytes the text of the paths takes.
  std::size_t cost() const;

  /// By function: the period of the paths that it is on, in the contexts that count.
  std::vector<std::int64_t> totals(const std::function<bool(std::uint32_t context)>& counts) const;
  /// Calls `visit(context, function, period)` for the Self of each path.
  template <typename Visit>
  void for_each_self(const Visit& visit) const {
    for (const Stored& path : paths_) visit(path.context, path.self, period_of(path));
  }

  struct Encoded {
    std::string text;               ///< In the format that script/call_tree.js describes.
    std::uint64_t period_step = 1;  ///< What every period is a multiple of.
  };
  Encoded encoded() const;

 private:
  struct Stored {
    std::uint32_t* frames = nullptr;
    std::size_t first_cell = 0;
    std::uint32_t size = 0, nr_cells = 0, context = 0;
    /// How many inlined frames follow that of the function whose Self this is.
    std::uint32_t nr_after_self = 0;
    double share = 0;             ///< The magnitude, on a scale that all sides have in common.
    std::uint32_t nr_shared = 0;  ///< The frames that it has in common with the path before.
    std::uint32_t self = 0;
  };

  static std::span<const std::uint32_t> frames_of(const Stored& path) { return {path.frames, path.size}; }
  static auto rest_of(const Stored& path) { return std::pair(path.context, path.nr_after_self); }
  std::span<const Cell> cells_of(const Stored& path) const {
    return std::span(cells_).subspan(path.first_cell, path.nr_cells);
  }
  std::int64_t period_of(const Stored& path) const;
  std::uint64_t period_step() const;
  void prefetch_new_frames(const Stored& path) const;
  void sort_by_frames();
  void join_equal();
  bool fold(std::size_t most_nodes, std::uint32_t gap);

  std::vector<std::vector<std::uint32_t>> chunks_;  // Of frames. None grows past its first capacity.
  std::uint32_t nr_functions_ = 0;
  std::vector<Cell> cells_;
  std::vector<Stored> paths_;
};

}  // namespace PERFHIST_NAMESPACE::write
