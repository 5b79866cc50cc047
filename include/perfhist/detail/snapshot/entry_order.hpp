#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Sorts by one criterion at a time, and only the ties by the next, so that no value is computed twice.
class EntrySorter {
 public:
  explicit EntrySorter(const HistsData& data) : data_(data) {}

  /// The entries must be of one level.
  void sort(std::span<EntryId> entries, std::size_t step = 0) const {
    if (entries.size() < 2 || step == data_.grouping.order.size()) return;
    const Criterion& criterion = data_.grouping.order[step];
    if (criterion.counter != nullptr) {
      sort_by(
          entries, step, [&](EntryId id) { return magnitude(criterion.counter->of(data_.counters(id))); },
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

 private:
  template <typename ValueOf, typename Before>
  void sort_by(std::span<EntryId> entries, std::size_t step, const ValueOf& value_of,
               const Before& before) const {
    std::vector<bool> starts_run(entries.size());
    {
      std::vector<std::pair<decltype(value_of(0)), EntryId>> items;
      items.reserve(entries.size());
      for (std::size_t index = 0; index < entries.size(); ++index) {
        if (index + 16 < entries.size()) fetch_soon(&data_.entries[entries[index + 16]]);
        if (index + 8 < entries.size()) data_.prefetch(data_.entries[entries[index + 8]]);
        items.emplace_back(value_of(entries[index]), entries[index]);
      }
      // Often most entries share one value, probably the middle entry's. Those are set aside unsorted.
      const auto common = items[items.size() / 2].first;
      const auto equal =
          std::partition(items.begin(), items.end(), [&](const auto& a) { return before(a.first, common); });
      const auto after = std::partition(equal, items.end(), [&](const auto& a) { return a.first == common; });
      const auto by_value = [&](const auto& a, const auto& b) { return before(a.first, b.first); };
      std::sort(items.begin(), equal, by_value);
      std::sort(after, items.end(), by_value);
      for (std::size_t index = 0; index < items.size(); ++index) {
        entries[index] = items[index].second;
        starts_run[index] = index > 0 && items[index].first != items[index - 1].first;
      }
    }
    for (std::size_t begin = 0, end = 1; begin < entries.size(); begin = end++) {
      while (end < entries.size() && !starts_run[end]) ++end;
      sort(entries.subspan(begin, end - begin), step + 1);
    }
  }

  const HistsData& data_;
};

/// Lists the children of `parent` in order, each followed by its descendants. `by_parent` holds all entries,
/// sorted by their parent.
inline void list_level(HistsData& data, std::span<EntryId> by_parent, EntryId parent,
                       std::uint32_t parent_index) {
  const auto parent_of = [&](EntryId id) { return data.entries[id].parent; };
  const auto begin = std::partition_point(by_parent.begin(), by_parent.end(),
                                          [&](EntryId id) { return parent_of(id) < parent; });
  const auto end =
      std::partition_point(begin, by_parent.end(), [&](EntryId id) { return parent_of(id) == parent; });
  const std::span<EntryId> siblings(begin, end);
  EntrySorter(data).sort(siblings);
  for (const EntryId id : siblings) {
    const auto index = static_cast<std::uint32_t>(data.listing.size());
    data.listing.push_back(id);
    data.places.push_back({.parent = parent_index, .level = data.entries[id].level});
    if (data.entries[id].level + 1 < data.grouping.nr_levels) list_level(data, by_parent, id, index);
  }
  if (parent_index == kNone) return;
  data.places[parent_index].nr_children = static_cast<std::uint32_t>(siblings.size());
  data.places[parent_index].nr_descendants =
      static_cast<std::uint32_t>(data.listing.size()) - parent_index - 1;
}

inline void list_entries(HistsData& data) {
  std::vector<EntryId> all(data.entries.size());
  std::iota(all.begin(), all.end(), 0);
  if (data.grouping.nr_levels == 1) {
    EntrySorter(data).sort(all);
    data.listing = std::move(all);
    return;
  }
  std::sort(all.begin(), all.end(),
            [&](EntryId a, EntryId b) { return data.entries[a].parent < data.entries[b].parent; });
  data.listing.reserve(all.size());
  data.places.reserve(all.size());
  list_level(data, all, kNone, kNone);
}

}  // namespace PERFHIST_NAMESPACE::detail
