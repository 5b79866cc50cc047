#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/base/partition.hpp"
#include "perfhist/detail/snapshot/stream_data.hpp"
#include "perfhist/detail/store/thread_state.hpp"
#include "perfhist/detail/view/selection.hpp"

namespace PERFHIST_NAMESPACE::timeline {

using namespace detail;

/// The logged samples of one event that a view shows, in time order, with their threads and functions. Once
/// collected, it needs its evlist no more.
class Activity {
 public:
  struct Item {
    std::uint64_t time;
    std::int64_t period;
    std::uint32_t row;
  };

  struct Row {
    std::span<const LocationId> path;  ///< Leaf first.
    std::uint32_t functions = 0;       ///< Which list of them it has.
    std::uint32_t thread = 0;
    std::int64_t period = 0;  ///< Of its items that are positive.
    ThreadState state = ThreadState::running;
    ContextId context = kNoId;
    StackId stack = kNoId;
  };

  struct Thread {
    std::int32_t pid, tid;
    StringId comm;
  };

  /// `collect` gives `names` the evlist's tables. They must outlive this.
  explicit Activity(StreamNames& names) : names_(names) {}

  Status collect(Evsel& evsel, Selection& selection, bool has_filters);

  /// `functions_of` and `total_of` need this, which only the search for spikes pays for.
  void list_functions();

  const Tables& tables() const { return names_.tables; }

  /// Of all samples, hidden ones too. The end is exclusive.
  std::uint64_t start() const { return start_; }
  std::uint64_t end() const { return end_; }
  bool has_spans() const { return has_spans_; }

  const std::vector<Item>& items() const { return items_; }
  const std::vector<Row>& rows() const { return rows_; }
  const std::vector<Thread>& threads() const { return threads_; }
  std::uint64_t end_of(const Item& item) const {
    return has_spans_ && item.period > 0 ? last_moment(item.time, {1, item.period}, true) + 1 : item.time;
  }

  /// Functions are numbered from 0. All code of one object that has no symbol is one.
  std::uint32_t nr_functions() const { return functions_.size(); }
  std::uint32_t function_at(LocationId location) const { return functions_.class_of(location); }
  /// Each once, leaf first.
  std::span<const std::uint32_t> functions_of(const Row& row) const {
    return lists_[row.functions].functions;
  }
  bool has_function(const Row& row, std::uint32_t function) const {
    return std::ranges::find(functions_of(row), function) != functions_of(row).end();
  }
  void prefetch_list(const Row& row) const { prefetch_line(&lists_[row.functions]); }
  /// The magnitude of the rows that it is on the stack of.
  std::uint64_t total_of(std::uint32_t function) const { return seen_[function].total; }
  KeyValue value_of(std::uint32_t function) const {
    return value_at(names_.tables, functions_.member_of(function));
  }
  bool comes_before(std::uint32_t a, std::uint32_t b) const {
    return std::is_lt(compare(names_.tables, KeyOrder::text, value_of(a), value_of(b)));
  }

  /// The kernel's idle task stands for every CPU that has nothing to do, and is no thread of any program.
  bool is_idle(const Thread& thread) const {
    return thread.tid == 0 && names_.tables.strings[thread.comm].starts_with("swapper");
  }

 private:
  struct FunctionList {
    std::span<const LocationId> path;
    std::span<const std::uint32_t> functions = {};
    std::uint64_t total = 0;  // The magnitude of its rows.
  };

  struct ThreadAndState {
    std::uint32_t thread;
    ThreadState state;
  };

  struct Seen {
    std::uint64_t total = 0;
    std::uint32_t last_list = kNone;
  };

  KeyValue value_at(const Tables& tables, LocationId location) const;
  /// Until `keep_shown_items`, an item has the evlist's id of its row.
  template <typename IsListed>
  void list_items(const EvlistState& state, const EvselRows& event, const TimeWindows& times,
                  const IsListed& is_listed);
  void keep_shown_items(const std::vector<std::uint32_t>& row_of);
  void classify_functions(EvlistState& state);
  std::uint32_t add_row(EvlistState& state, const EvselRows& event, const SelectedRow& selected,
                        const std::vector<std::uint32_t>& row_of);
  std::uint32_t thread_of(EvlistState& state, const ContextRecord& context);

  StreamNames& names_;
  bool has_spans_ = false;
  std::uint64_t start_ = UINT64_MAX, end_ = 0;
  std::vector<Item> items_;
  std::vector<Row> rows_;
  std::vector<Thread> threads_;
  std::unordered_map<std::int32_t, std::size_t> thread_by_tid_;
  PagedVector<ThreadAndState, ContextId> by_context_;
  Partition<LocationId> functions_;
  std::vector<FunctionList> lists_;
  Arena<std::uint32_t> listed_functions_;
  std::vector<Seen> seen_;  // By function.
  Arena<LocationId> copies_;
};

}  // namespace PERFHIST_NAMESPACE::timeline
