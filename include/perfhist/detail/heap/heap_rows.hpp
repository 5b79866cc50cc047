// A heap's five events, as rows of an evlist. Only heap.ipp includes it.
#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "perfhist/detail/evlist/sample_adder.hpp"
#include "perfhist/detail/evlist/upkeep.hpp"
#include "perfhist/detail/heap/pointer_table.hpp"
#include "perfhist/detail/store/heap_events.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A stack has the same row id in all five tables, so a block needs only one. Only the first is searched.
class HeapRows {
 public:
  HeapRows(const EvlistOptions& options, std::unique_ptr<Symbolizer> symbolizer)
      : evlist_(options, std::move(symbolizer)),
        state_(Access::state(evlist_)),
        history_bytes_(options.max_bytes != 0 ? options.max_bytes / 4 : kHistoryBytes) {
    for (std::size_t index = 0; index < kHeapEvents.size(); ++index)
      events_[index] = &Access::rows(evlist_.add_evsel(kHeapEvents[index].name, kHeapEvents[index].unit));
    events_[kInuseSpace]->traits.is_default = true;
  }

  Evlist& evlist() { return evlist_; }
  bool keeps_log() const { return state_.retention.keeps(dimension::time_log); }
  void mark_as_estimates() {
    for (EvselRows* event : events_) event->traits.is_estimate = true;
  }

  /// Counts an allocation, whose weight and time are the sample's, and sets the block's row. Counts nothing
  /// if it fails or throws.
  Status allocate(const Sample& sample, LiveBlock& block) {
    SampleArray source{{&sample, 1}};
    const auto count = [&](RowId row, const InternedSample& /*interned*/) {
      mirror_rows();
      for (const std::size_t event : {kAllocObjects, kAllocSpace, kInuseObjects, kInuseSpace})
        reserve_log(event);
      // No other figure is larger than those of these two.
      for (const std::size_t event : {kAllocSpace, kInuseSpace}) {
        if (!table(event).has_room(sample.weight)) return false;
      }
      block = {sample.weight, row};
      add(kAllocObjects, kAllocSpace, row, sample.weight, sample.time);
      change_use(row, sample.weight, sample.time);
      return true;
    };
    return SampleAdder(state_, *events_[0], source).add_one(0, count);
  }

  void free(const LiveBlock& block, std::uint64_t time) noexcept {
    try {
      for (const std::size_t event : {kInuseObjects, kInuseSpace}) reserve_log(event);
    } catch (const std::bad_alloc&) {
      time = kUntimed;  // It still counts, but the log has no room for it.
    }
    change_use(block.row, Weight() - block.weight, time);
  }

  /// Frees rows that hold nothing, if that is worth a copy of the rest. Changes nothing if it throws.
  void tidy(PointerTable& blocks) {
    const std::size_t nr_rows = table(0).size();
    const bool is_full = state_.writer.budget().is_full();
    const std::size_t nr_needed = table(kInuseSpace).nr_live() + (is_full ? 0 : table(kPeakSpace).nr_live());
    const std::size_t nr_spare = nr_rows - std::min(nr_rows, nr_needed);
    if (nr_spare * 8 <= nr_rows + blocks.size() / 8 || nr_rows < 64) [[likely]]
      return;
    if (is_full || nr_spare * bytes_of_a_row() > history_bytes_) collect(blocks, is_full);
  }

  /// Call it before the evlist is read.
  void settle() {
    mirror_rows();
    for (EvselRows* event : events_) event->traits.has_callchains = events_[0]->traits.has_callchains;
  }

  void clear_allocated() noexcept {
    for (const std::size_t event : {kAllocObjects, kAllocSpace}) {
      for (const RowId row : table(event).ids()) table(event).set(row, {});
    }
    state_.writer.log().clear();
  }

  /// What is in use now becomes the peak.
  void take_peak() noexcept {
    for (const RowId row : changed_) {
      table(kPeakSpace).set(row, table(kInuseSpace)[row].weight);
      is_changed_[to_index(row)] = false;
    }
    changed_.clear();
  }

 private:
  enum : std::size_t { kAllocObjects, kAllocSpace, kInuseObjects, kInuseSpace, kPeakSpace };
  /// What stacks that hold nothing may take, and so may the time log.
  static constexpr std::size_t kHistoryBytes = std::size_t{64} << 20;

  RowTable& table(std::size_t event) { return (*events_[event])[Table::samples]; }
  std::size_t bytes_of_a_row() { return 1 + state_.store.growth() / table(0).size() + kMirrorBytes; }
  static constexpr std::size_t kMirrorBytes = 4 * sizeof(RowRecord);

  /// Gives the other tables the rows that the first has.
  void mirror_rows() {
    const RowTable& first = table(0);
    if (table(kPeakSpace).size() == first.size()) [[likely]]
      return;
    is_changed_.resize(first.size());
    if (changed_.capacity() < first.size()) changed_.reserve(std::size_t{2} * first.size());
    for (const std::size_t event : {kAllocSpace, kInuseObjects, kInuseSpace, kPeakSpace}) {
      for (RowId row{}; to_index(row = RowId{table(event).size()}) < first.size();)
        table(event).append(first[row].context, first[row].stack);
    }
  }

  void reserve_log(std::size_t event) {
    if (!keeps_log() || !state_.writer.log().reserve(events_[event]->index)) return;
    state_.writer.log().trim(history_bytes_);
    state_.writer.budget().trim_log();
  }

  void add(std::size_t objects, std::size_t space, RowId row, const Weight& weight, std::uint64_t time) {
    // `allocate` has ruled out an overflow.
    static_cast<void>(
        state_.writer.add(*events_[objects], row, {.time = time, .weight = {weight.count, weight.count}}));
    static_cast<void>(state_.writer.add(*events_[space], row, {.time = time, .weight = weight}));
  }

  /// A new peak copies only the rows that have changed since the last.
  void change_use(RowId row, const Weight& weight, std::uint64_t time) {
    add(kInuseObjects, kInuseSpace, row, weight, time);
    if (!is_changed_[to_index(row)]) changed_.push_back(row);
    is_changed_[to_index(row)] = true;
    if (table(kInuseSpace).total().period > table(kPeakSpace).total().period) take_peak();
  }

  /// The rows that stay, ascending: those in use or in the peak, and of the rest those that allocated most.
  std::vector<RowId> rows_to_keep(bool is_full) {
    std::vector<RowId> kept, idle;
    for (const RowId row : table(kAllocSpace).ids()) {
      const auto holds = [&](std::size_t event) { return table(event)[row].weight != Weight{}; };
      if (holds(kInuseSpace) || (holds(kPeakSpace) && !is_full)) {
        kept.push_back(row);
      } else if (holds(kAllocSpace) || holds(kPeakSpace)) {
        idle.push_back(row);
      }
    }
    // When memory is short, no more than would make the next collection due at once.
    const std::size_t room =
        std::min(history_bytes_ / 2 / bytes_of_a_row(), is_full ? kept.size() / 16 : SIZE_MAX);
    const auto end = idle.begin() + static_cast<std::ptrdiff_t>(std::min(room, idle.size()));
    std::ranges::nth_element(idle, end, std::greater(), [&](RowId row) {
      return std::tuple(table(kPeakSpace)[row].weight.period, table(kAllocSpace)[row].weight.period, row);
    });
    kept.insert(kept.end(), idle.begin(), end);
    std::sort(kept.begin(), kept.end());
    return kept;
  }

  /// The figures of the rows that go are summed in one row, so the totals stay true.
  [[gnu::noinline]] void collect(PointerTable& blocks, bool is_full) {
    mirror_rows();
    const std::vector<RowId> kept = rows_to_keep(is_full);
    std::vector<RowId> moved(table(0).size(), kNoId), changed;
    std::vector<bool> is_changed(kept.size() + 1);
    changed.reserve(kept.size() + 1);
    std::vector<std::pair<ContextId, StackId>> shape;
    const auto carry = [&](const RowTable& rows, Importer& importer, Store& store) {
      RowTable copy;
      if (rows.size() == 0) return copy;
      for (const auto& [context, stack] : shape) copy.append(context, stack);
      if (shape.empty()) {
        move_stacks(kept, importer, store, copy, moved);
        for (const RowId row : copy.ids()) shape.emplace_back(copy[row].context, copy[row].stack);
      }
      for (const RowId row : rows.ids()) {
        const RowId to = moved[to_index(row)];
        copy.set(to, copy[to].weight + rows[row].weight);
      }
      return copy;
    };
    renew_store(state_, carry);
    for (const RowId row : table(kInuseSpace).ids()) {
      is_changed[to_index(row)] = table(kInuseSpace)[row].weight != table(kPeakSpace)[row].weight;
      if (is_changed[to_index(row)]) changed.push_back(row);
    }
    changed_ = std::move(changed);
    is_changed_ = std::move(is_changed);
    blocks.for_each(
        [&](std::uint64_t /*address*/, LiveBlock& block) { block.row = moved[to_index(block.row)]; });
    state_.writer.log().move_rows([&](std::uint32_t /*event*/, RowId row) { return moved[to_index(row)]; });
  }

  void move_stacks(const std::vector<RowId>& kept, Importer& importer, Store& store, RowTable& into,
                   std::vector<RowId>& moved) {
    const LocationId name = store.intern(Location(
        kUnknownDso, 0, Mode::user, store.intern(Source{.function = store.intern("[freed stacks]")})));
    const RowId rest = into.intern(store, store.intern(ContextRecord{.comm = kOtherString}),
                                   store.intern(Stack{StackKind::chain, {&name, 1}}));
    std::fill(moved.begin(), moved.end(), rest);
    const RowTable& rows = table(0);
    importer.for_each_stack(rows, kept, [&](RowId row, StackId stack) {
      moved[to_index(row)] = into.intern(store, importer.context(rows[row].context), stack);
    });
  }

  Evlist evlist_;
  EvlistState& state_;
  std::size_t history_bytes_;
  std::array<EvselRows*, kHeapEvents.size()> events_{};
  std::vector<RowId> changed_;  // Since the peak. It has room for every row, so a free allocates nothing.
  std::vector<bool> is_changed_;
};

}  // namespace PERFHIST_NAMESPACE::detail
