#pragma once
#include <cstdint>
#include <memory>
#include <utility>

#include "perfhist/detail/snapshot/hists_builder.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/hist_entry.hpp"
#include "perfhist/hists_options.hpp"
#include "perfhist/sort_key.hpp"

namespace PERFHIST_NAMESPACE {

/// An event's rows, grouped by sort keys. It is an immutable snapshot: it outlives its evlist, copies
/// cheaply, and may be read on any thread. Entries are numbered in output order: depth first, hottest sibling
/// first. Texts live as long as it or a copy does. Indices must be in range.
class Hists {
 public:
  std::uint32_t size() const { return static_cast<std::uint32_t>(data_->listing.size()); }
  const Totals& totals() const { return data_->totals; }
  HistEntry entry(std::uint32_t index) const { return data_->counters(data_->listed(index)); }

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
    const detail::EntryRecord& entry = data_->listed(index);
    const detail::BoundKey& bound = data_->grouping.keys[key];
    const detail::KeyValue value = data_->value(tables, entry, bound);
    const bool is_symbol =
        bound.definition->key.type == KeyType::symbol && bound.definition->of_frame != nullptr;
    return {.text = tables.strings[value.text],
            .number = static_cast<std::int64_t>(value.number),
            .mode = value.mode,
            .unknown = value.unknown,
            .inlined = is_symbol && tables.symbol_at(entry.location).inlined};
  }

 private:
  friend struct detail::Access;
  explicit Hists(std::shared_ptr<const detail::HistsData> data) : data_(std::move(data)) {}

  std::shared_ptr<const detail::HistsData> data_;
};

/// Resolves the symbols that the hists can show, which is a write to the evlist.
inline Result<Hists> create_hists(Evsel& evsel, const HistsOptions& options = {}) {
  detail::HistsBuilder builder(evsel, options);
  PERFHIST_TRY(builder.build());
  return detail::Access::make<Hists>(builder.finish());
}

}  // namespace PERFHIST_NAMESPACE
