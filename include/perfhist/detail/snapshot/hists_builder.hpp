#pragma once
#include <absl/types/span.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <tuple>
#include <vector>

#include "perfhist/detail/snapshot/children_sums.hpp"
#include "perfhist/detail/snapshot/entry_order.hpp"
#include "perfhist/detail/snapshot/hists_data.hpp"
#include "perfhist/detail/snapshot/sites.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Groups rows into entries. Keys are computed once for each distinct context and location, never per row:
/// contexts fall into row classes, locations into sites, and an entry is a pair of those.
class HistsBuilder {
 public:
  HistsBuilder(Evsel& evsel, const HistsOptions& options)
      : evsel_(evsel),
        state_(Access::state(evsel)),
        tables_(state_.store.tables()),
        data_(std::make_shared<HistsData>()) {
    data_->options = options;
    data_->naming = {state_.store, options.view};
  }

  /// For the nested hists of the entries of `outer`, which has been built and must outlive this.
  HistsBuilder(HistsBuilder& outer, const std::string& sort, const std::string& order)
      : HistsBuilder(outer.evsel_, {.sort = sort, .order = order, .view = outer.data_->options.view}) {
    outer_ = &outer;
  }

  /// `on_start` is called once the options have been checked.
  Status build(const std::function<void()>& on_start = {}) {
    PERFHIST_TRY(check_options());
    if (on_start) on_start();
    data_->selves.push_back({});
    // One event of thousands must not pay for the locations of all.
    const bool is_sparse = std::uint64_t{rows().size()} * 512 < tables_.locations.size();
    if (outer_ != nullptr) return build_nested();
    const HistsOptions& options = data_->options;
    const bool wants_paths = options.children || options.callchains;
    Preloading preloading(state_.max_threads);
    // Earlier warnings are collected now, so that only this hists' warnings are ranked by its samples.
    state_.resolver.collect_warnings();
    // The rows must be taken in order, so helpers get the memory for their paths and mark their frames.
    LocationMarks marks(wants_paths && !is_sparse ? tables_.locations.size() : 0);
    Crew crew(Parts(rows().size(), state_.max_threads).nr_threads());
    if (wants_paths) crew.add([&] { data_->paths.make_room(rows().size()); });
    // With filters, most objects may never be needed.
    if (options.view.filters.empty() && !is_sparse) load_names(preloading, wants_paths);
    sites_ = std::make_unique<Sites>(state_, *data_, *selection_, resolution_, is_sparse);
    crew.finish();
    std::size_t nr_marked = 0;
    const auto mark_new_paths = [&] {
      crew.add([&marks, paths = data_->paths.added().subspan(nr_marked)] {
        marks.mark(0, static_cast<std::uint32_t>(paths.size()),
                   [&](std::uint32_t index) { return paths[index].frames(); });
      });
      nr_marked = data_->paths.added().size();
    };

    Weight unresolved;
    recent_entries_ = RecentEntries(rows().size() / 4);
    const auto foresee = [&](std::span<const LocationId> stack) {
      const LocationId leaf = stack[0];
      sites_->partition().prefetch_class(leaf);
      if (tables_.symbols.contains(leaf)) fetch_soon(&tables_.symbols[leaf]);
    };
    const auto add_row = [&](const SelectedRow& row) {
      if (!row.shows_leaf && !options.children) return;
      const std::uint32_t row_class = classify_row(row);
      const EntryId entry = entry_at(row_class, row.leaf);
      add_self(entry, row);
      if (is_unresolved(row)) unresolved += row.weight;
      if (!wants_paths) return;
      data_->paths.add(row, row_class, entry);
      if (is_sparse) {
        for (const LocationId location : row.chain) sites_->of(location);
      } else if (data_->paths.added().size() - nr_marked == kPathsOfATask) {
        mark_new_paths();
      }
    };
    const Result<Totals> totals = selection_->for_each(evsel_, add_row, foresee);
    if (!totals.ok()) return totals.status();
    data_->totals = *totals;
    data_->totals.unresolved = unresolved;
    if (wants_paths && !is_sparse) {
      mark_new_paths();
      crew.finish();
      sites_->add_marked(marks);
    }
    sites_->seal();
    if (wants_paths) attach_paths();
    return {};
  }

  using Contribution = std::function<void(const SelectedRow& row, EntryId entry, bool is_self)>;

  /// After `build`: calls `visit` once for each row and each entry that it counts in.
  void for_each_contribution(const Contribution& visit) {
    if (outer_ != nullptr) {
      return outer_->for_each_contribution([&](const SelectedRow& row, EntryId outer, bool) {
        if (row.shows_leaf) visit(row, intern_entry(classify_row(row), row.leaf, outer), true);
      });
    }
    std::vector<RowId> last_row(data_->entries.size(), kNoId);
    const auto foresee = [&](std::span<const LocationId> stack) {
      sites_->partition().prefetch_class(stack[0]);
      fetch_all_soon(stack);
    };
    const auto visit_row = [&](const SelectedRow& row) {
      const std::uint32_t row_class = classify_row(row);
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
    std::ignore = selection_->for_each(evsel_, visit_row, foresee);
  }

  Places places() const { return {tables_, data_->naming}; }
  std::uint32_t nr_entries() const { return data_->entries.size(); }
  const HistsOptions& options() const { return data_->options; }
  const Evsel& evsel() const { return evsel_; }
  TimeWindows logged_times() const { return (outer_ != nullptr ? outer_ : this)->selection_->logged_times(); }
  const RowTable& rows() const { return Access::rows(evsel_)[data_->options.view.table]; }

  /// Call it last. The builder is then spent.
  std::shared_ptr<const HistsData> finish(const HostOrder& host_order = {}) {
    entry_index_ = {};
    sites_.reset();
    latest_entry_ = {};
    recent_entries_ = RecentEntries();
    // With filters, the table's rows do not tell what weighs most in this hists.
    const bool ranks_warnings = data_->options.view.filters.empty() && resolution_ != Resolution::none;
    state_.resolver.collect_warnings(ranks_warnings ? &rows() : nullptr);
    data_->tables = tables_;
    list_entries(*data_, host_order, state_.max_threads);
    return std::move(data_);
  }

 private:
  static constexpr std::size_t kPathsOfATask = 8192;

  /// Remembers the last look-up for a context or site, as the next one usually asks the same.
  template <AnyId Question>
  struct Memo {
    Question question = kNoId;
    std::uint32_t answer = kNone;
  };

  void load_names(Preloading& preloading, bool wants_paths) {
    const bool has_chains = state_.retention.keeps(dimension::callchain);
    const bool has_inlines = data_->options.view.inlines == Inlines::expanded && has_chains;
    state_.resolver.preload(has_inlines ? Resolution::line : resolution_, preloading);
    if (resolution_ != Resolution::none && (wants_paths || !has_chains))
      state_.resolver.resolve_in_batches(preloading);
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
      add_self(intern_entry(classify_row(row), row.leaf, outer), row);
      if (is_unresolved(row)) totals.unresolved += row.weight;
    });
    return {};
  }

  bool is_unresolved(const SelectedRow& row) const {
    return resolution_ != Resolution::none && row.shows_leaf && tables_.symbols[row.leaf] == kNoSource;
  }

  Status check_options() {
    const HistsOptions& options = data_->options;
    Result<Grouping> grouping = parse_grouping(options);
    if (!grouping.ok()) return grouping.status();
    data_->grouping = *std::move(grouping);

    bool wants_parent = false;
    resolution_ = options.callchains ? resolution_of(options.view.frame_key) : Resolution::none;
    for (const BoundKey& key : data_->grouping.keys) {
      PERFHIST_TRY(state_.retention.require(key.definition->key.needs, "the sort key '" + key.name + "'"));
      if (key.definition->key.needs == dimension::branches && options.view.table != Table::branches) {
        return {ErrorCode::invalid, "the sort key '" + key.name + "' is only for the table of branches"};
      }
      if (key.definition->resolution >= Resolution::line) PERFHIST_TRY(state_.resolver.check_lines());
      wants_parent |= key.definition->needs_parent;
      resolution_ = std::max(resolution_, key.definition->resolution);
    }
    if (options.view.table == Table::samples && (options.children || options.callchains)) {
      PERFHIST_TRY(
          state_.retention.require(dimension::callchain, options.children ? "children" : "call trees"));
    }
    for (const Criterion& step : data_->grouping.order) {
      if (step.counter == nullptr || step.counter->of != nullptr) continue;
      const std::string field = "the field '" + std::string(step.counter->name) + "'";
      PERFHIST_TRY(state_.retention.require(dimension::distributions, field));
      if (options.view.table != Table::samples)
        return {ErrorCode::invalid, field + " is only for the table of samples"};
    }
    if (outer_ != nullptr && wants_parent && !outer_->selection_->finds_parents())
      return {ErrorCode::invalid, "a nested hists can have the key 'parent' only if the outer one does"};
    if (options.times) PERFHIST_TRY(state_.retention.require(dimension::time_log, "the times of rows"));
    if (options.times && options.view.table != Table::samples)
      return {ErrorCode::invalid, "only the rows of the table of samples have times"};
    PERFHIST_TRY(check_recorded(evsel_, options.view.table));

    Result<Selection> selection = Selection::create(state_, options.view, wants_parent);
    if (!selection.ok()) return selection.status();
    selection_ = *std::move(selection);
    if (resolution_ == Resolution::innermost) selection_->take_inlined_leaves();
    return {};
  }

  std::uint32_t classify_row(const SelectedRow& row) {
    Memo<StringId> none;
    const bool has_few_rows = std::uint64_t{rows().size()} * 16 < tables_.contexts.size();
    auto& memo = has_few_rows ? none : row_class_of_context_.extended_to(row.context, {});
    if (memo.question == row.parent && row.stack.kind != StackKind::branch) return memo.answer;

    std::vector<KeyValue>& values = data_->row_values;
    const std::size_t width = data_->grouping.nr_row_keys;
    for (const BoundKey& key : data_->grouping.keys) {
      if (key.definition->of_row == nullptr) continue;
      values.push_back(key.definition->of_row(
          {state_.store, state_.resolver, data_->naming, state_.thread_names, state_.topology,
           tables_.contexts[row.context], row.parent, row.stack, key.argument}));
    }
    const auto values_of = [&](std::size_t id) {
      return absl::MakeConstSpan(values.data() + id * width, width);
    };
    const auto fresh = static_cast<std::uint32_t>(row_class_index_.size());
    const std::uint32_t row_class = row_class_index_.intern(
        absl::HashOf(values_of(fresh)), [&](std::uint32_t id) { return values_of(id) == values_of(fresh); },
        [&] { return fresh; });
    values.resize(row_class_index_.size() * width);
    memo = {row.parent, row_class};
    return row_class;
  }

  /// The entry, on the lowest level, of a frame in a row. `kNone` if a filter hides the frame.
  EntryId entry_at(std::uint32_t row_class, LocationId location) {
    const std::uint32_t site = sites_->of(location);
    auto& memo = latest_entry_.extended_to(site, {});
    if (memo.question != row_class)
      memo = {row_class,
              recent_entries_.of(row_class, site, [&] { return intern_entry(row_class, location); })};
    return memo.answer;
  }

  [[gnu::noinline]] EntryId intern_entry(std::uint32_t row_class, LocationId location, EntryId outer = 0) {
    if (!selection_->shows_frame(location)) return kNone;
    const std::vector<BoundKey>& keys = data_->grouping.keys;
    EntryRecord wanted{.row_class = row_class, .location = location, .outer = outer};
    for (auto begin = keys.begin(); wanted.level < data_->grouping.nr_levels; ++wanted.level) {
      const auto end =
          std::find_if(begin, keys.end(), [&](const BoundKey& key) { return key.level != wanted.level; });
      std::size_t hash = absl::HashOf(std::uint64_t{outer} << 32 | wanted.parent);
      for (auto key = begin; key != end; ++key)
        hash = absl::HashOf(hash, data_->value(tables_, wanted, *key));
      const EntryId id = entry_index_.intern(
          hash,
          [&](EntryId other) {
            const EntryRecord& entry = data_->entries[other];
            return entry.parent == wanted.parent && entry.outer == outer &&
                   std::all_of(begin, end, [&](const BoundKey& key) {
                     return data_->value(tables_, entry, key) == data_->value(tables_, wanted, key);
                   });
          },
          [&] { return data_->entries.push_back(wanted); });
      // An entry is shown as inlined only if all its locations are.
      if (!tables_.is_inlined(location)) data_->entries[id].location = location;
      wanted.parent = id;
      begin = end;
    }
    return wanted.parent;
  }

  void add_self(EntryId id, const SelectedRow& row) {
    const Mode mode = tables_.contexts[row.context].mode;
    for (; id != kNone; id = data_->entries[id].parent) {
      std::uint32_t& slot = data_->entries[id].self;
      if (slot == 0) slot = data_->selves.push_back({});
      HistEntry& entry = data_->selves[slot];
      entry.self += row.weight;
      data_->entries[id].children += row.weight;
      if (row.stack.kind == StackKind::stub) data_->faded.extended_to(slot, {}) += row.weight;
      if (const Distribution* periods = row.extras->distribution(row.id)) {
        if (slot >= data_->distributions.size()) data_->distributions.resize(slot + std::size_t{1});
        data_->distributions[slot] += *periods;
      }
      switch (mode) {
        case Mode::user: entry.period_us += row.weight.period; break;
        case Mode::kernel: entry.period_sys += row.weight.period; break;
        case Mode::guest_user: entry.period_guest_us += row.weight.period; break;
        case Mode::guest_kernel: entry.period_guest_sys += row.weight.period; break;
        default: break;
      }
    }
  }

  /// Sums children, and gives each entry the ranges of paths that its tree is made of.
  void attach_paths() {
    const HistsOptions& options = data_->options;
    Paths& paths = data_->paths;
    const auto find_entry = [&](std::uint32_t row_class, LocationId location) {
      return entry_at(row_class, location);
    };
    options.children ? ChildrenSums(*data_, sites_->partition(), find_entry).add(state_.max_threads)
                     : paths.sum_weights();
    if (options.callchains) return index_paths(*data_, state_.max_threads);
    paths = {};
  }

  Evsel& evsel_;
  HistsBuilder* outer_ = nullptr;
  EvlistState& state_;
  const Tables& tables_;
  std::shared_ptr<HistsData> data_;
  std::optional<Selection> selection_;
  Resolution resolution_ = Resolution::none;

  // Each context's latest row class, which is reused while the row's `parent` key is the same.
  PagedVector<Memo<StringId>, ContextId> row_class_of_context_;
  IdIndex<> row_class_index_;
  std::unique_ptr<Sites> sites_;  // Null for nested hists.
  // Each site's latest entry, which is reused while the row class is the same.
  PagedVector<Memo<std::uint32_t>> latest_entry_;
  RecentEntries recent_entries_;
  IdIndex<> entry_index_;
};

}  // namespace PERFHIST_NAMESPACE::detail
