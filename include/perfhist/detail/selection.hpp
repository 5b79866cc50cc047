#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "perfhist/detail/evlist_state.hpp"
#include "perfhist/detail/filters.hpp"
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
  bool shows_leaf = true;  ///< If not, the row counts only for the children of frames that are shown.
  bool is_stub = false;

  /// The chain, or if there is none the leaf.
  std::span<const LocationId> path() const { return chain.empty() ? std::span(&leaf, 1) : chain; }
};

/// Applies a view to rows. Every snapshot reads its rows through one of these.
class Selection {
 public:
  static Result<Selection> create(EvlistState& state, const ViewOptions& view, bool wants_parent) {
    Selection selection(state, view);
    if (wants_parent || view.exclude_other) {
      PERFHIST_TRY(selection.compile(view.parent, "the parent pattern", selection.parent_));
    }
    if (view.ignore_callees) {
      PERFHIST_TRY(selection.compile(*view.ignore_callees, "the pattern of callees to ignore",
                                     selection.ignore_callees_));
    }
    for (const Filter& filter : view.filters) PERFHIST_TRY(selection.filters_.add(filter));
    return selection;
  }

  bool shows_frame(LocationId location) { return filters_.shows_frame(location); }

  /// Calls `visit(const SelectedRow&)` for each row that passes the filters of rows.
  template <typename Visit>
  Totals for_each(const RowTable& rows, const Visit& visit) {
    Totals totals{.scale = state_->scale};
    for (std::uint32_t index = 0; index < rows.size(); ++index) {
      const RowRecord& record = rows[index];
      if (record.weight == Weight{}) continue;
      const Filters::Verdict verdict = filters_.judge(record.context);
      if (verdict == Filters::Verdict::uncounted) continue;
      const List stack = tables().list(record.stack);
      SelectedRow row{.number = index,
                      .context = record.context,
                      .weight = record.weight,
                      .leaf = stack.ids[0],
                      .chain = stack.ids.subspan(stack.kind == ListKind::chain ? 0 : 1),
                      .is_stub = stack.kind == ListKind::stub};
      if (view_->hide_unresolved && !has_symbol(row.leaf)) continue;
      totals.all += row.weight;
      const auto size = static_cast<std::int64_t>(magnitude(row.weight.period));
      if (!view_->relative) totals.base += size;
      if (verdict == Filters::Verdict::hidden || !filters_.shows_stack(stack.ids)) continue;

      trim_chain(row);
      if (ignore_callees_) drop_callees(row);
      if (parent_) find_parent(row);
      if (view_->exclude_other && row.parent == kOtherString) continue;
      row.shows_leaf = shows_frame(row.leaf);
      if (row.shows_leaf) {
        totals.visible += row.weight;
        if (view_->relative) totals.base += size;
      }
      visit(row);
    }
    return totals;
  }

 private:
  Selection(EvlistState& state, const ViewOptions& view) : state_(&state), view_(&view), filters_(state) {}

  Status compile(const std::string& expression, const char* role, std::optional<NamePattern>& pattern) {
    PERFHIST_TRY(state_->retention.require(dimension::callchain, role));
    Result<NamePattern> compiled = NamePattern::compile(expression, role);
    if (compiled.ok()) pattern = *std::move(compiled);
    return compiled.status();
  }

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

  void drop_callees(SelectedRow& row) {
    for (std::size_t index = row.chain.size(); index-- > 0;) {
      if (!ignore_callees_->matches(tables(), function_at(row.chain[index]))) continue;
      row.chain = row.chain.subspan(index);
      row.leaf = row.chain[0];
      return;
    }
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
  Filters filters_;
  std::optional<NamePattern> parent_, ignore_callees_;
  std::vector<LocationId> chain_;
};

}  // namespace perfhist::detail
