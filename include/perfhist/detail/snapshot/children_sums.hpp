// Gives the entries of a hists their children, and the ranges of paths that their trees are made of.
#pragma once
#include <cstdint>
#include <mutex>
#include <vector>

#include "perfhist/detail/base/crew.hpp"
#include "perfhist/detail/snapshot/children_walk.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// `find_entry(row_class, location)` returns the entry on the lowest level, which it may have to make, or
/// `kNone`.
template <typename FindEntry>
class ChildrenSums {
 public:
  ChildrenSums(HistsData& data, const Partition<LocationId>& sites, const FindEntry& find_entry)
      : data_(data), sites_(sites), find_entry_(find_entry) {}

  /// The paths must be sorted and summed.
  void add(unsigned max_threads) {
    // Threads would wait for each other where most frames make an entry. And the order of ranges would show
    // in the last bit of the sums of branches.
    const bool is_for_threads =
        data_.grouping.nr_levels == 1 && !data_.paths.has_sums() && sites_.size() < data_.paths.size() / 4;
    const Parts parts(data_.paths.size(), is_for_threads ? max_threads : 1);
    data_.caller_ranges.resize(parts.count());
    parts.count() > 1 ? walk_at_once(parts) : walk_each_level();
  }

 private:
  void keep(CallerRanges& kept, EntryId entry, const PathRange& range) const {
    if (data_.options.callchains) kept.ranges.push_back({range, entry});
  }

  void walk_each_level() {
    const Paths& paths = data_.paths;
    for (std::uint32_t height = 0; height < data_.grouping.nr_levels; ++height) {
      const auto ancestor = [&](EntryId id) {
        for (std::uint32_t up = 0; up < height && id != kNone; ++up) id = data_.entries[id].parent;
        return id;
      };
      walk_children(
          paths, 0, paths.size(), data_.options.chain_order,
          [&](const Path& path, std::uint32_t position) {
            return ancestor(find_entry_(path.row_class, path.at(position)));
          },
          [&](const Path& path) { return ancestor(path.own_entry); },
          [&](EntryId entry, const PathRange& range) {
            data_.entries[entry].children += paths.weight(range.begin, range.end);
            if (height == 0) keep(data_.caller_ranges[0], entry, range);
          });
    }
  }

  void walk_at_once(const Parts& parts) {
    const Paths& paths = data_.paths;
    std::mutex mutex;  // For the entries.
    parts.run([&](std::size_t part, std::uint32_t begin, std::uint32_t end) {
      std::vector<std::pair<std::uint32_t, EntryId>> latest(sites_.size(),
                                                            {kNone, kNone});  // Row class and entry.
      PagedVector<Weight> sums;
      CallerRanges kept;
      walk_children(
          paths, begin, end, data_.options.chain_order,
          [&](const Path& path, std::uint32_t position) {
            auto& known = latest[sites_.class_of(path.at(position))];
            if (known.first != path.row_class) [[unlikely]] {
              const std::lock_guard lock(mutex);
              known = {path.row_class, find_entry_(path.row_class, path.at(position))};
            }
            return known.second;
          },
          [](const Path& path) { return path.own_entry; },
          [&](EntryId entry, const PathRange& range) {
            sums.extended_to(entry, {}) += paths.weight(range.begin, range.end);
            keep(kept, entry, range);
          });
      const std::lock_guard lock(mutex);
      for (const EntryId entry : sums.ids()) data_.entries[entry].children += sums[entry];
      data_.caller_ranges[part] = std::move(kept);
    });
  }

  HistsData& data_;
  const Partition<LocationId>& sites_;
  const FindEntry& find_entry_;
};

/// Lets trees find each entry's paths. Call it once all entries exist.
inline void index_paths(HistsData& data, unsigned max_threads) {
  const Paths& paths = data.paths;
  in_parallel(Parts(paths.size(), max_threads).count(), data.caller_ranges.size() + 1,
              [&](std::size_t index) {
                if (index == data.caller_ranges.size()) {
                  data.own_paths_by_entry = {paths.size(), data.entries.size(), [&](std::uint32_t id) {
                                               return paths[id].depth > 0 ? paths[id].own_entry : kNone;
                                             }};
                  return;
                }
                CallerRanges& part = data.caller_ranges[index];
                part.by_entry = {part.ranges.size(), data.entries.size(),
                                 [&](std::uint32_t id) { return part.ranges[id].entry; }};
              });
}

}  // namespace PERFHIST_NAMESPACE::detail
