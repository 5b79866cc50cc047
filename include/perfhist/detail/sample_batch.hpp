#pragma once
#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "perfhist/evsel.hpp"

namespace perfhist::detail {

/// Adds samples some dozens at a time. One sample waits for memory at each step, from its address to its
/// stack to its row; a batch takes each step for all, so that those waits overlap.
class SampleBatch {
 public:
  explicit SampleBatch(EvlistState& state) : state_(state) {}

  /// As `Evsel::add`, but the sample may count only after `flush`. Its maps must not change until then.
  [[gnu::flatten]] Status add(Evsel& evsel, const Sample& sample) {
    RowTable& rows = Access::rows(evsel);
    if (!can_wait(rows, sample)) [[unlikely]]
      return add_at_once(evsel, sample);
    PERFHIST_TRY(check(sample));
    Ingest& ingest = state_.ingest;
    Item& item = items_[size_];
    item.rows = &rows;
    item.row = {ingest.intern_context(sample.context, sample.time), kNone, sample.weight};
    item.space.reset();
    if (sample.ip && !state_.retention.keeps(dimension::callchain)) {
      const auto [user, kernel] = ingest.maps_for(sample, sample.context.pid);
      ingest.prefetch(item.space.emplace(sample.context.mode, user, kernel), item.ip = *sample.ip);
    } else {
      const List stack = ingest.locate_stack(sample, sample.context.pid, sample.context.mode);
      item.kind = stack.kind;
      item.ids.assign(stack.ids.begin(), stack.ids.end());
      state_.store.prefetch_slot(item.hash = Store::hash_of(stack));
    }
    Access::traits(evsel).has_callchains |= sample.has_callchain();
    if (++size_ == items_.size()) flush();
    return {};
  }

  /// If it throws, the samples that had not yet counted are dropped.
  [[gnu::noinline, gnu::flatten]] void flush() {
    const std::span<Item> items = std::span(items_).first(std::exchange(size_, 0));
    Store& store = state_.store;
    for (Item& item : items) {
      item.space ? store.prefetch_leaf(item.leaf = state_.ingest.locate(*item.space, item.ip))
                 : store.prefetch_list(item.hash);
    }
    for (Item& item : items) {
      item.row.stack =
          item.space ? store.intern_leaf(item.leaf) : store.intern(List{item.kind, item.ids}, item.hash);
      __builtin_prefetch(&store.row_hint(item.row.stack));
    }
    for (const Item& item : items) item.rows->prefetch(store, item.row.context, item.row.stack);
    for (const Item& item : items) {
      // `can_wait` has made sure of the room.
      static_cast<void>(
          item.rows->add(item.rows->intern(store, item.row.context, item.row.stack), item.row.weight));
    }
  }

 private:
  static constexpr std::size_t kSize = 32;

  struct Item {
    RowTable* rows = nullptr;
    RowRecord row{};
    std::optional<AddressSpace> space;  // If there is one, the stack is just `ip`.
    std::uint64_t ip = 0;
    LocationId leaf = kNone;
    ListKind kind = ListKind::chain;
    std::vector<LocationId> ids;
    std::size_t hash = 0;
  };

  /// Whether nothing but memory can fail it later.
  bool can_wait(const RowTable& rows, const Sample& sample) const {
    constexpr std::int64_t kMost = INT64_MAX / 2 / kSize;
    return !state_.budget.is_capped() && state_.scale == 1 && sample.branches.empty() &&
           !sample.internal.is_debit && sample.stack_id == InternedId{} &&
           sample.context_id == InternedId{} &&
           static_cast<std::uint64_t>(sample.weight.count | sample.weight.period) <= kMost &&
           rows.has_room({INT64_MAX / 2, INT64_MAX / 2});
  }

  [[gnu::noinline]] Status add_at_once(Evsel& evsel, const Sample& sample) {
    flush();
    return evsel.add(sample);
  }

  EvlistState& state_;
  std::array<Item, kSize> items_;
  std::size_t size_ = 0;
};

}  // namespace perfhist::detail
