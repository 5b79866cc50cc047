#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "perfhist/detail/base/crew.hpp"
#include "perfhist/detail/base/partition.hpp"
#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/snapshot/path.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Orders paths by row class and then by the sites of their frames, from the root, and sets their `shared`.
/// It is a radix sort on several frames at a time, so that a path's frames are fetched few times.
class PathSorter {
 public:
  PathSorter(std::vector<Path>& paths, const Partition<LocationId>& sites, unsigned max_threads)
      : paths_(paths),
        sites_(sites),
        parts_(paths.size(), max_threads),
        crew_(parts_.nr_threads() > 1 ? max_threads : 1) {}

  /// Helpers start to sort while this thread runs `meanwhile`. The paths move only after that.
  void sort(const std::function<void()>& meanwhile = {}) {
    crew_.add([this] { sort_runs(runs_of_row_classes()); });
    if (meanwhile) meanwhile();
    sorted_.reserve(paths_.size() + 1);  // For `Paths::sum_weights`.
    sorted_.resize(paths_.size());
    crew_.finish();
    permute();
  }

 private:
  struct Item {
    std::uint64_t key;  // The sites of the next few frames, packed.
    std::uint32_t path;
    std::uint32_t shared;
  };
  /// Items whose paths agree up to the frame at `position`. Pending runs never overlap.
  struct Run {
    std::uint32_t begin, end, position;
  };

  std::vector<Run> runs_of_row_classes() {
    const auto size = static_cast<std::uint32_t>(paths_.size());
    items_.reserve(size);
    for (std::uint32_t index = 0; index < size; ++index)
      items_.push_back({paths_[index].row_class, index, 0});
    sort_by_key(items_);
    std::vector<Run> runs;
    for (std::uint32_t begin = 0; begin < size; begin = runs.back().end)
      runs.push_back({begin, key_end(begin, size), 0});
    return runs;
  }

  void sort_runs(std::vector<Run> runs) {
    constexpr std::uint32_t kWorthATask = 1024;
    while (!runs.empty()) {
      const Run run = runs.back();
      runs.pop_back();
      if (crew_.has_helpers() && !runs.empty() && run.end - run.begin >= kWorthATask) {
        crew_.add([this, run] { sort_runs({run}); });
      } else {
        split(run, runs);
      }
    }
  }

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
  void split(const Run& run, std::vector<Run>& runs) {
    const std::uint32_t shared_with_previous = items_[run.begin].shared;
    for (std::uint32_t index = run.begin; index < run.end; ++index) {
      if (index + 2 * kPathsAhead < run.end) fetch_soon(&paths_[items_[index + 2 * kPathsAhead].path]);
      if (index + kPathsAhead < run.end) paths_[items_[index + kPathsAhead].path].prefetch(run.position);
      items_[index].key = pack(paths_[items_[index].path], run.position);
    }
    sort_by_key(std::span(items_).subspan(run.begin, run.end - run.begin));

    std::uint64_t previous_key = 0;
    for (std::uint32_t begin = run.begin, end = 0; begin < run.end; begin = end) {
      end = key_end(begin, run.end);
      const std::uint64_t key = items_[begin].key;
      items_[begin].shared =
          begin == run.begin
              ? shared_with_previous
              : run.position + static_cast<std::uint32_t>(std::countl_zero(key ^ previous_key)) / bits_;
      previous_key = key;
      if (end - begin == 1) continue;
      const std::uint32_t depth = paths_[items_[begin].path].depth;
      if (depth >= run.position + frames_per_key_) {
        runs.push_back({begin, end, run.position + frames_per_key_});
      } else {
        for (std::uint32_t index = begin + 1; index < end; ++index) items_[index].shared = depth;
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
      for (Item* item = begin; item != end; ++item) {  // Branch-free, as the test is unpredictable.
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

  void permute() {
    parts_.run([&](std::size_t, std::uint32_t begin, std::uint32_t end) {
      for (std::size_t index = begin; index < end; ++index) {
        if (index + 2 * kPathsAhead < end) fetch_soon(&paths_[items_[index + 2 * kPathsAhead].path]);
        (sorted_[index] = paths_[items_[index].path]).shared = items_[index].shared;
      }
    });
    paths_ = std::move(sorted_);
  }

  std::vector<Path>& paths_;
  const Partition<LocationId>& sites_;
  std::uint32_t bits_ = static_cast<std::uint32_t>(std::bit_width(sites_.size() | 1U));
  std::uint32_t frames_per_key_ = 64 / bits_;
  std::vector<Item> items_;
  std::vector<Path> sorted_;
  Parts parts_;
  Crew crew_;  // Declared last, so that its threads end before the other members do.
};

}  // namespace PERFHIST_NAMESPACE::detail
