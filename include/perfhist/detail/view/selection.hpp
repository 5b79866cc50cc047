#pragma once
#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/store/branch_sums.hpp"
#include "perfhist/detail/view/filters.hpp"
#include "perfhist/detail/view/name_pattern.hpp"
#include "perfhist/detail/view/naming.hpp"
#include "perfhist/detail/view/selected_row.hpp"
#include "perfhist/detail/view/waits.hpp"
#include "perfhist/detail/view/window_rows.hpp"
#include "perfhist/evsel.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Fails, with the remedy, if the event has samples but none with the branches or cycles that `table` needs.
inline Status check_recorded(const Evsel& evsel, Table table) {
  if (table == Table::samples || evsel.nr_rows() == 0) return {};
  if (!evsel.has_branches()) {
    return {ErrorCode::not_kept,
            "the event '" + evsel.name() + "' has no branch stacks; record with `perf record -b`"};
  }
  if (table == Table::blocks && !evsel.has_cycles()) {
    return {ErrorCode::not_kept, "the branch stacks of '" + evsel.name() +
                                     "' have no cycles; record with `perf record -b` on a CPU that counts "
                                     "them, and without `-j no_cycles`"};
  }
  return {};
}

/// Applies a view to rows. Every snapshot reads its rows through one of these.
class Selection {
 public:
  /// The view must outlive it.
  static Result<Selection> create(EvlistState& state, const ViewOptions& view, bool wants_parent) {
    PERFHIST_TRY(state.retention.require(dimension_of(view.table), "the view's table"));
    if (view.frame_key != FrameKey::function || view.inlines == Inlines::expanded)
      PERFHIST_TRY(state.resolver.check_lines());
    state.resolver.refresh();
    Selection selection(state, view);
    if (wants_parent || view.exclude_other) {
      PERFHIST_TRY(selection.compile(view.parent, "the parent pattern", selection.parent_));
    }
    if (view.ignore_callees) {
      PERFHIST_TRY(selection.compile(*view.ignore_callees, "the pattern of callees to ignore",
                                     selection.ignore_callees_));
    }
    for (const Filter& filter : view.filters) {
      if (filter.kind != FilterKind::window) PERFHIST_TRY(selection.filters_.add(filter));
    }
    PERFHIST_TRY(selection.take_windows());
    return selection;
  }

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

  /// The same. `foresee(ids)` gets the stack of a later row, leaf first, and may start to fetch what its
  /// visit will read.
  template <typename Visit, typename Foresee>
  Result<Totals> for_each(const Evsel& evsel, const Visit& visit, const Foresee& foresee) {
    const RowTable& rows = Access::rows(evsel)[view_->table];
    PERFHIST_TRY(sum_windows(evsel));
    const RowExtras& extras = extras_of(evsel);
    const Weight* const window_weights = window_rows_ ? window_rows_->weights.data() : nullptr;
    Totals totals{.scale = state_->writer.scale()};
    for (const RowId id : rows.ids()) {
      if (const std::uint32_t ahead = to_index(id) + 8; ahead + 8 < rows.size()) {
        fetch_soon(tables().stacks[rows[RowId{ahead + 8}].stack]);
        const std::span<const LocationId> later = tables().stack(rows[RowId{ahead}].stack).ids;
        fetch_soon(&tables().locations[later[0]]);
        foresee(later);
      }
      const RowRecord& record = rows[id];
      const Weight& weight = window_weights != nullptr ? window_weights[to_index(id)] : record.weight;
      if (weight == Weight{}) continue;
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

  /// Those of the rows that the latest pass has visited.
  const RowExtras& extras_of(const Evsel& evsel) const {
    return window_rows_ ? window_rows_->extras : Access::rows(evsel)[view_->table].extras();
  }

  /// The view's windows or, if it has none, all that the time log covers.
  TimeWindows logged_times() const {
    return windows_ ? *windows_ : TimeWindows({{state_->writer.log().logged_from(), kUntimed}});
  }
  /// After this call the rows have only the samples of `logged_times`.
  void take_only_logged() { windows_ = logged_times(); }

  /// A stored profile may count a sample for the function that its first frame was inlined into. After this
  /// call it counts for that frame.
  void take_inlined_leaves() { takes_inlined_leaves_ = true; }

  bool finds_parents() const { return parent_.has_value(); }
  /// Whether `for_each` can fail.
  bool can_fail() const { return windows_ || parent_ || ignore_callees_ || filters_.tests_stacks(); }

 private:
  Selection(EvlistState& state, const ViewOptions& view)
      : state_(&state), view_(&view), filters_(state, view.by_name && !view.exact_names) {}

  Status compile(const std::string& expression, const char* role, std::optional<NamePattern>& pattern) {
    PERFHIST_TRY(state_->retention.require(dimension::callchain, role));
    Result<NamePattern> compiled = NamePattern::compile(expression, role);
    if (!compiled.ok()) return compiled.status();
    pattern = *std::move(compiled);
    return {};
  }

  Status take_windows() {
    std::vector<TimeWindows::Window> windows;
    for (const Filter& filter : view_->filters) {
      if (filter.kind != FilterKind::window) continue;
      if (filter.min > filter.max || filter.min < 0)
        return {ErrorCode::invalid, "a window's min must be from 0 to its max"};
      windows.emplace_back(filter.min, filter.max);
    }
    if (windows.empty()) return {};
    if (view_->table != Table::samples)
      return {ErrorCode::not_kept, "the time log has no branches, so a window needs the table of samples"};
    return check_logged(*state_, windows_.emplace(std::move(windows)).first(), "a window of time");
  }

  /// A second pass over an event reuses its sums.
  Status sum_windows(const Evsel& evsel) {
    if (!windows_ || summed_evsel_ == &evsel) return {};
    Result<WindowRows> rows = rows_in_windows(*state_, Access::rows(evsel), *windows_);
    if (!rows.ok()) return rows.status();
    window_rows_ = *std::move(rows);
    summed_evsel_ = &evsel;
    return {};
  }

  const Tables& tables() const { return state_->store.tables(); }
  StringId function_at(LocationId location) { return state_->resolver.resolve(location).function; }
  bool has_symbol(LocationId location) { return function_at(location) != kEmptyString; }
  bool is_resolved(const SelectedRow& row) {
    return has_symbol(row.leaf) && (row.stack.kind != StackKind::branch || has_symbol(row.stack.ids[1]));
  }

  /// Gives the row its chain. Returns false if it is hidden.
  bool shape(SelectedRow& row) {
    const std::span<const LocationId> locations = row.stack.locations();
    if (!filters_.shows_stack(with_inlines(locations, filters_.tests_stacks()), failure_)) return false;
    switch (row.stack.kind) {
      case StackKind::branch:
        row.chain = locations;
        return filters_.shows_frame(locations[0]) || filters_.shows_frame(locations[1]);
      case StackKind::block:
        row.chain =
            locations.first(locations.size() == 2 && starts_block(locations[1], locations[0]) ? 2 : 1);
        return filters_.shows_frame(row.leaf);
      case StackKind::history: take_history(row, row.extras->sums(row.id)); break;
      default: row.chain = innermost(locations.subspan(row.stack.kind == StackKind::chain ? 0 : 1), 1);
    }
    if (view_->waits_in_callers && row.stack.kind != StackKind::history) drop_frames_of_wait(row);
    if (takes_inlined_leaves_ && !row.chain.empty() && tables().is_inlined(row.chain[0]))
      row.leaf = row.chain[0];
    if (view_->inlines != Inlines::as_given && row.stack.kind != StackKind::history) apply_inlines(row);
    if (view_->hide_unresolved) drop_unresolved(row);
    if (ignore_callees_) drop_callees(row);
    if (parent_) find_parent(row);
    row.shows_leaf = filters_.shows_frame(row.leaf);
    return !view_->exclude_other || row.parent != kOtherString;
  }

  std::span<const LocationId> innermost(std::span<const LocationId> frames, std::size_t frames_each) const {
    return view_->max_stack == 0 ? frames
                                 : frames.first(std::min(frames.size(), view_->max_stack * frames_each));
  }

  /// `locations` with inlined frames added or removed as the view asks. If not `is_needed`, they are returned
  /// as they are. The result lasts until the next call.
  std::span<const LocationId> with_inlines(std::span<const LocationId> locations, bool is_needed = true) {
    if (!is_needed || view_->inlines == Inlines::as_given) return locations;
    if (view_->inlines == Inlines::hidden && !tables().has_inlined_frames) return locations;
    chain_.clear();
    for (const LocationId location : locations) {
      if (view_->inlines == Inlines::expanded && state_->resolver.has_inlines(location)) {
        const std::span<const LocationId> frames = state_->resolver.expand(location);
        chain_.insert(chain_.end(), frames.begin(), frames.end());
      } else if (view_->inlines == Inlines::expanded || !tables().is_inlined(location)) {
        chain_.push_back(location);
      }
    }
    return chain_.size() == locations.size() ? locations : chain_;
  }

  void apply_inlines(SelectedRow& row) {
    const std::span<const LocationId> frames = with_inlines(row.chain);
    if (frames.size() == row.chain.size()) return;
    if (view_->inlines == Inlines::hidden && tables().is_inlined(row.leaf) && !frames.empty())
      row.leaf = frames[0];
    row.chain = frames;
    row.chain_is_stored = false;
  }

  bool starts_block(LocationId start, LocationId end) {
    const Location &a = tables().locations[start], &b = tables().locations[end];
    return a.dso() == b.dso() && a.offset() <= b.offset() &&
           state_->resolver.resolve(start) == state_->resolver.resolve(end);
  }

  void take_history(SelectedRow& row, std::span<const double> sums) {
    const std::span<const LocationId> frames = row.stack.locations().subspan(1);
    const std::size_t nr_ends = std::size_t{2} * row.stack.nr_branches();
    const std::span<const LocationId> ends = innermost(frames.first(nr_ends), 2);
    const std::span<const LocationId> stack = innermost(frames.subspan(nr_ends), 1);
    chain_.assign(ends.begin(), ends.end());
    chain_.insert(chain_.end(), stack.begin(), stack.end());
    sums_.clear();
    for (std::size_t end = 0; end < ends.size(); ++end) {
      sums_.emplace_back(end % 2 == 0 ? BranchStats::kTarget : BranchStats::kSource,
                         sums.subspan(end / 2 * kNrBranchSums), row.stack.word(1 + frames.size() + end / 2));
    }
    row.chain = chain_;
    row.chain_is_stored = false;
    row.sums = sums_;
  }

  void drop_unresolved(SelectedRow& row) {
    if (std::all_of(row.chain.begin(), row.chain.end(), [&](LocationId id) { return has_symbol(id); }))
      return;
    if (row.chain_is_stored) chain_.assign(row.chain.begin(), row.chain.end());
    std::size_t nr_frames = 0, nr_sums = 0;
    for (std::size_t index = 0; index < chain_.size(); ++index) {
      if (!has_symbol(chain_[index])) continue;
      chain_[nr_frames++] = chain_[index];
      if (index < row.sums.size()) sums_[nr_sums++] = sums_[index];
    }
    row.chain = std::span(chain_).first(nr_frames);
    row.chain_is_stored = false;
    row.sums = row.sums.first(nr_sums);
  }

  void drop_frames_of_wait(SelectedRow& row) {
    const ThreadState how = state_of(tables(), row.context);
    if (row.chain.empty() || (how != ThreadState::blocked && how != ThreadState::preempted)) return;
    row.chain = row.chain.subspan(place_of_wait(*state_, row.chain, how));
    row.leaf = row.chain[0];
  }

  void drop_callees(SelectedRow& row) {
    for (std::size_t index = row.chain.size(); index-- > 0;) {
      if (!ignore_callees_->matches(tables(), function_at(row.chain[index]), failure_)) continue;
      row.chain = row.chain.subspan(index);
      row.sums = row.sums.subspan(std::min(index, row.sums.size()));
      row.leaf = row.chain[0];
      return;
    }
  }

  void find_parent(SelectedRow& row) {
    for (const LocationId location : row.chain) {
      if (const StringId function = function_at(location); parent_->matches(tables(), function, failure_)) {
        row.parent = function;
        return;
      }
    }
  }

  EvlistState* state_;
  const ViewOptions* view_;
  Filters filters_;
  std::optional<TimeWindows> windows_;
  std::optional<WindowRows> window_rows_;
  const Evsel* summed_evsel_ = nullptr;
  Status failure_;
  bool takes_inlined_leaves_ = false;
  std::optional<NamePattern> parent_, ignore_callees_;
  std::vector<LocationId> chain_;
  std::vector<FrameSums> sums_;
};

}  // namespace PERFHIST_NAMESPACE::detail
