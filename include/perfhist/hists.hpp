#pragma once
#include <cstdint>
#include <memory>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/index_iterator.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/distribution.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/hist_entry.hpp"
#include "perfhist/hists_options.hpp"
#include "perfhist/sort_keys.hpp"

namespace PERFHIST_NAMESPACE {

/// An event's rows, grouped by sort keys. It is an immutable snapshot: it outlives its evlist, copies
/// cheaply, and may be read on any thread. Entries are numbered in output order: depth first, hottest sibling
/// first. Texts live as long as it or a copy does. Indices must be in range.
class Hists {
 public:
  /// An entry with all that the hists knows of it. It must not outlive the `Hists` that it came from.
  struct Item : HistEntry {
    HistKey key(std::uint32_t key = 0) const { return hists->key(index, key); }
    HistPlace place() const { return hists->place(index); }
    const Distribution& distribution() const { return hists->distribution(index); }
    /// Of the self period, where 1 is all.
    double share() const { return hists->totals().share(self.period); }

    const Hists* hists = nullptr;
    std::uint32_t index = 0;
  };

  Item operator[](std::uint32_t index) const { return {entry(index), this, index}; }
  detail::IndexIterator<Hists, Item> begin() const { return {*this, 0}; }
  detail::IndexIterator<Hists, Item> end() const { return {*this, size()}; }

  std::uint32_t size() const { return size_; }
  const Totals& totals() const { return *totals_; }
  HistEntry entry(std::uint32_t index) const { return data_->counters(data_->listed(first_ + index)); }

  /// The part of an entry's self that has lost its callers to decay, and so is in no tree.
  Weight faded(std::uint32_t index) const { return data_->faded_of(id_of(index)); }

  /// Of the periods of an entry's own samples. Empty unless the evlist keeps distributions.
  const Distribution& distribution(std::uint32_t index) const { return data_->distribution_of(id_of(index)); }

  /// 1 unless it is a hierarchy.
  std::uint32_t nr_levels() const { return data_->grouping.nr_levels; }
  HistPlace place(std::uint32_t index) const {
    return data_->places.empty() ? HistPlace{} : data_->places[index];
  }

  std::uint32_t nr_keys() const { return static_cast<std::uint32_t>(data_->grouping.keys.size()); }

  /// A label's name is `label:KEY` and its header is KEY.
  SortKey sort_key(std::uint32_t key) const {
    const detail::BoundKey& bound = data_->grouping.keys[key];
    SortKey described = bound.definition->key;
    described.name = bound.name;
    described.level = bound.level;
    if (bound.definition->takes_argument) described.header = bound.argument;
    return described;
  }

  /// An entry's value for a key of its own level or one above.
  HistKey key(std::uint32_t index, std::uint32_t key) const {
    const detail::Tables& tables = data_->tables;
    const detail::EntryRecord& entry = data_->entries[data_->listed(first_ + index)];
    const detail::BoundKey& bound = data_->grouping.keys[key];
    const detail::KeyValue value = data_->value(tables, entry, bound);
    const bool is_symbol =
        bound.definition->key.type == KeyType::symbol && bound.definition->of_frame != nullptr;
    return {.text = tables.strings[value.text],
            .number = static_cast<std::int64_t>(value.number),
            .mode = value.mode,
            .unknown = value.unknown,
            .inlined = is_symbol && (value.inlined || tables.symbol_at(entry.location).inlined),
            .path = tables.strings[value.path]};
  }

 private:
  friend struct detail::Access;
  explicit Hists(std::shared_ptr<const detail::HistsData> data)
      : data_(std::move(data)),
        totals_(&data_->totals),
        size_(static_cast<std::uint32_t>(data_->listing.size())) {}

  /// The nested hists of the entry `outer`.
  Hists(std::shared_ptr<const detail::HistsData> data, detail::EntryId outer)
      : data_(std::move(data)),
        totals_(&data_->nested_totals[outer]),
        first_(outer > 0 ? data_->nested_ends[outer - 1] : 0),
        size_(data_->nested_ends[outer] - first_) {}

  detail::EntryId id_of(std::uint32_t index) const { return data_->listing[first_ + index]; }

  std::shared_ptr<const detail::HistsData> data_;
  const Totals* totals_;
  std::uint32_t first_ = 0;  // In the listing of `data_`.
  std::uint32_t size_;
};

/// Resolves the symbols that the hists can show, which is a write to the evlist.
PERFHIST_FUNCTION Result<Hists> create_hists(Evsel& evsel, const HistsOptions& options = {});

}  // namespace PERFHIST_NAMESPACE

#ifdef PERFHIST_WITH_BODIES
#include "perfhist/detail/snapshot/hists_builder.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION Result<Hists> create_hists(Evsel& evsel, const HistsOptions& options) {
  detail::HistsBuilder builder(evsel, options);
  PERFHIST_TRY(builder.check_options());
  PERFHIST_TRY(builder.build());
  return detail::Access::make<Hists>(builder.finish());
}

}  // namespace PERFHIST_NAMESPACE
#endif
