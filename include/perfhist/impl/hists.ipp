#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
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
  return data_->shown_key(data_->entries[data_->listed(first_ + index)], data_->grouping.keys[key]);
}

[[gnu::flatten]] PERFHIST_FUNCTION void Hists::read_keys(std::uint32_t first, std::span<HistKey> keys) const {
  constexpr std::size_t kAtOnce = 64;
  const detail::HistsData& data = *data_;
  if (keys.empty()) return;
  const auto ids = std::span(data.listing).subspan(first_ + first, keys.size() / nr_keys());
  HistKey* next = keys.data();
  for (std::size_t index = 0; index < ids.size(); ++index) {
    if (index % kAtOnce == 0) data.prefetch(ids.subspan(index, std::min(kAtOnce, ids.size() - index)));
    const detail::EntryRecord& entry = data.entries[ids[index]];
    for (const detail::BoundKey& key : data.grouping.keys)
      *next++ = key.level <= entry.level ? data.shown_key(entry, key) : HistKey{.text = "", .unknown = true};
  }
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
  const auto create = [&](Evsel& event) -> Result<Hists> {
    detail::HistsBuilder builder(event, options);
    PERFHIST_TRY(builder.check_options());
    PERFHIST_TRY(builder.build());
    return detail::Access::make<Hists>(builder.finish());
  };
  if (!detail::Access::state(evsel).writer.has_span_log()) return create(evsel);
  return detail::with_span_labels(evsel, detail::WantedLabels(options.view, options.sort), create);
}

}  // namespace PERFHIST_NAMESPACE
