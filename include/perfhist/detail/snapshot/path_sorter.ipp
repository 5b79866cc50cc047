#pragma once
#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/snapshot/path_sorter.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION void PathSorter::sort(const std::function<void()>& meanwhile) {
  pool_.add([this] { sort_runs(runs_of_row_classes()); });
  if (meanwhile) meanwhile();
  sorted_.reserve(paths_.size() + 1);  // For `Paths::sum_weights`.
  sorted_.resize(paths_.size());
  pool_.finish();
  permute();
}

PERFHIST_FUNCTION std::vector<PathSorter::Run> PathSorter::runs_of_row_classes() {
  const auto size = static_cast<std::uint32_t>(paths_.size());
  items_.reserve(size);
  for (std::uint32_t index = 0; index < size; ++index) items_.push_back({paths_[index].row_class, index, 0});
  sort_by_key(items_);
  std::vector<Run> runs;
  for (std::uint32_t begin = 0; begin < size; begin = runs.back().end)
    runs.push_back({begin, key_end(begin, size), 0});
  return runs;
}

PERFHIST_FUNCTION void PathSorter::sort_runs(std::vector<Run> runs) {
  constexpr std::uint32_t kWorthATask = 1024;  // A shorter run is sorted before a worker would wake.
  while (!runs.empty()) {
    const Run run = runs.back();
    runs.pop_back();
    if (pool_.has_workers() && !runs.empty() && run.end - run.begin >= kWorthATask) {
      pool_.add([this, run] { sort_runs({run}); });
    } else {
      split(run, runs);
    }
  }
}

PERFHIST_FUNCTION void PathSorter::split(const Run& run, std::vector<Run>& runs) {
  const std::uint32_t shared_with_previous = items_[run.begin].shared;
  for (std::uint32_t index = run.begin; index < run.end; ++index) {
    if (index + 2 * kPathsAhead < run.end) prefetch_line(&paths_[items_[index + 2 * kPathsAhead].path]);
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

PERFHIST_FUNCTION void PathSorter::sort_by_key(std::span<Item> items, int splits_left) {
  if (items.size() <= kTooFewToSplit || splits_left == 0) {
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

PERFHIST_FUNCTION void PathSorter::permute() {
  const Parts parts(paths_.size(), pool_.threads());
  parts.run([&](std::size_t, std::uint32_t begin, std::uint32_t end) {
    for (std::size_t index = begin; index < end; ++index) {
      if (index + 2 * kPathsAhead < end) prefetch_line(&paths_[items_[index + 2 * kPathsAhead].path]);
      (sorted_[index] = paths_[items_[index].path]).shared = items_[index].shared;
    }
  });
  paths_ = std::move(sorted_);
}

}  // namespace PERFHIST_NAMESPACE::detail
