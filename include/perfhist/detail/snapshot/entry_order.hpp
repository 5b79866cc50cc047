#pragma once
#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A host's own order of entries. If there is one, the hists' criteria only break its ties.
using HostOrder = std::function<bool(EntryId a, EntryId b)>;

class EntrySorter {
 public:
  EntrySorter(const HistsData& data, const HostOrder& host_order, Threads threads)
      : data_(data), host_order_(host_order), threads_(threads) {}

  /// The entries must be of one level.
  void sort(std::span<EntryId> entries) const {
    sort(entries, 0);
    if (!host_order_) return;
    std::vector<std::pair<std::size_t, EntryId>> items;
    for (const EntryId id : entries) items.emplace_back(items.size(), id);
    const auto before = [&](const auto& a, const auto& b) {
      return host_order_(a.second, b.second) || (a.first < b.first && !host_order_(b.second, a.second));
    };
    // Unlike `std::sort`, a heap sort stays in bounds even if the host's order contradicts itself.
    std::make_heap(items.begin(), items.end(), before);
    std::sort_heap(items.begin(), items.end(), before);
    for (std::size_t index = 0; index < items.size(); ++index) entries[index] = items[index].second;
  }

 private:
  /// How many entries ahead a loop prefetches, so that about as many loads overlap as a CPU allows.
  static constexpr std::size_t kAhead = 8;

  /// Sorts by one criterion at a time, and only the ties by the next, so that no value is computed twice.
  void sort(std::span<EntryId> entries, std::size_t step) const {
    if (entries.size() < 2 || step == data_.grouping.order.size()) return;
    const Criterion& criterion = data_.grouping.order[step];
    if (criterion.counter != nullptr) {
      sort_by(
          entries, step, [&](EntryId id) { return magnitude(data_.counter(id, *criterion.counter)); },
          std::greater<>());
      return;
    }
    const BoundKey& key = data_.grouping.keys[criterion.key];
    if (key.level != data_.entries[entries[0]].level) return sort(entries, step + 1);
    sort_by(
        entries, step, [&](EntryId id) { return data_.value(data_.tables, data_.entries[id], key); },
        [&](const KeyValue& a, const KeyValue& b) {
          return std::is_lt(compare(data_.tables, key.definition->order, a, b));
        });
  }

  template <typename ValueOf, typename Before>
  void sort_by(std::span<EntryId> entries, std::size_t step, const ValueOf& value_of,
               const Before& before) const {
    std::vector<bool> starts_run(entries.size());
    {
      std::vector<std::pair<decltype(value_of(0)), EntryId>> items(entries.size());
      const Parts parts(entries.size(), threads_);
      parts.run([&](std::size_t, std::size_t begin, std::size_t end) {
        for (std::size_t index = begin; index < end; ++index) {
          if (index + 2 * kAhead < end) prefetch_line(&data_.entries[entries[index + 2 * kAhead]]);
          if (index + kAhead < end) data_.prefetch(entries[index + kAhead]);
          items[index] = {value_of(entries[index]), entries[index]};
        }
      });
      // Often most entries share one value, probably the middle entry's. Those are set aside unsorted.
      const auto common = items[items.size() / 2].first;
      const auto equal =
          std::partition(items.begin(), items.end(), [&](const auto& a) { return before(a.first, common); });
      const auto after = std::partition(equal, items.end(), [&](const auto& a) { return a.first == common; });
      const auto by_value = [&](const auto& a, const auto& b) { return before(a.first, b.first); };
      in_parallel(parts.threads(), 2, [&](std::size_t half) {
        std::sort(half == 0 ? items.begin() : after, half == 0 ? equal : items.end(), by_value);
      });
      for (std::size_t index = 0; index < items.size(); ++index) {
        entries[index] = items[index].second;
        starts_run[index] = index > 0 && items[index].first != items[index - 1].first;
      }
    }
    sort_ties(entries, starts_run, step + 1);
  }

  /// Threads share a long run of ties, and take the short ones each by itself.
  void sort_ties(std::span<EntryId> entries, const std::vector<bool>& starts_run, std::size_t step) const {
    const Parts parts(entries.size(), threads_);
    std::vector<std::span<EntryId>> short_runs;
    for (std::size_t begin = 0, end = 1; begin < entries.size(); begin = end++) {
      while (end < entries.size() && !starts_run[end]) ++end;
      const std::span<EntryId> run = entries.subspan(begin, end - begin);
      const bool is_short =
          parts.nr_threads() > 1 && run.size() > 1 && Parts(run.size(), threads_).nr_threads() == 1;
      is_short ? short_runs.push_back(run) : sort(run, step);
    }
    std::ranges::sort(short_runs, std::greater(), &std::span<EntryId>::size);
    in_parallel(parts.threads(), short_runs.size(),
                [&](std::size_t index) { sort(short_runs[index], step); });
  }

  const HistsData& data_;
  const HostOrder& host_order_;
  Threads threads_;
};

/// Lists the children of `parent` in order, each followed by its descendants. `by_parent` holds all entries,
/// sorted by their parent.
inline void list_level(HistsData& data, const EntrySorter& sorter, std::span<EntryId> by_parent,
                       EntryId parent, std::uint32_t parent_index) {
  const auto parent_of = [&](EntryId id) { return data.entries[id].parent; };
  const auto begin = std::partition_point(by_parent.begin(), by_parent.end(),
                                          [&](EntryId id) { return parent_of(id) < parent; });
  const auto end =
      std::partition_point(begin, by_parent.end(), [&](EntryId id) { return parent_of(id) == parent; });
  const std::span<EntryId> siblings(begin, end);
  sorter.sort(siblings);
  for (const EntryId id : siblings) {
    const auto index = static_cast<std::uint32_t>(data.listing.size());
    data.listing.push_back(id);
    data.places.push_back({.parent = parent_index, .level = data.entries[id].level});
    if (data.entries[id].level + 1 < data.grouping.nr_levels) list_level(data, sorter, by_parent, id, index);
  }
  if (parent_index == kNone) return;
  data.places[parent_index].nr_children = static_cast<std::uint32_t>(siblings.size());
  data.places[parent_index].nr_descendants =
      static_cast<std::uint32_t>(data.listing.size()) - parent_index - 1;
}

/// Lists the nested hists one after the other.
inline void list_nested(HistsData& data, const EntrySorter& sorter) {
  const auto nr_outer = static_cast<std::uint32_t>(data.nested_totals.size());
  const Buckets by_outer(data.entries.size(), nr_outer, [&](EntryId id) { return data.entries[id].outer; });
  data.listing.reserve(data.entries.size());
  data.nested_ends.reserve(nr_outer);
  for (EntryId outer = 0; outer < nr_outer; ++outer) {
    data.listing.insert(data.listing.end(), by_outer[outer].begin(), by_outer[outer].end());
    sorter.sort(std::span(data.listing).last(by_outer[outer].size()));
    data.nested_ends.push_back(static_cast<std::uint32_t>(data.listing.size()));
  }
}

inline void list_entries(HistsData& data, const HostOrder& host_order, Threads threads) {
  const EntrySorter sorter(data, host_order, threads);
  if (!data.nested_totals.empty()) return list_nested(data, sorter);
  std::vector<EntryId> all(data.entries.size());
  std::iota(all.begin(), all.end(), 0);
  if (data.grouping.nr_levels == 1) {
    sorter.sort(all);
    data.listing = std::move(all);
    return;
  }
  std::sort(all.begin(), all.end(),
            [&](EntryId a, EntryId b) { return data.entries[a].parent < data.entries[b].parent; });
  data.listing.reserve(all.size());
  data.places.reserve(all.size());
  list_level(data, sorter, all, kNone, kNone);
}

}  // namespace PERFHIST_NAMESPACE::detail
