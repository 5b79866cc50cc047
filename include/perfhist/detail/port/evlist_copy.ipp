#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/evlist/table_merge.hpp"
#include "perfhist/detail/port/evlist_copy.hpp"
#include "perfhist/detail/view/keys/grouping.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Copies the samples of one event, each with the context that its caller chooses.
class SampleCopier {
 public:
  SampleCopier(const Evsel& from, Evsel& into)
      : rows_(Access::rows(from)[Table::samples]),
        state_(Access::state(into)),
        event_(Access::rows(into)),
        copied_(rows_.size()) {}

  void add(const LoggedSample& sample, ContextId context, StackId stack) {
    const InternedSample copy{sample.time, context, stack, sample.weight};
    fits_ = fits_ && state_.writer.add(event_, state_.writer.reserve(event_, copy), copy);
    copied_[to_index(sample.row)] += sample.weight;
  }

  /// Adds what a row has beyond its samples so far. `whole` is in units of 1/`scale`.
  void add_rest(RowId row, const Weight& whole, ContextId context, StackId stack) {
    const Weight rest = whole - copied_[to_index(row)];
    if (rest == Weight{}) return;
    RowTable& rows = event_[Table::samples];
    fits_ = fits_ && rows.add_signed(rows.intern(state_.store, context, stack), rest);
  }

  bool lacks_some_of(RowId row) const { return rows_[row].weight != copied_[to_index(row)]; }
  Status status() const { return fits_ ? Status() : total_overflows(); }

 private:
  const RowTable& rows_;
  EvlistState& state_;
  EvselRows& event_;
  std::vector<Weight> copied_;  // By row.
  bool fits_ = true;
};

/// Adds the wanted labels of spans to the contexts of a copy.
class ContextLabeller {
 public:
  ContextLabeller(const RequestIndex& index, Store& store, LabelKeys keys, WantedLabels::More more)
      : index_(index),
        store_(store),
        keys_(std::move(keys)),
        takes_all_(more == WantedLabels::More::all),
        sets_(index.spans().size(), kNoId) {
    if (more == WantedLabels::More::with_few_values) add_keys_with_few_values();
  }

  /// A sample's own label goes before a span's with the same key.
  ContextId labelled(ContextId context, std::uint32_t span) {
    const LabelSetId more = set_of(span);
    if (std::pair(context, more) == latest_.first) return latest_.second;
    const auto [known, is_new] = contexts_.try_emplace({context, more});
    if (is_new) {
      const Tables& tables = store_.tables();
      ContextRecord record = tables.contexts[context];
      const std::span<const LabelId> own = tables.label_set(record.labels);
      ids_.assign(own.begin(), own.end());
      for (const LabelId id : tables.label_set(more)) {
        const auto has_its_key = [&](LabelId other) {
          return tables.labels[other].key == tables.labels[id].key;
        };
        if (ids_.size() < kMaxLabels && std::ranges::none_of(own, has_its_key)) ids_.push_back(id);
      }
      record.labels = store_.intern_label_set(ids_);
      store_.see(known->second = store_.intern(record), store_.last_seen(context));
    }
    latest_ = *known;
    return known->second;
  }

 private:
  using Pair = std::pair<ContextId, LabelSetId>;

  LabelSetId set_of(std::uint32_t span) {
    if (sets_[span] != kNoId) return sets_[span];
    list_labels(index_, span, labels_);
    ids_.clear();
    for (const Label& label : labels_) {
      if (takes_all_ || keys_.contains(label.key)) ids_.push_back(store_.intern(label));
    }
    return sets_[span] = store_.intern_label_set(ids_);
  }

  void add_keys_with_few_values() {
    std::map<std::string_view, std::set<std::pair<std::string_view, std::int64_t>>> values;
    for (const RequestIndex::Entry& span : index_.spans()) {
      span.for_each_label([&](const Label& label) {
        auto& own = values[as_span_label(label).key];
        if (own.size() <= WantedLabels::kFewValues) own.emplace(label.text.value_or(""), label.number);
      });
    }
    for (const auto& [key, own] : values) {
      if (own.size() <= WantedLabels::kFewValues) keys_.emplace(key);
    }
    for (const std::string_view key : {span_label::name, span_label::request_name, span_label::request_speed})
      keys_.emplace(key);
  }

  const RequestIndex& index_;
  Store& store_;
  LabelKeys keys_;
  bool takes_all_;
  std::vector<LabelSetId> sets_;  // By span.
  std::unordered_map<Pair, ContextId, absl::Hash<Pair>> contexts_;
  std::pair<Pair, ContextId> latest_{{kNoId, kNoId}, kNoId};
  std::vector<Label> labels_;
  std::vector<LabelId> ids_;
};

/// Calls `visit(part, span)` for the parts of a sample in each stretch, and with `kNone` for those in
/// between. The count of a sample that lasts goes with its start.
template <typename Visit>
void cut_by_stretches(const LoggedSample& sample, bool has_spans,
                      std::span<const RequestIndex::Stretch> stretches, const Visit& visit) {
  const std::uint64_t end = last_moment(sample.time, sample.weight, has_spans) + 1;
  auto next = std::ranges::upper_bound(stretches, sample.time, {}, &RequestIndex::Stretch::end);
  for (std::uint64_t at = sample.time; at < end;) {
    const bool is_inside = next != stretches.end() && next->start <= at;
    const std::uint64_t until =
        next == stretches.end() ? end : std::min(end, is_inside ? next->end : next->start);
    const bool is_first = at == sample.time;
    const Weight part{is_first ? sample.weight.count : 0, static_cast<std::int64_t>(until - at)};
    visit(LoggedSample{at, sample.row, is_first && until == end ? sample.weight : part},
          is_inside ? next++->span : kNone);
    at = until;
  }
}

inline Status copy_with_labels(const Evsel& from, Evsel& into, RequestIndex& index, Importer& importer,
                               ContextLabeller& labeller) {
  const EvlistState& state = Access::state(from);
  const EvselRows& event = Access::rows(from);
  const RowTable& rows = event[Table::samples];
  const bool has_decayed = state.writer.scale() != 1;
  SampleCopier copier(from, into);
  std::vector<StackId> stacks(rows.size(), kNoId);
  const auto stack_of = [&](RowId row) {
    StackId& stack = stacks[to_index(row)];
    return stack != kNoId ? stack : stack = importer.stack(rows[row].stack);
  };
  state.writer.log().for_each(event.index, [&](const LoggedSample& sample) {
    const ContextId own = rows[sample.row].context, context = importer.context(own);
    const ContextRecord& record = state.store.tables().contexts[own];
    // What is freed was not allocated in the span that frees it.
    const bool has_no_span = event.traits.is_level || record.is_overflow;
    cut_by_stretches(sample, event.traits.has_spans,
                     has_no_span ? std::span<const RequestIndex::Stretch>() : index.stretches_of(record.tid),
                     [&](const LoggedSample& part, std::uint32_t span) {
                       if (span == kNone && has_decayed && part.time < state.writer.log().logged_from())
                         return;
                       copier.add(part, span != kNone ? labeller.labelled(context, span) : context,
                                  stack_of(part.row));
                     });
  });
  if (has_decayed) return copier.status();
  for (const RowId row : rows.ids()) {
    if (copier.lacks_some_of(row))
      copier.add_rest(row, rows[row].weight, importer.context(rows[row].context), stack_of(row));
  }
  for (const Table table : std::span(kAllTables).subspan(1)) {
    TableMerge merge(Access::state(into).writer, Access::rows(into), table, state, event[table], 1);
    PERFHIST_TRY(merge.reserve(importer, nullptr, event));
    merge.commit();
  }
  return copier.status();
}

inline Status copy_selected(const Evsel& from, Evsel& into, Selection& selection) {
  EvlistState& state = Access::state(from);
  Store& store = Access::state(into).store;
  struct Shown {
    RowId id;
    Weight weight;
    ContextId context;
    StackKind kind;
    std::size_t first, size;
  };
  std::vector<Shown> shown;
  std::vector<LocationId> frames;
  PERFHIST_TRY(selection
                   .for_each(from,
                             [&](const SelectedRow& row) {
                               if (!row.shows_leaf) return;
                               const std::size_t first = frames.size();
                               const bool starts_at_leaf = !row.chain.empty() && row.chain[0] == row.leaf;
                               if (!starts_at_leaf) frames.push_back(row.leaf);
                               frames.insert(frames.end(), row.chain.begin(), row.chain.end());
                               const StackKind kind = row.stack.kind == StackKind::stub ? StackKind::stub
                                                      : starts_at_leaf                  ? StackKind::chain
                                                                       : StackKind::leaf_and_chain;
                               shown.push_back(
                                   {row.id, row.weight, row.context, kind, first, frames.size() - first});
                             })
                   .status());
  Importer importer(state.store, store, state.retention, true);  // Only now, as a view may make locations.
  for (LocationId& frame : frames) frame = importer.location(frame);
  std::vector<std::pair<ContextId, StackId>> places(Access::rows(from)[Table::samples].size(),
                                                    {kNoId, kNoId});
  for (const Shown& row : shown)
    places[to_index(row.id)] = {importer.context(row.context),
                                store.intern(Stack{row.kind, {frames.data() + row.first, row.size}})};

  SampleCopier copier(from, into);
  if (state.writer.scale() == 1) {
    for_each_logged(state, Access::rows(from), selection.logged_times(), [&](const LoggedSample& sample) {
      if (const auto [context, stack] = places[to_index(sample.row)]; stack != kNoId)
        copier.add(sample, context, stack);
    });
  }
  for (const Shown& row : shown)
    copier.add_rest(row.id, row.weight, places[to_index(row.id)].first, places[to_index(row.id)].second);
  return copier.status();
}

PERFHIST_FUNCTION WantedLabels::WantedLabels(const ViewOptions& view, std::string_view sort, More others)
    : more(others), has_window(view.has_window()), table(view.table) {
  for (const Filter& filter : view.filters) {
    if (filter.kind == FilterKind::label) keys.insert(filter.key);
  }
  add_sort(sort);
}

// The snapshot reports what is wrong with the list.
PERFHIST_FUNCTION void WantedLabels::add_sort(std::string_view sort) {
  const Result<std::vector<SortWord>> words = split_sort_list(sort);
  for (std::size_t at = 0; words.ok() && at < words->size(); ++at) {
    const Result<BoundKey> key = bind_key((*words)[at].text);
    if (!key.ok()) continue;
    if (key->definition == &keys::label) keys.insert(key->argument);
    if (key->definition == &keys::span) keys.emplace(span_label::name);
    if (key->definition == &keys::request) keys.emplace(span_label::request_name);
  }
}

PERFHIST_FUNCTION EvlistCopy::EvlistCopy(std::span<Evsel* const> events, std::uint32_t more_dimensions)
    : from_(Access::state(*events[0])), evlist_([&] {
        EvlistOptions options = from_.retention.options();
        options.drop &= ~more_dimensions;
        options.max_threads = from_.max_threads;
        options.time_log = from_.retention.keeps(dimension::time_log);
        options.audience = from_.warnings.audience();
        return options;
      }()) {
  EvlistState& state = Access::state(evlist_);
  from_.resolver.refresh();
  state.resolver.borrow_symbolizer(from_.resolver);
  include_facts(state, from_);
  state.writer.add_losses_of(from_.writer);
  state.gaps = from_.gaps;
  TimeLog nothing;
  state.writer.log().take(nothing, from_.writer.log().logged_from());
  for (const Evsel* source : events) {
    Evsel& evsel = evlist_.add_evsel(source->name(), source->unit());
    Access::rows(evsel).traits = Access::rows(*source).traits;
    if (events.size() == from_.writer.nr_events()) Access::group(evsel) = source->group();
  }
}

PERFHIST_FUNCTION Result<std::unique_ptr<EvlistCopy>> EvlistCopy::with_span_labels(
    std::span<Evsel* const> events, const WantedLabels& wanted) {
  std::unique_ptr<EvlistCopy> copy;
  if (events.empty()) return copy;
  EvlistState& from = Access::state(*events[0]);
  const bool wants_more =
      wanted.more != WantedLabels::More::none && (from.writer.scale() == 1 || wanted.has_window);
  if (!from.writer.has_span_log() || (wanted.keys.empty() && !wants_more)) return copy;
  SpanLog::Snapshot spans = from.writer.spans()->snapshot();
  LabelKeys keys = keys_of_spans(spans, wanted.keys);
  if (keys.empty() && !wants_more) return copy;
  if (wanted.table != Table::samples)
    return Status(ErrorCode::not_kept,
                  "the time log has no branches, so the labels of spans need the table of samples");

  RequestIndex index(std::move(spans), from.writer.log().logged_from());
  copy.reset(new EvlistCopy(events, dimension::labels));
  EvlistState& state = Access::state(copy->evlist_);
  Importer importer(from.store, state.store, state.retention, true);
  ContextLabeller labeller(index, state.store, std::move(keys), wanted.more);
  for (std::size_t at = 0; at < events.size(); ++at)
    PERFHIST_TRY(copy_with_labels(*events[at], copy->evlist_.evsel(at), index, importer, labeller));
  return copy;
}

PERFHIST_FUNCTION Result<std::unique_ptr<EvlistCopy>> EvlistCopy::of_view(std::span<Evsel* const> events,
                                                                          ViewOptions view) {
  std::unique_ptr<EvlistCopy> copy;
  if (events.empty()) return copy;
  if (view.table != Table::samples)
    return Status(ErrorCode::invalid, "a side's own view needs the table of samples");
  EvlistState& from = Access::state(*events[0]);
  view.inlines = Inlines::as_given;
  Result<Selection> selection = Selection::create(from, view, false);
  if (!selection.ok()) return selection.status();
  selection->keep_allocators();
  copy.reset(new EvlistCopy(events, 0));
  EvlistState& state = Access::state(copy->evlist_);
  PERFHIST_TRY(state.writer.rescale(from.writer.scale()));
  for (std::size_t at = 0; at < events.size(); ++at) {
    Evsel& into = copy->evlist_.evsel(at);
    Access::rows(into).traits.has_branches = Access::rows(into).traits.has_cycles = false;
    PERFHIST_TRY(copy_selected(*events[at], into, *selection));
  }
  return copy;
}

PERFHIST_FUNCTION std::vector<std::string> keys_with_few_values(const Evsel& evsel) {
  const Tables& tables = Access::state(evsel).store.tables();
  std::map<std::string_view, std::size_t> counts;
  for (const LabelId id : tables.labels.ids()) ++counts[tables.label(id).key];
  std::set<std::pair<std::size_t, std::string_view>> ordered;
  for (const auto& [key, count] : counts) {
    if (count <= WantedLabels::kFewValues && as_span_label({key}).key == key) ordered.emplace(count, key);
  }
  std::vector<std::string> found;
  for (const auto& [count, key] : ordered) found.emplace_back(key);
  return found;
}

PERFHIST_FUNCTION std::vector<Evsel*> evsels_of(Evlist& evlist) {
  std::vector<Evsel*> all;
  for (std::size_t index = 0; index < evlist.nr_evsels(); ++index) all.push_back(&evlist.evsel(index));
  return all;
}

}  // namespace PERFHIST_NAMESPACE::detail
