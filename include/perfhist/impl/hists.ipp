#pragma once
#include <cstdint>
#include <memory>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/snapshot/hists_builder.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/hists.hpp"

namespace PERFHIST_NAMESPACE {

PERFHIST_FUNCTION HistEntry Hists::entry(std::uint32_t index) const {
  return data_->counters(data_->listed(first_ + index));
}

PERFHIST_FUNCTION Weight Hists::faded(std::uint32_t index) const { return data_->faded_of(id_of(index)); }

PERFHIST_FUNCTION const Distribution& Hists::distribution(std::uint32_t index) const {
  return data_->distribution_of(id_of(index));
}

PERFHIST_FUNCTION std::uint32_t Hists::nr_levels() const { return data_->grouping.nr_levels; }

PERFHIST_FUNCTION HistPlace Hists::place(std::uint32_t index) const {
  return data_->places.empty() ? HistPlace{} : data_->places[index];
}

PERFHIST_FUNCTION std::uint32_t Hists::nr_keys() const {
  return static_cast<std::uint32_t>(data_->grouping.keys.size());
}

PERFHIST_FUNCTION SortKey Hists::sort_key(std::uint32_t key) const {
  const detail::BoundKey& bound = data_->grouping.keys[key];
  SortKey described = bound.definition->key;
  described.name = bound.name;
  described.level = bound.level;
  if (bound.definition->takes_argument) described.header = bound.argument;
  return described;
}

PERFHIST_FUNCTION HistKey Hists::key(std::uint32_t index, std::uint32_t key) const {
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

PERFHIST_FUNCTION Hists::Hists(std::shared_ptr<const detail::HistsData> data)
    : data_(std::move(data)),
      totals_(&data_->totals),
      size_(static_cast<std::uint32_t>(data_->listing.size())) {}

PERFHIST_FUNCTION Hists::Hists(std::shared_ptr<const detail::HistsData> data, detail::EntryId outer)
    : data_(std::move(data)),
      totals_(&data_->nested_totals[outer]),
      first_(outer > 0 ? data_->nested_ends[outer - 1] : 0),
      size_(data_->nested_ends[outer] - first_) {}

PERFHIST_FUNCTION detail::EntryId Hists::id_of(std::uint32_t index) const {
  return data_->listing[first_ + index];
}

PERFHIST_FUNCTION Result<Hists> create_hists(Evsel& evsel, const HistsOptions& options) {
  detail::HistsBuilder builder(evsel, options);
  PERFHIST_TRY(builder.check_options());
  PERFHIST_TRY(builder.build());
  return detail::Access::make<Hists>(builder.finish());
}

}  // namespace PERFHIST_NAMESPACE
