#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/evlist/allocators.hpp"
#include "perfhist/detail/store/branch_sums.hpp"
#include "perfhist/detail/view/filters.hpp"
#include "perfhist/detail/view/interrupted_frames.hpp"
#include "perfhist/detail/view/name_pattern.hpp"
#include "perfhist/detail/view/naming.hpp"
#include "perfhist/detail/view/selected_row.hpp"
#include "perfhist/detail/view/window_rows.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Fails, with the remedy, if the event has samples but none with the branches or cycles that `table` needs.
Status check_recorded(const Evsel& evsel, Table table);

/// Applies a view to rows. Every snapshot reads its rows through one of these.
class Selection {
 public:
  /// The view must outlive it.
  static Result<Selection> create(EvlistState& state, const ViewOptions& view, bool wants_parent);

  /// Branches are filtered as whole rows.
  bool shows_frame(LocationId location) {
    return view_->table == Table::branches || filters_.shows_frame(location);
  }

  /// Calls `visit(const SelectedRow&)` for each row that passes the filters of rows. Fails if a pattern gives
  /// up or a window's total overflows, which cannot happen in a second pass over the same rows.
  template <typename Visit>
  Result<Totals> for_each(const Evsel& evsel, const Visit& visit) {
    return for_each(evsel, visit, [](std::span<const LocationId>) {});
  }

  /// The same. `prefetch_row(ids)` gets the stack of a later row, leaf first, and may start to fetch what its
  /// visit will read.
  template <typename Visit, typename PrefetchRow>
  Result<Totals> for_each(const Evsel& evsel, const Visit& visit, const PrefetchRow& prefetch_row) {
    const RowTable& rows = Access::rows(evsel)[view_->table];
    PERFHIST_TRY(sum_windows(evsel));
    const RowExtras& extras = extras_of(evsel);
    const Weight* const window_weights = window_rows_ ? window_rows_->weights.data() : nullptr;
    const RowId* const window_ids = window_rows_ ? window_rows_->ids.data() : nullptr;
    const auto id_at = [&](std::uint32_t index) {
      return window_ids != nullptr ? window_ids[index] : RowId{index};
    };
    hides_allocators_ =
        Access::rows(evsel).traits.is_of_heap && !view_->shows_allocators && !keeps_allocators_;
    interrupted_.start(Access::rows(evsel).traits);
    Totals totals{.scale = state_->writer.scale()};
    for (std::uint32_t index = 0, end = nr_rows(evsel); index < end; ++index) {
      if (const std::uint32_t ahead = index + 8; ahead + 8 < end) {
        prefetch_line(tables().stacks[rows[id_at(ahead + 8)].stack]);
        const std::span<const LocationId> later = tables().stack(rows[id_at(ahead)].stack).ids;
        prefetch_line(&tables().locations[later[0]]);
        prefetch_row(later);
      }
      const RowId id = id_at(index);
      const RowRecord& record = rows[id];
      const Weight& weight = window_weights != nullptr ? window_weights[index] : record.weight;
      if (weight == Weight{} && !takes_empty_rows_) continue;
      const Filters::Verdict verdict = filters_.judge(record.context);
      if (verdict == Filters::Verdict::uncounted) continue;
      SelectedRow row{.id = id,
                      .context = record.context,
                      .weight = weight,
                      .extras = &extras,
                      .stack = tables().stack(record.stack)};
      row.leaf = row.stack.ids[0];
      if (view_->hide_unresolved && !is_resolved(row)) continue;
      totals.all += row.weight;
      if (state_->resolver.is_unmapped(row.leaf)) totals.unmapped += row.weight;
      const auto size = static_cast<std::int64_t>(magnitude(row.weight.period));
      if (!view_->relative) totals.base += size;
      if (verdict == Filters::Verdict::hidden || !shape(row)) continue;
      if (row.shows_leaf) {
        totals.visible += row.weight;
        if (view_->relative) totals.base += size;
      }
      visit(row);
    }
    if (!failure_.ok()) return failure_;
    if (totals.unmapped != Weight{} && !state_->has_read_a_profile)
      state_->warnings.add({.kind = WarningKind::unmapped_samples});
    return totals;
  }

  /// A second pass over an event reuses its sums.
  Status sum_windows(const Evsel& evsel);

  /// The most rows that a pass visits. Call `sum_windows` first.
  std::uint32_t nr_rows(const Evsel& evsel) const {
    return window_rows_ ? static_cast<std::uint32_t>(window_rows_->ids.size())
                        : Access::rows(evsel)[view_->table].size();
  }

  /// Those of the rows that the latest pass has visited.
  const RowExtras& extras_of(const Evsel& evsel) const {
    return window_rows_ ? window_rows_->extras : Access::rows(evsel)[view_->table].extras();
  }

  /// The view's windows or, if it has none, all that the time log covers.
  TimeWindows logged_times() const;
  /// After this call the rows have only the samples of `logged_times`.
  void take_only_logged() { windows_ = logged_times(); }

  /// These two undo that, and let a pass visit rows whose samples cancel.
  void drop_windows() { windows_.reset(); }
  void take_empty_rows() { takes_empty_rows_ = true; }

  /// For a format whose reader hides them.
  void keep_allocators() { keeps_allocators_ = true; }

  /// A stored profile may count a sample for the function that its first frame was inlined into. After this
  /// call it counts for that frame.
  void take_inlined_leaves() { takes_inlined_leaves_ = true; }

  /// How much of the rows' callers will be looked up, if that is not what the view's `frame_key` needs.
  void name_callers(Resolution resolution);

  bool finds_parents() const { return parent_.has_value(); }
  /// Whether `for_each` can fail.
  bool can_fail() const { return windows_ || parent_ || ignore_callees_ || hide_ || filters_.tests_stacks(); }

 private:
  Selection(EvlistState& state, const ViewOptions& view);
  Status compile(const std::string& expression, const char* role, std::optional<NamePattern>& pattern);
  Status take_windows();

  const Tables& tables() const { return state_->store.tables(); }
  StringId function_at(LocationId location) { return state_->resolver.resolve(location).function; }
  bool has_symbol(LocationId location) { return function_at(location) != kEmptyString; }
  bool is_resolved(const SelectedRow& row) {
    return has_symbol(row.leaf) && (row.stack.kind != StackKind::branch || has_symbol(row.stack.ids[1]));
  }

  /// Gives the row its chain. Returns false if it is hidden.
  bool shape(SelectedRow& row);

  std::span<const LocationId> innermost(std::span<const LocationId> frames, std::size_t frames_each) const {
    return view_->max_stack == 0 ? frames
                                 : frames.first(std::min(frames.size(), view_->max_stack * frames_each));
  }

  /// `locations` with inlined frames added or removed as the view asks. The result lasts until the next call.
  std::span<const LocationId> with_inlines(std::span<const LocationId> locations);
  void apply_inlines(SelectedRow& row);
  bool starts_block(LocationId start, LocationId end);
  void take_history(SelectedRow& row, std::span<const double> sums);
  void drop_unresolved(SelectedRow& row);
  void drop_frames_of_wait(SelectedRow& row);
  void drop_allocators(SelectedRow& row);
  void drop_hidden(SelectedRow& row);
  void drop_callees(SelectedRow& row);
  void find_parent(SelectedRow& row);

  EvlistState* state_;
  const ViewOptions* view_;
  Filters filters_;
  InterruptedFrames interrupted_;
  std::optional<TimeWindows> windows_;
  std::optional<WindowRows> window_rows_;
  const Evsel* summed_evsel_ = nullptr;
  Status failure_;
  bool takes_inlined_leaves_ = false, takes_empty_rows_ = false, keeps_allocators_ = false,
       hides_allocators_ = false;
  Allocators allocators_;
  std::optional<NamePattern> parent_, ignore_callees_, hide_;
  LocationId all_hidden_ = kNoId;
  std::vector<LocationId> chain_, shown_;
  std::vector<FrameSums> sums_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/view/selection.ipp"
#endif
