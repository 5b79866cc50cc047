#pragma once
#include <algorithm>
#include <cstddef>
#include <iterator>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/view/selection.hpp"
#include "perfhist/detail/view/waits.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION Status check_recorded(const Evsel& evsel, Table table) {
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

PERFHIST_FUNCTION Result<Selection> Selection::create(EvlistState& state, const ViewOptions& view,
                                                      bool wants_parent) {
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
  if (view.hide) {
    PERFHIST_TRY(selection.compile(*view.hide, "the pattern of frames to hide", selection.hide_));
    const SourceId name = state.store.intern(Source{.function = state.store.intern("[hidden]")});
    selection.all_hidden_ = state.store.intern(Location(kUnknownDso, 0, Mode::user, name));
  }
  for (const Filter& filter : view.filters) {
    if (filter.kind != FilterKind::window) PERFHIST_TRY(selection.filters_.add(filter));
  }
  PERFHIST_TRY(selection.take_windows());
  selection.name_callers(view.frame_key == FrameKey::function ? Resolution::symbol : Resolution::line);
  return selection;
}

PERFHIST_FUNCTION void Selection::name_callers(Resolution resolution) {
  if (parent_ || ignore_callees_ || hide_ || filters_.tests_stacks())
    resolution = std::max(resolution, Resolution::symbol);
  if (resolution != Resolution::none && view_->inlines == Inlines::expanded) resolution = Resolution::line;
  interrupted_.set_resolution(resolution);
}

PERFHIST_FUNCTION TimeWindows Selection::logged_times() const {
  return windows_ ? *windows_ : TimeWindows({{state_->writer.log().logged_from(), kUntimed}});
}

PERFHIST_FUNCTION Selection::Selection(EvlistState& state, const ViewOptions& view)
    : state_(&state),
      view_(&view),
      filters_(state, view.by_name && !view.exact_names),
      interrupted_(state),
      allocators_(state.store.tables(), state.resolver) {}

PERFHIST_FUNCTION Status Selection::compile(const std::string& expression, const char* role,
                                            std::optional<NamePattern>& pattern) {
  PERFHIST_TRY(state_->retention.require(dimension::callchain, role));
  Result<NamePattern> compiled = NamePattern::compile(expression, role);
  if (!compiled.ok()) return compiled.status();
  pattern = *std::move(compiled);
  return {};
}

PERFHIST_FUNCTION Status Selection::take_windows() {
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

PERFHIST_FUNCTION Status Selection::sum_windows(const Evsel& evsel) {
  if (!windows_ || summed_evsel_ == &evsel) return {};
  Result<WindowRows> rows = rows_in_windows(*state_, Access::rows(evsel), *windows_);
  if (!rows.ok()) return rows.status();
  window_rows_ = *std::move(rows);
  summed_evsel_ = &evsel;
  return {};
}

PERFHIST_FUNCTION bool Selection::shape(SelectedRow& row) {
  std::span<const LocationId> locations = row.stack.locations();
  if (row.stack.kind == StackKind::chain || row.stack.kind == StackKind::leaf_and_chain) {
    locations = interrupted_.corrected(locations);
    row.chain_is_stored = locations.data() == row.stack.ids.data();
  }
  if (filters_.tests_stacks() && !filters_.shows_stack(with_inlines(locations), failure_)) return false;
  switch (row.stack.kind) {
    case StackKind::branch:
      row.chain = locations;
      return filters_.shows_frame(locations[0]) || filters_.shows_frame(locations[1]);
    case StackKind::block:
      row.chain = locations.first(locations.size() == 2 && starts_block(locations[1], locations[0]) ? 2 : 1);
      return filters_.shows_frame(row.leaf);
    case StackKind::history: take_history(row, row.extras->sums(row.id)); break;
    default:
      row.chain = locations.subspan(row.stack.kind == StackKind::chain ? 0 : 1);
      if (hides_allocators_) drop_allocators(row);
      if (!hide_) row.chain = innermost(row.chain, 1);
  }
  if (view_->waits_in_callers && row.stack.kind != StackKind::history) drop_frames_of_wait(row);
  if (takes_inlined_leaves_ && !row.chain.empty() && tables().is_inlined(row.chain[0]))
    row.leaf = row.chain[0];
  if (view_->inlines != Inlines::as_given && row.stack.kind != StackKind::history) apply_inlines(row);
  if (hide_ && row.stack.kind != StackKind::history) drop_hidden(row);
  if (view_->hide_unresolved) drop_unresolved(row);
  if (ignore_callees_) drop_callees(row);
  if (parent_) find_parent(row);
  row.shows_leaf = filters_.shows_frame(row.leaf);
  return !view_->exclude_other || row.parent != kOtherString;
}

PERFHIST_FUNCTION std::span<const LocationId> Selection::with_inlines(std::span<const LocationId> locations) {
  if (view_->inlines == Inlines::as_given) return locations;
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

PERFHIST_FUNCTION void Selection::apply_inlines(SelectedRow& row) {
  const std::span<const LocationId> frames = with_inlines(row.chain);
  if (frames.size() == row.chain.size()) return;
  if (view_->inlines == Inlines::hidden && tables().is_inlined(row.leaf) && !frames.empty())
    row.leaf = frames[0];
  row.chain = frames;
  row.chain_is_stored = false;
}

PERFHIST_FUNCTION bool Selection::starts_block(LocationId start, LocationId end) {
  const Location &a = tables().locations[start], &b = tables().locations[end];
  return a.dso() == b.dso() && a.offset() <= b.offset() &&
         state_->resolver.resolve(start) == state_->resolver.resolve(end);
}

PERFHIST_FUNCTION void Selection::take_history(SelectedRow& row, std::span<const double> sums) {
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

PERFHIST_FUNCTION void Selection::drop_unresolved(SelectedRow& row) {
  if (std::all_of(row.chain.begin(), row.chain.end(), [&](LocationId id) { return has_symbol(id); })) return;
  if (row.chain.data() != chain_.data()) chain_.assign(row.chain.begin(), row.chain.end());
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

PERFHIST_FUNCTION void Selection::drop_frames_of_wait(SelectedRow& row) {
  const ThreadState how = state_of(tables(), row.context);
  if (row.chain.empty() || (how != ThreadState::blocked && how != ThreadState::preempted)) return;
  row.chain = row.chain.subspan(place_of_wait(*state_, row.chain, how));
  row.leaf = row.chain[0];
}

PERFHIST_FUNCTION void Selection::drop_allocators(SelectedRow& row) {
  const std::size_t count = allocators_.count_in(row.chain);
  if (count == row.chain.size() || (count == 0 && !allocators_.has(row.leaf))) return;
  row.chain = row.chain.subspan(count);
  row.leaf = row.chain[0];
}

PERFHIST_FUNCTION void Selection::drop_hidden(SelectedRow& row) {
  const auto is_hidden = [&](LocationId id) { return hide_->matches(tables(), function_at(id), failure_); };
  if (std::any_of(row.chain.begin(), row.chain.end(), is_hidden)) {
    shown_.clear();
    std::remove_copy_if(row.chain.begin(), row.chain.end(), std::back_inserter(shown_), is_hidden);
    row.chain = shown_;
    row.chain_is_stored = false;
  }
  row.chain = innermost(row.chain, 1);
  if (is_hidden(row.leaf)) row.leaf = row.chain.empty() ? all_hidden_ : row.chain[0];
}

PERFHIST_FUNCTION void Selection::drop_callees(SelectedRow& row) {
  for (std::size_t index = row.chain.size(); index-- > 0;) {
    if (!ignore_callees_->matches(tables(), function_at(row.chain[index]), failure_)) continue;
    row.chain = row.chain.subspan(index);
    row.sums = row.sums.subspan(std::min(index, row.sums.size()));
    row.leaf = row.chain[0];
    return;
  }
}

PERFHIST_FUNCTION void Selection::find_parent(SelectedRow& row) {
  for (const LocationId location : row.chain) {
    if (const StringId function = function_at(location); parent_->matches(tables(), function, failure_)) {
      row.parent = function;
      return;
    }
  }
}

}  // namespace PERFHIST_NAMESPACE::detail
