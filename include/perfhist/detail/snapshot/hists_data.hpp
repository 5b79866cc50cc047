#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/base/buckets.hpp"
#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/snapshot/paths.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"
#include "perfhist/detail/view/keys/grouping.hpp"
#include "perfhist/hist_entry.hpp"

namespace PERFHIST_NAMESPACE::detail {

using EntryId = std::uint32_t;

/// An entry holds no key values, only a row class and a location that they are computed from.
struct EntryRecord {
  Weight children = {};
  std::uint32_t self = 0;  ///< An index of `HistsData::selves`. Entries with no samples of their own have 0.
  std::uint32_t row_class = 0;
  LocationId location{};
  EntryId parent = kNone;
  std::uint32_t level = 0;
  EntryId outer = 0;  ///< For nested hists: the entry of the outer hists that this one belongs to.
};

struct EntryRange {
  PathRange range;
  EntryId entry = kNone;
};

/// The ranges, in one part of the paths, in which each entry is a caller.
struct CallerRanges {
  PagedVector<EntryRange> ranges;
  Buckets by_entry;
};

/// All that a hists shows. Immutable once built.
struct HistsData {
  HistsOptions options;
  Grouping grouping;
  Tables tables;
  Naming naming;
  Totals totals;

  std::vector<KeyValue> row_values;  ///< For each row class, a value for each key of the row.
  PagedVector<EntryRecord> entries;
  PagedVector<HistEntry> selves;
  // These two go by the index of `selves`, and end after the last entry that has any.
  PagedVector<Weight> faded;
  std::vector<Distribution> distributions;
  Distribution no_distribution;
  std::vector<EntryId> listing;   ///< The entries in output order.
  std::vector<HistPlace> places;  ///< In the same order. Empty if there is only one level.

  // One `HistsData` holds the nested hists of all entries of an outer hists. These go by the outer entry.
  std::vector<Totals> nested_totals;
  std::vector<std::uint32_t> nested_ends;  ///< In `listing`.

  // For callchains.
  Paths paths;
  std::vector<CallerRanges> caller_ranges;  ///< A thread has made each.
  Buckets own_paths_by_entry;
  Partition<LocationId> frames;  ///< Locations by the frame key.

  /// While the hists is being built, `from` is the evlist's live tables.
  KeyValue value(const Tables& from, const EntryRecord& entry, const BoundKey& key) const {
    if (key.definition->of_frame != nullptr) return key.definition->of_frame({from, naming}, entry.location);
    return row_values[std::size_t{entry.row_class} * grouping.nr_row_keys + key.row_slot];
  }

  Frame shown_frame(LocationId location) const {
    return detail::shown_frame({tables, naming}, options.view.frame_key, location);
  }

  /// The entry at `index` of the output. Hosts mostly read entries in that order, so this prefetches the
  /// next.
  const EntryRecord& listed(std::size_t index) const {
    constexpr std::size_t kAhead = 8;
    if (index + 2 * kAhead < listing.size()) {
      fetch_soon(&entries[listing[index + 2 * kAhead]]);
      prefetch(entries[listing[index + kAhead]]);
    }
    return entries[listing[index]];
  }

  void prefetch(const EntryRecord& entry) const {
    fetch_soon(&selves[entry.self]);
    fetch_soon(&tables.locations[entry.location]);
    if (tables.symbols.contains(entry.location)) fetch_soon(&tables.symbols[entry.location]);
  }

  Weight faded_of(EntryId id) const {
    return faded.contains(entries[id].self) ? faded[entries[id].self] : Weight();
  }

  const Distribution& distribution_of(EntryId id) const {
    return entries[id].self < distributions.size() ? distributions[entries[id].self] : no_distribution;
  }

  std::int64_t counter(EntryId id, const Counter& wanted) const {
    return wanted.of != nullptr ? wanted.of(counters(id)) : distribution_of(id).percentile(wanted.percentile);
  }

  HistEntry counters(EntryId id) const { return counters(entries[id]); }
  HistEntry counters(const EntryRecord& record) const {
    HistEntry entry = selves[record.self];
    entry.children = record.children;
    return entry;
  }
};

}  // namespace PERFHIST_NAMESPACE::detail
