#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::report {

/// An event's samples as paths of function ids. The page's script makes every figure from these.
class CallPaths {
 public:
  struct Path {
    std::uint32_t context = 0;
    std::uint32_t slice = 0;  ///< Of time.
    /// How many inlined frames follow that of the function whose Self this is.
    std::uint32_t nr_after_self = 0;
    std::int64_t count = 0, period = 0;
    double share = 0;  ///< The magnitude, on a scale that all sides have in common.
  };

  explicit CallPaths(bool has_slices) : has_slices_(has_slices) {}

  /// `frames` are outermost first, and not empty. They are those of the paths that are added next.
  void start_paths(std::span<const std::uint32_t> frames);
  void add(const Path& path);

  /// Also joins paths that are the same in all but their amounts. The functions below need sorted paths.
  void sort();
  /// Makes one slice of each two.
  void halve_slices();
  /// If the paths take over about `room` bytes, those that matter least keep only their
  /// outer frames and their Self, with `gap` in between. Returns whether any lost frames.
  bool fit(std::size_t room, std::uint32_t gap);
  /// About how many bytes the text of the sorted paths takes.
  std::size_t cost() const;

  /// What every period is a multiple of.
  std::uint64_t period_step() const;
  /// The sorted paths, in the format that script/call_tree.js describes.
  std::string encoded() const;

 private:
  struct Stored : Path {
    std::size_t begin = 0;
    std::uint32_t size = 0;
    std::uint32_t nr_shared = 0;  ///< The frames that it has in common with the path before.
  };

  std::span<const std::uint32_t> frames_of(const Stored& path) const {
    return {&frames_[path.begin], path.size};
  }
  void join_equal();
  bool fold(std::size_t most_nodes, std::uint32_t gap);

  bool has_slices_;
  std::size_t latest_begin_ = 0;
  std::vector<std::uint32_t> frames_;
  std::vector<Stored> paths_;
};

}  // namespace PERFHIST_NAMESPACE::report
