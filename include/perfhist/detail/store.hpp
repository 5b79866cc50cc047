#pragma once
#include <absl/hash/hash.h>
#include <absl/types/span.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

#include "perfhist/detail/id_index.hpp"
#include "perfhist/detail/prefetch.hpp"
#include "perfhist/detail/tables.hpp"

namespace perfhist::detail {

/// Interns records: equal ones get the same id. A call that throws leaves the store as good as before.
/// While it is frozen it only finds: a new record, and so one that refers to such, is `kNone`.
class Store {
 public:
  Store() {
    for (const std::string_view text : {"", "[unknown]", "[other]"}) intern(text);
    intern(SharedDso(Dso{.kind = DsoKind::anonymous, .path = kUnknownDsoName, .name = kUnknownDsoName}));
    intern(Source{});
    intern(List{ListKind::labels, {}});
  }
  Store(Store&&) = default;
  Store& operator=(Store&&) = default;

  const Tables& tables() const { return tables_; }

  [[gnu::noinline]] StringId intern(std::string_view text) {
    return intern_in(
        strings_, text.size(), hash_text(text), [&](StringId id) { return tables_.strings[id] == text; },
        [&] {
          char* copy = tables_.characters[tables_.characters.allocate(text.size() + 1)];
          *std::copy(text.begin(), text.end(), copy) = '\0';
          return tables_.strings.push_back({copy, text.size()});
        });
  }

  [[gnu::noinline]] DsoId intern(const SharedDso& dso) {
    return intern_in(
        dsos_, sizeof(Dso), dso.hash(), [&](DsoId id) { return tables_.dsos[id].dso == dso; },
        [&] {
          return tables_.dsos.push_back(
              {dso, intern(dso->name), dso->kind == DsoKind::kernel ? dso->base : 0});
        });
  }

  SourceId intern(const Source& source) { return intern_record(sources_, tables_.sources, source); }
  LocationId intern(const Location& location) {
    return intern_record(locations_, tables_.locations, location);
  }
  std::uint32_t intern(const LabelRecord& label) { return intern_record(labels_, tables_.labels, label); }
  [[gnu::noinline]] ContextId intern(const ContextRecord& context) {
    return intern_record(contexts_, tables_.contexts, context);
  }

  ListId intern(const List& list) { return intern(list, hash_of(list)); }

  ListId intern(const List& list, std::size_t hash) {
    if (list.kind == ListKind::leaf_and_chain && list.ids.size() == 1) return intern_leaf(list.ids[0]);
    const std::uint32_t head = head_of(list);
    return intern_in(
        lists_, list.ids.size_bytes(), hash,
        [&](ListId id) {
          const std::uint32_t* words = tables_.lists[id];
          return words[Tables::kSizeAndKind] == head &&
                 std::equal(list.ids.begin(), list.ids.end(), words + Tables::kFirstId);
        },
        [&] { return append(list); });
  }

  /// A stack with no chain. These are found by their location, with no hash.
  ListId intern_leaf(LocationId leaf) {
    if (leaf == kNone) return kNone;
    ListId& id = leaves_.extended_to(leaf, kNone);
    if (id == kNone && admit(sizeof leaf)) id = append({ListKind::leaf_and_chain, {&leaf, 1}});
    return id;
  }

  static std::size_t hash_of(const List& list) {
    return absl::HashOf(absl::MakeConstSpan(list.ids.data(), list.ids.size())) + head_of(list);
  }

  void prefetch(const Location& location) const { locations_.prefetch(absl::HashOf(location)); }

  /// These start to fetch what interning a stack will read: the index, then what that points to.
  void prefetch_slot(std::size_t hash) const { lists_.prefetch(hash); }
  void prefetch_list(std::size_t hash) const {
    const ListId id = lists_.find(hash, [](ListId) { return true; });
    if (id == kNone) return;
    for (const int line : {0, 1, 2})
      fetch_soon(reinterpret_cast<const char*>(tables_.lists[id]) + std::ptrdiff_t{64} * line);
  }
  void prefetch_leaf(LocationId leaf) const {
    if (leaf < leaves_.size()) fetch_soon(&leaves_[leaf]);
  }

  /// A word beside a stack, for `RowTable`. Snapshots never read it.
  std::uint32_t& row_hint(ListId stack) { return tables_.lists[stack][Tables::kRowHint]; }

  /// `kNone` until it is resolved.
  SourceId& symbol_of(LocationId location) { return tables_.symbols.extended_to(location, kNone); }

  LineRecord& line_of(LocationId location) { return tables_.lines.extended_to(location, {}); }

  ListId& expansion_of(LocationId location) { return expansions_.extended_to(location, kNone); }

  bool is_resolved(LocationId location) const {
    return location < tables_.symbols.size() && tables_.symbols[location] != kNone;
  }

  /// Notes the time of a sample. The latest of each context tells a thread's last name.
  void see(ContextId context, std::uint64_t time) {
    if (context == kNone) return;
    std::uint64_t& latest = last_seen_.extended_to(context, 0);
    latest = std::max(latest, time);
  }
  std::uint64_t last_seen(ContextId context) const {
    return context < last_seen_.size() ? last_seen_[context] : 0;
  }

  void set_frozen(bool is_frozen) { is_frozen_ = is_frozen; }
  /// Whether something new of about `size` bytes may be added, here or as a row.
  bool admit(std::size_t size) {
    if (!is_frozen_) growth_ += size + 16;
    return !is_frozen_;
  }
  /// Roughly the bytes admitted so far. It is far cheaper to ask than `bytes`.
  std::size_t growth() const { return growth_; }

  std::size_t bytes() const {
    return tables_.bytes() + last_seen_.bytes() + expansions_.bytes() + leaves_.bytes() +
           sum(&IdIndex::bytes);
  }
  std::size_t bytes_due() const { return sum(&IdIndex::bytes_due); }

 private:
  static std::uint32_t head_of(const List& list) {
    return static_cast<std::uint32_t>(list.ids.size()) << Tables::kKindBits |
           static_cast<std::uint32_t>(list.kind);
  }

  ListId append(const List& list) {
    const ListId id = tables_.lists.allocate(Tables::kFirstId + list.ids.size());
    std::uint32_t* words = tables_.lists[id];
    words[Tables::kRowHint] = kNone;
    words[Tables::kSizeAndKind] = head_of(list);
    std::copy(list.ids.begin(), list.ids.end(), words + Tables::kFirstId);
    return id;
  }

  std::size_t sum(std::size_t (IdIndex::*figure)() const) const {
    std::size_t total = 0;
    for (const IdIndex* index : {&strings_, &dsos_, &sources_, &locations_, &labels_, &contexts_, &lists_})
      total += (index->*figure)();
    return total;
  }

  template <typename Same, typename Make>
  std::uint32_t intern_in(IdIndex& index, std::size_t size, std::size_t hash, const Same& same,
                          const Make& make) {
    const std::uint32_t id = index.find(hash, same);
    return id != kNone || !admit(size) ? id : index.add(hash, make);
  }

  template <typename Record>
  std::uint32_t intern_record(IdIndex& index, PagedVector<Record>& table, const Record& record) {
    return intern_in(
        index, sizeof record, absl::HashOf(record), [&](std::uint32_t id) { return table[id] == record; },
        [&] { return table.push_back(record); });
  }

  bool is_frozen_ = false;
  std::size_t growth_ = 0;
  Tables tables_;
  PagedVector<std::uint64_t> last_seen_;
  PagedVector<ListId> expansions_, leaves_;  // By location.
  IdIndex strings_, dsos_, sources_, locations_, labels_, contexts_, lists_;
};

}  // namespace perfhist::detail
