#pragma once
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "perfhist/detail/prefetch.hpp"
#include "perfhist/evsel.hpp"

namespace perfhist::detail {

/// Adds samples some dozens at a time. One sample waits for memory at each step, from its address to its
/// stack to its row; a batch takes each step for all, so that those waits overlap.
class SampleBatch {
 public:
  explicit SampleBatch(EvlistState& state) : state_(state) {}

  /// As `Evsel::add`, but the sample may count only after `flush`. Its maps must not change until then.
  /// g++ guesses that code behind many tests seldom runs, and compiles it for size. `hot` stops that.
  [[gnu::flatten, gnu::hot]] Status add(Evsel& evsel, const Sample& sample) {
    RowTable& rows = Access::rows(evsel);
    if (!can_wait(rows, sample)) [[unlikely]]
      return add_at_once(evsel, sample);
    PERFHIST_TRY(check(sample));
    Item& item = items_[size_];
    item.rows = &rows;
    item.row = {state_.ingest.intern_context(sample.context, sample.time), kNone, sample.weight};
    item.is_raw = sample.ip && sample.internal.leaf == kNone &&
                  (!wants_chain_ || sample.depth() == sample.addresses.size());
    if (item.is_raw) {
      hold(item, sample);
    } else {
      locate(item, sample);
    }
    Access::traits(evsel).has_callchains |= sample.has_callchain();
    if (++size_ == items_.size()) flush();
    return {};
  }

  /// If it throws, the samples that had not yet counted are dropped.
  [[gnu::noinline, gnu::flatten, gnu::hot]] void flush() {
    const std::span<Item> items = std::span(items_).first(std::exchange(size_, 0));
    Store& store = state_.store;
    Ingest& ingest = state_.ingest;
    for (const Item& item : items) {
      if (item.is_raw)
        for_each_end(item, [&](const AddressSpace& space, std::uint64_t end) {
          ingest.prefetch_location(space, end);
        });
    }
    for (Item& item : items) {
      if (is_leaf(item)) {
        store.prefetch_leaf(item.leaf = ingest.locate(leaf_space(item), *item.raw.ip));
      } else if (item.is_raw) {
        locate(item, item.raw);
      }
    }
    for (const Item& item : items) {
      if (!is_leaf(item)) store.prefetch_list(item.hash);
    }
    for (Item& item : items) {
      item.row.stack =
          is_leaf(item) ? store.intern_leaf(item.leaf) : store.intern(List{item.kind, item.ids}, item.hash);
      fetch_soon(&store.row_hint(item.row.stack));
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
    bool is_raw = false;  // If so, its stack is yet to be located.
    Sample raw;           // Only what its stack depends on.
    std::vector<std::uint64_t> addresses;
    LocationId leaf = kNone;
    ListKind kind = ListKind::chain;
    std::vector<LocationId> ids;
    std::size_t hash = 0;
  };

  bool is_leaf(const Item& item) const { return item.is_raw && !wants_chain_; }

  static AddressSpace leaf_space(const Item& item) {
    return {item.raw.context.mode, item.raw.internal.maps, item.raw.internal.kernel_maps};
  }

  /// The addresses that are least likely to be cached: the leaf, and the root, where a broken walk leaves
  /// junk.
  template <typename Visit>
  static void for_each_end(const Item& item, const Visit& visit) {
    visit(leaf_space(item), *item.raw.ip);
    if (!item.addresses.empty()) visit({Mode::user, item.raw.internal.maps, nullptr}, item.addresses.back());
  }

  void hold(Item& item, const Sample& sample) {
    Sample& raw = item.raw;
    raw.ip = sample.ip;
    raw.context.pid = sample.context.pid;
    raw.context.mode = sample.context.mode;
    std::tie(raw.internal.maps, raw.internal.kernel_maps) =
        state_.ingest.maps_for(sample, sample.context.pid);
    if (wants_chain_) {
      item.addresses.assign(sample.addresses.begin(), sample.addresses.end());
      raw.addresses = item.addresses;
    }
    for_each_end(item,
                 [&](const AddressSpace& space, std::uint64_t end) { state_.ingest.prefetch(space, end); });
  }

  void locate(Item& item, const Sample& sample) {
    const List stack = state_.ingest.locate_stack(sample, sample.context.pid, sample.context.mode);
    item.kind = stack.kind;
    item.ids.assign(stack.ids.begin(), stack.ids.end());
    state_.store.prefetch_slot(item.hash = Store::hash_of(stack));
  }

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
  bool wants_chain_ = state_.retention.keeps(dimension::callchain);
  std::array<Item, kSize> items_;
  std::size_t size_ = 0;
};

}  // namespace perfhist::detail
