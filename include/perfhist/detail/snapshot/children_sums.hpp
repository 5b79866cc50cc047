// Gives the entries of a hists their children, and the ranges of paths that their trees are made of.
#pragma once
#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

#include "perfhist/detail/base/adaptive_mutex.hpp"
#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/snapshot/children_walk.hpp"
#include "perfhist/detail/snapshot/recent_entries.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// For children. Without trees, to sort the paths costs more than their common frames would save.
inline bool needs_sorted_paths(const HistsData& data) {
  return data.options.callchains || data.grouping.nr_levels > 1;
}

/// Lets trees find the paths that are each entry's Self.
inline void index_own_paths(HistsData& data) {
  const Paths& paths = data.paths;
  data.own_paths_by_entry = {paths.size(), data.selves.size(), [&](std::uint32_t id) {
                               return paths[id].depth > 0 ? paths[id].own_entry : kNone;
                             }};
}

/// `find_entry(row_class, location)` returns the entry on the lowest level, which it may have to make, or
/// `kNone`.
template <typename FindEntry>
class ChildrenSums {
 public:
  ChildrenSums(HistsData& data, const Partition<LocationId>& sites, const FindEntry& find_entry)
      : data_(data), sites_(sites), find_entry_(find_entry) {}

  /// The paths must have their weights summed.
  void add(Threads threads) {
    const bool is_sorted = needs_sorted_paths(data_);
    // With branches, the order of ranges would show in the last bit of their sums.
    const bool is_for_threads = data_.grouping.nr_levels == 1 && !data_.paths.has_sums() &&
                                sites_.size() < data_.paths.size() / kLeastPathsForASite;
    const Parts parts(data_.paths.size(), is_for_threads ? threads : 1);
    const unsigned nr_threads = parts.nr_threads();
    data_.caller_ranges.resize(nr_threads);
    if (is_sorted && nr_threads == 1) return walk_each_level();
    in_parallel(parts.threads(), nr_threads, [&](std::size_t thread) {
      if (thread == 0 && data_.options.callchains) index_own_paths(data_);
      const PagedVector<Sum> sums = is_sorted ? walk(data_.caller_ranges[thread]) : sum_each();
      const std::lock_guard lock(mutex_);
      for (const EntryId entry : sums.ids()) data_.entries[entry].children += sums[entry].weight;
    });
  }

 private:
  /// With fewer, so many frames make an entry that threads would wait for each other.
  static constexpr std::uint32_t kLeastPathsForASite = 4;
  /// Room in a thread's cache for a site to be in several row classes.
  static constexpr std::size_t kSlotsForASite = 8;

  struct Sum {
    Weight weight;
    std::uint32_t last_path = kNone;
  };

  [[gnu::always_inline]] EntryId entry_at(RecentEntries& recent, std::uint32_t row_class,
                                          LocationId location) {
    return recent.of(row_class, sites_.class_of(location), [&] { return find_entry(row_class, location); });
  }
  [[gnu::noinline]] EntryId find_entry(std::uint32_t row_class, LocationId location) {
    const std::lock_guard lock(mutex_);
    return find_entry_(row_class, location);
  }

  /// Calls `visit(begin, end)` for runs of paths until none is left. Some take far longer than others.
  template <typename Visit>
  void take_runs(const Visit& visit) {
    constexpr std::size_t kRun = 2048;  // Long, as each walks its first path from the root.
    const std::size_t size = data_.paths.size();
    for (std::size_t begin = 0; (begin = next_path_.fetch_add(kRun)) < size;)
      visit(static_cast<std::uint32_t>(begin), static_cast<std::uint32_t>(std::min(begin + kRun, size)));
  }

  void walk_each_level() {
    const Paths& paths = data_.paths;
    OpenEntries open;
    for (std::uint32_t height = 0; height < data_.grouping.nr_levels; ++height) {
      const auto ancestor = [&](EntryId id) {
        for (std::uint32_t up = 0; up < height && id != kNone; ++up) id = data_.entries[id].parent;
        return id;
      };
      walk_children(
          paths, 0, paths.size(), data_.options.chain_order, open,
          [&](const Path& path, std::uint32_t position) {
            return ancestor(find_entry_(path.row_class, path.at(position)));
          },
          [&](const Path& path) { return ancestor(path.own_entry); },
          [&](EntryId entry, const PathRange& range) {
            data_.entries[entry].children += paths.weight(range.begin, range.end);
            if (height == 0 && data_.options.callchains)
              data_.caller_ranges[0].ranges.push_back({range, entry});
          });
    }
    if (!data_.options.callchains) return;
    index_own_paths(data_);
    index_by_entry(data_.caller_ranges[0], data_.entries.size());
  }

  static void index_by_entry(CallerRanges& callers, std::uint32_t nr_entries) {
    callers.by_entry = {callers.ranges.size(), nr_entries,
                        [&](std::uint32_t id) { return callers.ranges[id].entry; }};
  }

  PagedVector<Sum> walk(CallerRanges& result) {
    const Paths& paths = data_.paths;
    RecentEntries recent(kSlotsForASite * sites_.size());
    PagedVector<Sum> sums;
    CallerRanges kept;  // Apart from the result, which shares a cache line with that of another thread.
    OpenEntries open;
    take_runs([&](std::uint32_t begin, std::uint32_t end) {
      walk_children(
          paths, begin, end, data_.options.chain_order, open,
          [&](const Path& path, std::uint32_t position) {
            return entry_at(recent, path.row_class, path.at(position));
          },
          [](const Path& path) { return path.own_entry; },
          [&](EntryId entry, const PathRange& range) {
            sums.extended_to(entry, {}).weight += paths.weight(range.begin, range.end);
            kept.ranges.push_back({range, entry});
          });
    });
    index_by_entry(kept, sums.size());
    result = std::move(kept);
    return sums;
  }

  PagedVector<Sum> sum_each() {
    const Paths& paths = data_.paths;
    RecentEntries recent(kSlotsForASite * sites_.size());
    PagedVector<Sum> sums;
    take_runs([&](std::uint32_t begin, std::uint32_t end) {
      for (std::uint32_t index = begin; index < end; ++index) {
        if (index + kPathsAhead < end) prefetch_span(paths[index + std::uint32_t{kPathsAhead}].frames());
        const Path& path = paths[index];
        const Weight weight = paths.weight(index, index + 1);
        if (path.own_entry != kNone) sums.extended_to(path.own_entry, {}).last_path = index;
        for (const LocationId location : path.frames()) {
          const EntryId entry = entry_at(recent, path.row_class, location);
          if (entry == kNone) continue;
          Sum& sum = sums.extended_to(entry, {});
          if (std::exchange(sum.last_path, index) != index) sum.weight += weight;
        }
      }
    });
    return sums;
  }

  HistsData& data_;
  const Partition<LocationId>& sites_;
  const FindEntry& find_entry_;
  std::atomic<std::size_t> next_path_ = 0;
  AdaptiveMutex mutex_;  // For the entries.
};

}  // namespace PERFHIST_NAMESPACE::detail
