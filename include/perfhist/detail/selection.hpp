#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "perfhist/detail/evlist_state.hpp"
#include "perfhist/detail/name_pattern.hpp"
#include "perfhist/detail/row_table.hpp"
#include "perfhist/view.hpp"

namespace perfhist::detail {

/// A row as a view sees it.
struct SelectedRow {
  std::uint32_t number = 0;  ///< In its table.
  ContextId context = 0;
  Weight weight;
  LocationId leaf = 0;                ///< The sample's own location.
  std::span<const LocationId> chain;  ///< Leaf first. May be empty.
  bool chain_is_stored = true;        ///< If not, `chain` lasts only for this visit.
  StringId parent = kOtherString;     ///< The innermost function that matches the view's `parent`.

  /// The chain, or if there is none the leaf.
  std::span<const LocationId> path() const { return chain.empty() ? std::span(&leaf, 1) : chain; }
};

/// Applies a view to rows. Every snapshot reads its rows through one of these.
class Selection {
 public:
  static Result<Selection> create(EvlistState& state, const ViewOptions& view, bool wants_parent) {
    Selection selection(state, view);
    if (wants_parent || view.exclude_other) {
      PERFHIST_TRY(state.require(dimension::callchain, "the parent pattern"));
      Result<NamePattern> pattern = NamePattern::compile(view.parent, "the parent pattern");
      if (!pattern.ok()) return pattern.status();
      selection.parent_ = *std::move(pattern);
    }
    return selection;
  }

  /// Calls `visit(const SelectedRow&)` for each row that the view shows.
  template <typename Visit>
  Totals for_each(const RowTable& rows, const Visit& visit) {
    Totals totals;
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
      const RowRecord& record = rows[index];
      if (record.weight == Weight{}) continue;
      const List stack = tables().list(record.stack);
      SelectedRow row{.number = index,
                      .context = record.context,
                      .weight = record.weight,
                      .leaf = stack.ids[0],
                      .chain = stack.ids.subspan(stack.kind == ListKind::chain ? 0 : 1)};
      if (view_->hide_unresolved && !has_symbol(row.leaf)) continue;
      totals.all += row.weight;
      totals.base += static_cast<std::int64_t>(magnitude(row.weight.period));

      trim_chain(row);
      if (parent_) find_parent(row);
      if (view_->exclude_other && row.parent == kOtherString) continue;
      totals.visible += row.weight;
      visit(row);
    }
    return totals;
  }

 private:
  Selection(EvlistState& state, const ViewOptions& view) : state_(&state), view_(&view) {}

  const Tables& tables() const { return state_->store.tables(); }
  StringId function_at(LocationId location) { return state_->resolver.resolve(location).function; }
  bool has_symbol(LocationId location) { return function_at(location) != kEmptyString; }

  void trim_chain(SelectedRow& row) {
    if (view_->max_stack != 0 && row.chain.size() > view_->max_stack)
      row.chain = row.chain.first(view_->max_stack);
    if (!view_->hide_unresolved) return;
    chain_.clear();
    for (const LocationId location : row.chain) {
      if (has_symbol(location)) chain_.push_back(location);
    }
    if (chain_.size() == row.chain.size()) return;
    row.chain = chain_;
    row.chain_is_stored = false;
  }

  void find_parent(SelectedRow& row) {
    for (const LocationId location : row.chain) {
      if (const StringId function = function_at(location); parent_->matches(tables(), function)) {
        row.parent = function;
        return;
      }
    }
  }

  EvlistState* state_;
  const ViewOptions* view_;
  std::optional<NamePattern> parent_;
  std::vector<LocationId> chain_;
};

}  // namespace perfhist::detail
