#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/port/writer_port.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Status WriterPort::open(std::span<const Evsel* const> evsels, bool has_only_addresses) {
  Result<Selection> selection = Selection::create(state_, view_, false);
  if (!selection.ok()) return selection.status();
  selection_ = *std::move(selection);
  if (has_only_addresses) selection_->name_callers(Resolution::none);
  // Patterns are tried now, so that one that gives up does so before anything is written.
  for (const Evsel* evsel : evsels) {
    if (selection_->can_fail())
      PERFHIST_TRY(selection_->for_each(*evsel, [](const SelectedRow&) {}).status());
  }
  return {};
}

PERFHIST_FUNCTION std::span<const LocationId> WriterPort::addresses_of(const OutputRow& row) {
  if (!row.chain.empty() && (row.chain[0] == row.leaf || is_inlined(row.chain[0]))) return row.chain;
  const bool is_same_frame = !row.chain.empty() && dso_of(row.chain[0]) == dso_of(row.leaf);
  frames_.assign(1, row.leaf);
  frames_.insert(frames_.end(), row.chain.begin() + (is_same_frame ? 1 : 0), row.chain.end());
  return frames_;
}

PERFHIST_FUNCTION std::uint32_t WriterPort::start_line(LocationId id) {
  const Source& source = tables().symbol_at(id);
  if (source.start_line != 0 || source.inlined) return std::max(source.start_line, source.declared_at);
  const bool may_load =
      view_.frame_key != FrameKey::function || view_.inlines == Inlines::expanded || is_go(id);
  // The outer frame of an expansion comes named, but is still a place in its object.
  if (!may_load || source.is_from_host || (came_named(id) && source.size == 0)) return 0;
  return state_.resolver.object_or_none(dso_of(id)).find_start_line(tables().locations[id].call_site());
}

PERFHIST_FUNCTION bool WriterPort::starts_in_leaf(const OutputRow& row) {
  std::size_t outer = 0;
  while (outer + 1 < row.chain.size() && state_.resolver.resolve(row.chain[outer]).inlined) ++outer;
  state_.resolver.resolve(row.chain[outer]);
  state_.resolver.resolve(row.leaf);
  return keys::symbol_value(places(), row.chain[outer]) == keys::symbol_value(places(), row.leaf);
}

}  // namespace PERFHIST_NAMESPACE::detail
