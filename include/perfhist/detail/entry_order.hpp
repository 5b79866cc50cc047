#pragma once
#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "perfhist/detail/hists_data.hpp"

namespace perfhist::detail {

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
      for (const EntryId id : entries) items.emplace_back(value_of(id), id);
      const auto by_value = [&](const auto& a, const auto& b) { return before(a.first, b.first); };
      if (!std::is_sorted(items.begin(), items.end(), by_value))
        std::sort(items.begin(), items.end(), by_value);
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

inline void list_entries(HistsData& data) {
  data.listing.resize(data.entries.size());
  std::iota(data.listing.begin(), data.listing.end(), 0);
  EntrySorter(data).sort(data.listing);
}

}  // namespace perfhist::detail
