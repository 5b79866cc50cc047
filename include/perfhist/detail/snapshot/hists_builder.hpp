#pragma once
#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "perfhist/detail/snapshot/children_sums.hpp"
#include "perfhist/detail/snapshot/entry_index.hpp"
#include "perfhist/detail/snapshot/entry_order.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/detail/snapshot/hists_needs.hpp"
#include "perfhist/detail/snapshot/self_sums.hpp"
#include "perfhist/detail/snapshot/sites.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Makes a hists: it passes over the rows that the view selects, and sums them into entries.
class HistsBuilder {
 public:
  HistsBuilder(Evsel& evsel, const HistsOptions& options)
      : HistsBuilder(evsel, options, Access::state(evsel).max_threads) {}

  /// For the nested hists of the entries of `outer`, which has been built and must outlive this.
  HistsBuilder(HistsBuilder& outer, const std::string& sort, const std::string& order)
      : HistsBuilder(outer.evsel_, {.sort = sort, .order = order, .view = outer.data_->options.view},
                     outer.threads()) {
    outer_ = &outer;
  }

  /// Call it first.
  Status check_options() {
    const HistsOptions& options = data_->options;
    Result<Grouping> grouping = parse_grouping(options);
    if (!grouping.ok()) return grouping.status();
    data_->grouping = *std::move(grouping);

    bool wants_parent = false;
    resolution_ = options.callchains ? resolution_of(options.view.frame_key) : Resolution::none;
    for (const BoundKey& key : data_->grouping.keys) {
      if (key.definition->resolution >= Resolution::line) PERFHIST_TRY(state_.resolver.check_lines());
      wants_parent |= key.definition->needs_parent;
      resolution_ = std::max(resolution_, key.definition->resolution);
    }
    PERFHIST_TRY(check_kept(state_.retention, options, data_->grouping));
    if (outer_ != nullptr && wants_parent && !outer_->selection_->finds_parents())
      return {ErrorCode::invalid, "a nested hists can have the key 'parent' only if the outer one does"};
    PERFHIST_TRY(check_recorded(evsel_, options.view.table));

    Result<Selection> selection = Selection::create(state_, options.view, wants_parent);
    if (!selection.ok()) return selection.status();
    selection_ = *std::move(selection);
    const bool shows_callers = options.children || options.callchains || options.view.waits_in_callers ||
                               options.view.ignore_callees || options.view.hide;
    selection_->name_callers(shows_callers ? resolution_ : Resolution::none);
    if (resolution_ == Resolution::innermost) selection_->take_inlined_leaves();
    return {};
  }

  Status build() {
    Selection& selected = *(outer_ != nullptr ? outer_ : this)->selection_;
    PERFHIST_TRY(selected.sum_windows(evsel_));
    const std::uint32_t nr_rows = selected.nr_rows(evsel_);
    index_.emplace(state_, *data_, *selection_, nr_rows);
    if (outer_ != nullptr) return build_nested();
    const HistsOptions& options = data_->options;
    const bool is_sparse = nr_rows * kSparseLocationsForARow < tables_.locations.size();
    const bool wants_paths = options.children || options.callchains;
    Preloading preloading(threads());
    // Earlier warnings are collected now, so that only this hists' warnings are ranked by its samples.
    state_.resolver.collect_warnings();
    // The rows must be taken in order, so workers get the memory for their paths and mark their frames.
    LocationMarks marks(wants_paths && !is_sparse ? tables_.locations.size() : 0);
    std::vector<Leaf> leaves;
    WorkerPool pool(Parts(nr_rows, threads()).threads());
    if (wants_paths) {
      data_->paths.reserve(nr_rows);
      leaves.reserve(nr_rows);
    }
    if (wants_paths && pool.has_workers()) {
      pool.add([&] {
        data_->paths.prefault();
        prefault(leaves);
      });
    }
    // With filters, most objects may never be needed.
    if (options.view.filters.empty() && !is_sparse) load_names(preloading, wants_paths);
    sites_ = std::make_unique<Sites>(state_, *data_, *selection_, resolution_, is_sparse);
    pool.finish();
    if (!wants_paths) return sum_rows();

    // Entries can be made while workers sort the paths.
    const bool sorts = options.children && needs_sorted_paths(*data_);
    PERFHIST_TRY(add_paths(leaves, is_sparse ? nullptr : &marks, pool));
    sites_->seal();
    const auto sum_leaves = [&] { add_own_entries(std::exchange(leaves, {})); };
    if (sorts) {
      data_->paths.sort(sites_->partition(), threads(), sum_leaves);
    } else {
      sum_leaves();
      data_->paths.sum_weights();
    }
    attach_paths();
    return {};
  }

  using Contribution = std::function<void(const SelectedRow& row, EntryId entry, bool is_self)>;

  /// After `build`: calls `visit` once for each row and each entry that it counts in.
  void for_each_contribution(const Contribution& visit) {
    if (outer_ != nullptr) {
      return outer_->for_each_contribution([&](const SelectedRow& row, EntryId outer, bool) {
        if (row.shows_leaf)
          visit(row, index_->intern_entry(index_->classify_row(row), row.leaf, outer), true);
      });
    }
    std::vector<RowId> last_row(data_->entries.size(), kNoId);
    const auto prefetch_row = [&](std::span<const LocationId> stack) {
      sites_->partition().prefetch_class(stack[0]);
      prefetch_span(stack);
    };
    const auto visit_row = [&](const SelectedRow& row) {
      const std::uint32_t row_class = index_->classify_row(row);
      const auto contribute = [&](LocationId location, bool is_self) {
        EntryId entry = entry_at(row_class, location);
        for (; entry != kNone && last_row[entry] != row.id; entry = data_->entries[entry].parent) {
          last_row[entry] = row.id;
          visit(row, entry, is_self);
        }
      };
      contribute(row.leaf, true);
      if (data_->options.children) {
        for (const LocationId location : row.chain) contribute(location, false);
      }
    };
    std::ignore = selection_->for_each(evsel_, visit_row, prefetch_row);
  }

  /// For all steps of the call.
  Threads threads() { return pool_.threads(); }
  Places places() const { return {tables_, data_->naming}; }
  std::uint32_t nr_entries() const { return data_->entries.size(); }
  const HistsOptions& options() const { return data_->options; }
  const Evsel& evsel() const { return evsel_; }
  TimeWindows logged_times() const { return (outer_ != nullptr ? outer_ : this)->selection_->logged_times(); }
  const RowTable& rows() const { return Access::rows(evsel_)[data_->options.view.table]; }

  /// Call it last. The builder is then spent.
  std::shared_ptr<const HistsData> finish(const HostOrder& host_order = {}) {
    index_.reset();
    sites_.reset();
    // With filters, the table's rows do not tell what weighs most in this hists.
    const bool ranks_warnings = data_->options.view.filters.empty() && resolution_ != Resolution::none;
    state_.resolver.collect_warnings(ranks_warnings ? &rows() : nullptr);
    data_->tables = tables_;
    data_->has_names = resolution_ != Resolution::none;
    list_entries(*data_, host_order, threads());
    return std::move(data_);
  }

 private:
  /// Enough to outweigh the cost of a task, and few enough to still be in a cache.
  static constexpr std::size_t kPathsOfATask = 8192;
  /// An event with more locations than this for each row uses few of them, and must not pay for all.
  static constexpr std::uint64_t kSparseLocationsForARow = 512;

  HistsBuilder(Evsel& evsel, const HistsOptions& options, Threads threads)
      : evsel_(evsel),
        state_(Access::state(evsel)),
        tables_(state_.store.tables()),
        data_(std::make_shared<HistsData>()),
        pool_(threads) {
    data_->options = options;
    data_->unit = evsel.unit();
    data_->naming = {state_.store, options.view};
  }

  void load_names(Preloading& preloading, bool wants_paths) {
    const bool has_chains = state_.retention.keeps(dimension::callchain);
    const bool has_inlines = data_->options.view.inlines == Inlines::expanded && has_chains;
    state_.resolver.preload(has_inlines ? Resolution::line : resolution_, preloading);
    if (resolution_ != Resolution::none && (wants_paths || !has_chains))
      state_.resolver.resolve_in_batches(preloading);
  }

  /// For a hists with no paths.
  Status sum_rows() {
    const auto add_row = [&](const SelectedRow& row) {
      if (row.shows_leaf) add_self(entry_at(index_->classify_row(row), row.leaf), leaf_of(row), row.weight);
    };
    PERFHIST_TRY(take_totals(selection_->for_each(
        evsel_, add_row, [&](std::span<const LocationId> stack) { prefetch_leaf(stack[0]); })));
    sites_->seal();
    selves_.finish();
    return {};
  }

  /// Gives each path its own entry. `leaves` has one for each path.
  void add_own_entries(const std::vector<Leaf>& leaves) {
    const std::span<Path> paths = data_->paths.added();
    for (std::size_t index = 0; index < paths.size(); ++index) {
      if (index + kPathsAhead < paths.size()) prefetch_leaf(leaves[index + kPathsAhead].location);
      Path& path = paths[index];
      path.own_entry = entry_at(path.row_class, leaves[index].location);
      add_self(path.own_entry, leaves[index], path.weight);
    }
    selves_.finish();
  }

  /// Makes a path and a leaf of each row, and gives all their locations a site. With `marks`, that is done at
  /// the end, in the order of the locations.
  Status add_paths(std::vector<Leaf>& leaves, LocationMarks* marks, WorkerPool& pool) {
    std::size_t nr_marked = 0;
    const auto mark_new_paths = [&] {
      pool.add([marks, paths = data_->paths.added().subspan(nr_marked),
                own = std::span(leaves).subspan(nr_marked)] {
        for (const Leaf& leaf : own) marks->mark(leaf.location);
        marks->mark(0, static_cast<std::uint32_t>(paths.size()),
                    [&](std::uint32_t index) { return paths[index].frames(); });
      });
      nr_marked = leaves.size();
    };
    PERFHIST_TRY(take_totals(selection_->for_each(evsel_, [&](const SelectedRow& row) {
      if (!row.shows_leaf && !data_->options.children) return;
      data_->paths.add(row, index_->classify_row(row));
      leaves.push_back(leaf_of(row));
      if (marks == nullptr) {
        sites_->of(row.leaf);
        for (const LocationId location : row.chain) sites_->of(location);
      } else if (leaves.size() - nr_marked == kPathsOfATask) {
        mark_new_paths();
      }
    })));
    if (marks == nullptr) return {};
    mark_new_paths();
    pool.finish();
    sites_->add_marked(*marks);
    return {};
  }

  Status take_totals(const Result<Totals>& totals) {
    if (!totals.ok()) return totals.status();
    const Weight unresolved = data_->totals.unresolved;
    data_->totals = *totals;
    data_->totals.unresolved = unresolved;
    return {};
  }

  void prefetch_leaf(LocationId leaf) const {
    sites_->partition().prefetch_class(leaf);
    if (tables_.symbols.contains(leaf)) prefetch_line(&tables_.symbols[leaf]);
  }

  /// Each row that counts in an outer entry is grouped by its own leaf, in the hists of that entry.
  Status build_nested() {
    data_->nested_totals.assign(outer_->nr_entries(), {.scale = state_.writer.scale()});
    outer_->for_each_contribution([&](const SelectedRow& row, EntryId outer, bool) {
      Totals& totals = data_->nested_totals[outer];
      totals.all += row.weight;
      if (row.shows_leaf || !data_->options.view.relative)
        totals.base += static_cast<std::int64_t>(magnitude(row.weight.period));
      if (!row.shows_leaf) return;
      totals.visible += row.weight;
      state_.resolver.resolve(row.leaf, resolution_);
      selves_.add(index_->intern_entry(index_->classify_row(row), row.leaf, outer), leaf_of(row), row.weight,
                  row.extras->distribution(row.id));
      if (is_unresolved(leaf_of(row))) totals.unresolved += row.weight;
    });
    selves_.finish();
    return {};
  }

  Leaf leaf_of(const SelectedRow& row) const {
    return {row.id, row.leaf, tables_.contexts[row.context].mode, row.stack.kind == StackKind::stub,
            row.shows_leaf};
  }

  void add_self(EntryId entry, const Leaf& leaf, const Weight& weight) {
    selves_.add(entry, leaf, weight, selection_->extras_of(evsel_).distribution(leaf.row));
    if (is_unresolved(leaf)) data_->totals.unresolved += weight;
  }

  bool is_unresolved(const Leaf& leaf) const {
    return resolution_ != Resolution::none && leaf.is_shown && tables_.symbols[leaf.location] == kNoSource;
  }

  EntryId entry_at(std::uint32_t row_class, LocationId location) {
    return index_->entry_at(row_class, sites_->of(location), location);
  }

  /// Sums children, and gives each entry the ranges of paths that its tree is made of.
  void attach_paths() {
    const HistsOptions& options = data_->options;
    const auto find_entry = [&](std::uint32_t row_class, LocationId location) {
      return entry_at(row_class, location);
    };
    if (options.children) ChildrenSums(*data_, sites_->partition(), find_entry).add(threads());
    if (!options.callchains) data_->paths = {};
    if (options.callchains && !options.children) index_own_paths(*data_);
  }

  Evsel& evsel_;
  HistsBuilder* outer_ = nullptr;
  EvlistState& state_;
  const Tables& tables_;
  std::shared_ptr<HistsData> data_;
  SelfSums selves_{*data_};
  std::optional<Selection> selection_;
  Resolution resolution_ = Resolution::none;
  std::unique_ptr<Sites> sites_;  // Null for nested hists.
  std::optional<EntryIndex> index_;
  WorkerPool pool_;
};

}  // namespace PERFHIST_NAMESPACE::detail
