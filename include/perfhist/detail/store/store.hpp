#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>

#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Interns records: equal ones get the same id. A call that throws leaves the store usable.
///
/// The memory cap freezes the store. A frozen store finds the records that it has, and returns `kNoId` for a
/// new one. A record that refers to `kNoId` is always new, so the refusal reaches the caller.
///
/// Stacks have no member in common with the other records, so one thread may intern each kind.
class Store {
 public:
  Store();
  Store(Store&&) = default;
  Store& operator=(Store&&) = default;

  const Tables& tables() const { return tables_; }

  StringId intern(std::string_view text);
  DsoId intern(const SharedDso& dso);

  /// `is_stable` says that `stable_name_of` has been found to leave its function's name alone.
  SourceId intern(const Source& source, bool is_stable = false);
  LocationId intern(const Location& location) {
    return intern_record(locations_, tables_.locations, location);
  }
  ContextId intern(const ContextRecord& context);
  LabelId intern(const Label& label);

  /// Sorts `ids` in place, and ignores repeats.
  LabelSetId intern_label_set(std::span<LabelId> ids);

  StackId intern(const Stack& stack) { return intern(stack, hash_of(stack)); }
  StackId intern(const Stack& stack, std::size_t hash) {
    if (stack.kind == StackKind::leaf_and_chain && stack.ids.size() == 1) return intern_leaf(stack.ids[0]);
    const LocationId head = head_of(stack);
    const StackId found = stacks_.find(hash, [&](StackId id) {
      const LocationId* words = tables_.stacks[id];
      return words[Tables::kSizeAndKind] == head &&
             std::memcmp(stack.ids.data(), words + Tables::kFirstId, stack.ids.size_bytes()) == 0;
    });
    if (found != kNoId || !admit_to_rows(stack.ids.size_bytes())) return found;
    return stacks_.add(hash, [&] { return append(stack); });
  }

  /// Of those that have a chain.
  std::size_t nr_stacks() const { return stacks_.size(); }
  /// It does nothing once there are any.
  void reserve_stacks(std::size_t size) {
    if (stacks_.size() == 0) stacks_ = IdIndex<StackId>(size);
  }

  /// Interns a stack with no chain. A table by location finds these without hashing.
  StackId intern_leaf(LocationId leaf) {
    if (leaf == kNoId) return kNoId;
    StackId& id = leaves_.extended_to(leaf, kNoId);
    if (id == kNoId && admit_to_rows(sizeof leaf)) id = append({StackKind::leaf_and_chain, {&leaf, 1}});
    return id;
  }

  static std::size_t hash_of(const Stack& stack) { return hash_ids(stack.ids) + to_index(head_of(stack)); }

  // These start to fetch the memory that a later call will read.
  void prefetch(const Location& location) const { locations_.prefetch(absl::HashOf(location)); }
  void prefetch_stack_slot(std::size_t hash) const { stacks_.prefetch(hash); }
  /// Reads the slot, so call it some time after `prefetch_stack_slot`.
  void prefetch_stack(std::size_t hash) const {
    const StackId id = stacks_.find(hash, [](StackId) { return true; });
    if (id == kNoId) return;
    for (const int line : {0, 1, 2})
      prefetch_line(reinterpret_cast<const char*>(tables_.stacks[id]) + std::ptrdiff_t{64} * line);
  }
  void prefetch_leaf(LocationId leaf) const {
    if (leaves_.contains(leaf)) prefetch_line(&leaves_[leaf]);
  }
  void prefetch_row_hint(StackId stack) const { prefetch_line(tables_.stacks[stack]); }

  /// The first row that was made with the stack, in any table, or `kNoId`. Snapshots never read it.
  RowId row_hint(StackId stack) const { return RowId{to_index(tables_.stacks[stack][Tables::kRowHint])}; }
  void set_row_hint(StackId stack, RowId row) {
    tables_.stacks[stack][Tables::kRowHint] = plain_word(to_index(row));
  }

  // Where the resolver keeps its answers. Each is `kNoId` until the location is resolved that far.
  SourceId& symbol_of(LocationId location) { return tables_.symbols.extended_to(location, kNoId); }
  LineRecord& line_of(LocationId location) { return tables_.lines.extended_to(location, {}); }
  StackId& expansion_of(LocationId location) { return expansions_.extended_to(location, kNoId); }

  bool is_resolved(LocationId location) const {
    return tables_.symbols.contains(location) && tables_.symbols[location] != kNoId;
  }

  /// Has the locations that `is_outdated(id)` accepts resolved again. The answers move to new pages, as
  /// snapshots still read the old ones.
  template <typename IsOutdated>
  void forget_names(const IsOutdated& is_outdated) {
    PagedVector<SourceId, LocationId> symbols;
    PagedVector<LineRecord, LocationId> lines;
    for (const LocationId id : tables_.symbols.ids()) {
      if (!is_resolved(id) || is_outdated(id)) continue;
      symbols.extended_to(id, kNoId) = tables_.symbols[id];
      if (tables_.lines.contains(id)) lines.extended_to(id, {}) = tables_.lines[id];
    }
    PagedVector<StackId, LocationId> expansions;
    tables_.symbols = std::move(symbols);
    tables_.lines = std::move(lines);
    expansions_ = std::move(expansions);
  }

  /// Notes the time of a sample. A thread is shown by the name in the context that was seen last.
  [[gnu::always_inline]] void see(ContextId context, std::uint64_t time) {
    if (context == kNoId) return;
    std::uint64_t& latest = last_seen_.extended_to(context, 0);
    latest = std::max(latest, time);
    if (nr_named_contexts_ != 0) nr_named_contexts_ = 0;  // A write would take the cache line from a reader.
  }
  /// Whether nothing has changed the names of threads since the mark.
  bool are_threads_named() const { return nr_named_contexts_ == tables_.contexts.size(); }
  void mark_threads_named() { nr_named_contexts_ = tables_.contexts.size(); }
  std::uint64_t last_seen(ContextId context) const {
    return last_seen_.contains(context) ? last_seen_[context] : 0;
  }

  void set_frozen(bool is_frozen) { is_frozen_ = is_frozen; }
  /// Whether a new stack or row of about `size` bytes may be added.
  bool admit_to_rows(std::size_t size) { return admit(size, growth_of_rows_); }
  /// Roughly the bytes admitted so far. This is far cheaper to ask than `bytes`.
  std::size_t growth() const { return growth_ + growth_of_rows_; }

  std::size_t bytes() const;
  std::size_t bytes_due() const;

 private:
  bool admit(std::size_t size, std::size_t& growth) const {
    if (!is_frozen_) growth += size + 16;
    return !is_frozen_;
  }

  static LocationId head_of(const Stack& stack) {
    return plain_word(static_cast<std::uint32_t>(stack.ids.size()) << Tables::kKindBits |
                      static_cast<std::uint32_t>(stack.kind));
  }

  StackId append(const Stack& stack) {
    const StackId id = tables_.stacks.allocate(Tables::kFirstId + stack.ids.size());
    LocationId* words = tables_.stacks[id];
    words[Tables::kRowHint] = kNoId;
    words[Tables::kSizeAndKind] = head_of(stack);
    std::copy(stack.ids.begin(), stack.ids.end(), words + Tables::kFirstId);
    return id;
  }

  template <typename Figure>
  std::size_t sum_over_indexes(const Figure& of) const {
    return of(strings_) + of(dsos_) + of(sources_) + of(locations_) + of(labels_) + of(label_sets_) +
           of(contexts_) + of(stacks_);
  }

  template <typename Id, typename Same, typename Make>
  Id intern_in(IdIndex<Id>& index, std::size_t size, std::size_t hash, const Same& same, const Make& make) {
    const Id id = index.find(hash, same);
    return id != kNoId || !admit(size, growth_) ? id : index.add(hash, make);
  }

  Source with_stable_name(Source source, bool is_stable);

  template <typename Id, typename Record>
  Id intern_record(IdIndex<Id>& index, PagedVector<Record, Id>& table, const Record& record) {
    return intern_in(
        index, sizeof record, absl::HashOf(record), [&](Id id) { return table[id] == record; },
        [&] { return table.push_back(record); });
  }

  bool is_frozen_ = false;
  std::uint32_t nr_named_contexts_ = 0;
  std::size_t growth_ = 0;
  Tables tables_;
  PagedVector<std::uint64_t, ContextId> last_seen_;
  PagedVector<StackId, LocationId> expansions_, leaves_;
  IdIndex<StringId> strings_;
  IdIndex<DsoId> dsos_;
  IdIndex<SourceId> sources_;
  IdIndex<LocationId> locations_;
  IdIndex<LabelId> labels_;
  IdIndex<LabelSetId> label_sets_;
  IdIndex<ContextId> contexts_;
  IdIndex<StackId> stacks_;
  std::size_t growth_of_rows_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/store.ipp"
#endif
