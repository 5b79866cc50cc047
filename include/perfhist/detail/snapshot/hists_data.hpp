#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/buckets.hpp"
#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/snapshot/paths.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"
#include "perfhist/detail/view/keys/grouping.hpp"
#include "perfhist/hist_entry.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// An entry holds no key values, only a row class and a location that they are computed from.
struct EntryRecord {
  Weight children = {};
  std::uint32_t row_class = 0;
  LocationId location{};
  EntryId parent = kNone;
  std::uint32_t level = 0;
  EntryId outer = 0;  ///< For nested hists: the entry of the outer hists that this one belongs to.
};

/// What an entry's own samples sum to.
struct Self {
  Weight weight = {};
  std::int64_t period_sys = 0, period_us = 0, period_guest_sys = 0, period_guest_us = 0;
};

struct EntryRange {
  PathRange range;
  EntryId entry = kNone;
};

/// The ranges, among the paths that one thread has walked, in which each entry is a caller.
struct CallerRanges {
  /// There may be millions. For each small page, malloc would grow a worker's heap with a system call.
  PagedVector<EntryRange, std::uint32_t, 4096> ranges;
  Buckets by_entry;
};

/// All that a hists shows. Immutable once built.
struct HistsData {
  HistsOptions options;
  Grouping grouping;
  Tables tables;
  Naming naming;
  Totals totals;
  std::string unit;
  bool has_names = false;  ///< Its locations are resolved. Those of others may be written while it is read.

  std::vector<KeyValue> row_values;  ///< For each row class, a value for each key of the row.
  PagedVector<EntryRecord> entries;
  // These three go by entry, and end after the last that has any. Entries that only call others come last.
  PagedVector<Self> selves;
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
  EntryId listed(std::size_t index) const {
    constexpr std::size_t kAhead = 8;
    if (index + 2 * kAhead < listing.size()) {
      prefetch_line(&entries[listing[index + 2 * kAhead]]);
      prefetch(listing[index + kAhead]);
    }
    return listing[index];
  }

  void prefetch(EntryId id) const {
    const EntryRecord& entry = entries[id];
    if (selves.contains(id)) prefetch_line(&selves[id]);
    prefetch_line(&tables.locations[entry.location]);
    if (tables.symbols.contains(entry.location)) prefetch_line(&tables.symbols[entry.location]);
  }

  /// Starts to fetch all that the figures and names of some entries take. Each loop reads what the one before
  /// it has fetched.
  void prefetch(std::span<const EntryId> ids) const {
    for (const EntryId id : ids) prefetch_span(std::as_bytes(std::span(&entries[id], 1)));
    for (const EntryId id : ids) prefetch(id);
    const auto for_each_symbol = [&](const auto& visit) {
      for (const EntryId id : ids) {
        const LocationId location = entries[id].location;
        if (tables.symbols.contains(location) && tables.symbols[location] != kNoId)
          visit(tables.symbol_at(location));
      }
    };
    if (!has_names) return;
    for_each_symbol([](const Source& symbol) { prefetch_span(std::as_bytes(std::span(&symbol, 1))); });
    for_each_symbol([&](const Source& symbol) {
      prefetch_line(&tables.strings[symbol.function]);
      prefetch_line(&tables.strings[symbol.file]);
    });
  }

  HistKey shown_key(const EntryRecord& entry, const BoundKey& key) const {
    const KeyValue found = value(tables, entry, key);
    const bool is_symbol = key.definition->key.type == KeyType::symbol && key.definition->of_frame != nullptr;
    return {.text = tables.strings[found.text],
            .number = static_cast<std::int64_t>(found.number),
            .mode = found.mode,
            .unknown = found.unknown,
            .inlined = is_symbol && (found.inlined || tables.symbol_at(entry.location).inlined),
            .path = tables.strings[found.path]};
  }

  Weight faded_of(EntryId id) const { return faded.contains(id) ? faded[id] : Weight(); }

  const Distribution& distribution_of(EntryId id) const {
    return id < distributions.size() ? distributions[id] : no_distribution;
  }

  std::int64_t figure(EntryId id, const Figure& wanted) const {
    return wanted.is_of_distribution() ? distribution_of(id).percentile(wanted.percentile)
                                       : wanted.counter(counters(id));
  }

  HistEntry counters(EntryId id) const {
    const Self self = selves.contains(id) ? selves[id] : Self();
    return {self.weight,    entries[id].children,  self.period_sys,
            self.period_us, self.period_guest_sys, self.period_guest_us};
  }
};

}  // namespace PERFHIST_NAMESPACE::detail
