#include "analysis/timeline/activity.hpp"

#include <algorithm>
#include <utility>

#include "perfhist/detail/base/huge_pages.hpp"
#include "perfhist/detail/base/worker_pool.hpp"
#include "perfhist/detail/evlist/evlist_state.hpp"
#include "perfhist/detail/snapshot/location_marks.hpp"
#include "perfhist/detail/view/keys/frame_key.hpp"

namespace PERFHIST_NAMESPACE::timeline {

Status Activity::collect(Evsel& evsel, Selection& selection, bool has_filters) {
  EvlistState& state = Access::state(evsel);
  const EvselRows& event = Access::rows(evsel);
  has_spans_ = evsel.has_spans();
  std::vector<std::uint32_t> row_of(event[Table::samples].size(), kNone);
  selection.take_only_logged();
  const TimeWindows times = selection.logged_times();
  WorkerPool pool(Parts(row_of.size(), state.max_threads).nr_threads());
  // With no filter nearly all is shown, so a worker can list the samples before their rows are known.
  if (!has_filters) {
    reserve_for_filling(rows_, row_of.size());
    reserve_for_filling(lists_, row_of.size());
    pool.add([&] { list_items(state, event, times, [](RowId) { return true; }); });
  }
  const auto add = [&](const SelectedRow& row) {
    if (row.shows_leaf) row_of[to_index(row.id)] = add_row(state, event, row, row_of);
  };
  PERFHIST_TRY(selection.for_each(evsel, add).status());
  pool.finish();
  if (has_filters) list_items(state, event, times, [&](RowId row) { return row_of[to_index(row)] != kNone; });
  pool.add([&] { keep_shown_items(row_of); });
  classify_functions(state);
  pool.finish();
  names_.tables = state.store.tables();
  if (items_.size() >= kNone) return {ErrorCode::limit, "a timeline takes at most 4,294,967,294 samples"};
  return {};
}

void Activity::list_functions() {
  seen_.assign(functions_.size(), {});
  for (std::uint32_t id = 0; id < lists_.size(); ++id) {
    if (id + kPathsAhead < lists_.size()) prefetch_span(lists_[id + kPathsAhead].path);
    FunctionList& list = lists_[id];
    std::uint32_t* const functions = listed_functions_[listed_functions_.allocate(list.path.size())];
    std::size_t count = 0;
    for (const std::uint64_t total = list.total; const LocationId location : list.path) {
      Seen& seen = seen_[functions[count] = functions_.class_of(location)];
      // Recursion is unpredictable, so this is branchless.
      const bool is_first = std::exchange(seen.last_list, id) != id;
      seen.total += total * is_first;
      count += is_first;
    }
    list.functions = {functions, count};
  }
}

KeyValue Activity::value_at(const Tables& tables, LocationId location) const {
  KeyValue value = frame_value({tables, names_.naming}, FrameKey::function, location);
  value.number = 0;
  value.inlined = false;
  return value;
}

template <typename IsListed>
void Activity::list_items(const EvlistState& state, const EvselRows& event, const TimeWindows& times,
                          const IsListed& is_listed) {
  std::size_t count = 0;
  for_each_logged(state, event, times, [&](const LoggedSample& sample) { count += is_listed(sample.row); });
  reserve_for_filling(items_, count);
  for_each_logged(state, event, times, [&](const LoggedSample& sample) {
    start_ = std::min(start_, sample.time);
    end_ = std::max(end_, last_moment(sample.time, sample.weight, has_spans_) + 1);
    if (is_listed(sample.row)) items_.push_back({sample.time, sample.weight.period, to_index(sample.row)});
  });
  start_ = std::min(start_, end_);
  std::ranges::sort(items_, {}, &Item::time);
}

void Activity::keep_shown_items(const std::vector<std::uint32_t>& row_of) {
  for (Item& item : items_) item.row = row_of[item.row];
  std::erase_if(items_, [](const Item& item) { return item.row == kNone; });
  for (const Item& item : items_) rows_[item.row].period += std::max<std::int64_t>(item.period, 0);
  const auto order = [&](const Item& item) {
    return std::pair(item.period, threads_[rows_[item.row].thread].tid);
  };
  for (auto first = items_.begin(), last = first; first != items_.end(); first = last) {
    while (last != items_.end() && last->time == first->time) ++last;
    if (last - first > 1) std::ranges::sort(first, last, {}, order);
  }
}

void Activity::classify_functions(EvlistState& state) {
  const Tables& tables = state.store.tables();
  const auto nr_locations = tables.locations.size();
  LocationMarks marks(nr_locations);
  marks.mark(0, static_cast<std::uint32_t>(lists_.size()),
             [&](std::uint32_t list) { return lists_[list].path; });
  for (const LocationId location : IdRange<LocationId>{0, nr_locations}) {
    if (!marks.has(location)) continue;
    state.resolver.resolve(location);
    functions_.classify(location, [&](LocationId each) { return value_at(tables, each); });
  }
}

std::uint32_t Activity::add_row(EvlistState& state, const EvselRows& event, const SelectedRow& selected,
                                const std::vector<std::uint32_t>& row_of) {
  const auto id = static_cast<std::uint32_t>(rows_.size());
  Row& row = rows_.emplace_back(Row{selected.path()});
  if (!selected.chain_is_stored || selected.chain.empty()) {
    LocationId* copy = copies_[copies_.allocate(row.path.size())];
    row.path = {copy, std::copy(row.path.begin(), row.path.end(), copy)};
  }
  // Threads run the same code, so many rows have the stack of an earlier one.
  const std::size_t first = to_index(state.store.row_hint(event[Table::samples][selected.id].stack));
  const std::uint32_t earlier = first < row_of.size() ? row_of[first] : kNone;
  const bool shares_list = earlier != kNone && rows_[earlier].path.data() == row.path.data() &&
                           rows_[earlier].path.size() == row.path.size();
  row.functions = shares_list ? rows_[earlier].functions : static_cast<std::uint32_t>(lists_.size());
  if (!shares_list) lists_.push_back({row.path});
  lists_[row.functions].total += magnitude(selected.weight.period / state.writer.scale());
  ThreadAndState& known = by_context_.extended_to(selected.context, {kNone, {}});
  if (known.thread == kNone) {
    const Tables& tables = state.store.tables();
    known = {thread_of(state, tables.contexts[selected.context]), state_of(tables, selected.context)};
  }
  row.thread = known.thread;
  row.state = known.state;
  row.context = selected.context;
  row.stack = event[Table::samples][selected.id].stack;
  return id;
}

std::uint32_t Activity::thread_of(EvlistState& state, const ContextRecord& context) {
  const auto [found, is_new] = thread_by_tid_.try_emplace(context.tid, threads_.size());
  if (is_new)
    threads_.push_back({context.pid, context.tid, state.thread_names.of_thread(state.store, context.tid)});
  threads_[found->second].pid = std::max(threads_[found->second].pid, context.pid);
  return static_cast<std::uint32_t>(found->second);
}

}  // namespace PERFHIST_NAMESPACE::timeline
