#pragma once
#include <absl/types/span.h>

#include <algorithm>
#include <cstdint>
#include <vector>

#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/detail/snapshot/recent_entries.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Finds the entries of a hists, and makes those that are new. Keys are computed once for each distinct
/// context and location, never per row: contexts fall into row classes, locations into sites, and an entry is
/// a pair of those.
class EntryIndex {
 public:
  EntryIndex(EvlistState& state, HistsData& data, Selection& selection, std::uint32_t nr_rows)
      : state_(state),
        tables_(state.store.tables()),
        data_(data),
        selection_(selection),
        nr_rows_(nr_rows),
        recent_entries_(nr_rows / 4) {}

  std::uint32_t classify_row(const SelectedRow& row) {
    Memo<StringId> none;
    const bool has_few_rows = std::uint64_t{nr_rows_} * 16 < tables_.contexts.size();
    auto& memo = has_few_rows ? none : row_class_of_context_.extended_to(row.context, {});
    if (memo.question == row.parent && row.stack.kind != StackKind::branch) return memo.answer;

    std::vector<KeyValue>& values = data_.row_values;
    const std::size_t width = data_.grouping.nr_row_keys;
    for (const BoundKey& key : data_.grouping.keys) {
      if (key.definition->of_row == nullptr) continue;
      values.push_back(key.definition->of_row(
          {state_.store, state_.resolver, data_.naming, state_.thread_names, state_.topology,
           tables_.contexts[row.context], row.parent, row.stack, key.argument}));
    }
    const auto values_of = [&](std::size_t id) {
      return absl::MakeConstSpan(values.data() + id * width, width);
    };
    const auto fresh = static_cast<std::uint32_t>(row_class_index_.size());
    const std::uint32_t row_class = row_class_index_.intern(
        absl::HashOf(values_of(fresh)), [&](std::uint32_t id) { return values_of(id) == values_of(fresh); },
        [&] { return fresh; });
    values.resize(row_class_index_.size() * width);
    memo = {row.parent, row_class};
    return row_class;
  }

  /// The entry, on the lowest level, of a frame in a row. `kNone` if a filter hides the frame.
  EntryId entry_at(std::uint32_t row_class, std::uint32_t site, LocationId location) {
    auto& memo = latest_entry_.extended_to(site, {});
    if (memo.question != row_class)
      memo = {row_class,
              recent_entries_.of(row_class, site, [&] { return intern_entry(row_class, location); })};
    return memo.answer;
  }

  /// The same, with no cache. For a nested hists, `outer` is the entry that it belongs to.
  [[gnu::noinline]] EntryId intern_entry(std::uint32_t row_class, LocationId location, EntryId outer = 0) {
    if (!selection_.shows_frame(location)) return kNone;
    const std::vector<BoundKey>& keys = data_.grouping.keys;
    EntryRecord wanted{.row_class = row_class, .location = location, .outer = outer};
    for (auto begin = keys.begin(); wanted.level < data_.grouping.nr_levels; ++wanted.level) {
      const auto end =
          std::find_if(begin, keys.end(), [&](const BoundKey& key) { return key.level != wanted.level; });
      std::size_t hash = absl::HashOf(std::uint64_t{outer} << 32 | wanted.parent);
      for (auto key = begin; key != end; ++key) hash = absl::HashOf(hash, data_.value(tables_, wanted, *key));
      const EntryId id = entry_index_.intern(
          hash,
          [&](EntryId other) {
            const EntryRecord& entry = data_.entries[other];
            return entry.parent == wanted.parent && entry.outer == outer &&
                   std::all_of(begin, end, [&](const BoundKey& key) {
                     return data_.value(tables_, entry, key) == data_.value(tables_, wanted, key);
                   });
          },
          [&] { return data_.entries.push_back(wanted); });
      // An entry is shown as inlined only if all its locations are.
      if (!tables_.is_inlined(location)) data_.entries[id].location = location;
      wanted.parent = id;
      begin = end;
    }
    return wanted.parent;
  }

 private:
  /// Remembers the last look-up for a context or site, as the next one usually asks the same.
  template <AnyId Question>
  struct Memo {
    Question question = kNoId;
    std::uint32_t answer = kNone;
  };

  EvlistState& state_;
  const Tables& tables_;
  HistsData& data_;
  Selection& selection_;
  std::uint32_t nr_rows_;
  // Each context's latest row class, which is reused while the row's `parent` key is the same.
  PagedVector<Memo<StringId>, ContextId> row_class_of_context_;
  IdIndex<> row_class_index_;
  // Each site's latest entry, which is reused while the row class is the same. Sites never evict each other
  // here, however many there are. `recent_entries_` is for a site whose row classes take turns.
  PagedVector<Memo<std::uint32_t>> latest_entry_;
  RecentEntries recent_entries_;
  IdIndex<> entry_index_;
};

}  // namespace PERFHIST_NAMESPACE::detail
