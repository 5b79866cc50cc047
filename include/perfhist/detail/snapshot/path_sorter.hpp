#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "perfhist/detail/base/partition.hpp"
#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/snapshot/path.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Orders paths by row class and then by the sites of their frames, from the root, and sets their `shared`.
/// It is a radix sort on several frames at a time, so that a path's frames are fetched few times.
class PathSorter {
 public:
  PathSorter(std::vector<Path>& paths, const Partition<LocationId>& sites, Threads threads)
      : paths_(paths), sites_(sites), pool_(Parts(paths.size(), threads).nr_threads() > 1 ? threads : 1) {}

  /// Workers start to sort while this thread runs `meanwhile`. The paths move only after that.
  void sort(const std::function<void()>& meanwhile = {});

 private:
  /// Past these, splitting gains nothing on `std::sort`, which also bounds the worst case.
  static constexpr int kMostSplits = 12;
  static constexpr std::size_t kTooFewToSplit = 16;

  struct Item {
    std::uint64_t key;  // The sites of the next few frames, packed.
    std::uint32_t path;
    std::uint32_t shared;
  };
  /// Items whose paths agree up to the frame at `position`. Pending runs never overlap.
  struct Run {
    std::uint32_t begin, end, position;
  };

  std::vector<Run> runs_of_row_classes();
  void sort_runs(std::vector<Run> runs);

  std::uint64_t pack(const Path& path, std::uint32_t position) const {
    std::uint64_t key = 0;
    const std::uint32_t end = std::min(path.depth, position + frames_per_key_);
    for (std::uint32_t shift = 64; position < end; ++position)
      key |= std::uint64_t{sites_.class_of(path.at(position)) + 1} << (shift -= bits_);
    return key;
  }

  std::uint32_t key_end(std::uint32_t begin, std::uint32_t end) const {
    const std::uint64_t key = items_[begin].key;
    while (begin < end && items_[begin].key == key) ++begin;
    return begin;
  }

  /// Sorts a run by its next frames, and adds to `runs` the parts that agree on those too.
  void split(const Run& run, std::vector<Run>& runs);

  /// Most items share one of a few keys, which a three-way split takes out in one pass.
  static void sort_by_key(std::span<Item> items, int splits_left = kMostSplits);
  void permute();

  std::vector<Path>& paths_;
  const Partition<LocationId>& sites_;
  std::uint32_t bits_ = static_cast<std::uint32_t>(std::bit_width(sites_.size() | 1U));
  std::uint32_t frames_per_key_ = 64 / bits_;
  std::vector<Item> items_;
  std::vector<Path> sorted_;
  WorkerPool pool_;  // Declared last, so that its threads end before the other members do.
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/snapshot/path_sorter.ipp"
#endif
