#pragma once
#include <array>
#include <cstdint>
#include <tuple>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/ingest/row_writer.hpp"
#include "perfhist/detail/ingest/sample_interner.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Calls the row writer for some dozens of samples at a time. A lone sample waits for memory at each step,
/// from its addresses to its stack to its row. A batch takes each step for all its samples, so the waits
/// overlap.
class SampleBatch {
 public:
  SampleBatch(Store& store, SampleInterner& interner, RowWriter& writer, const Retention& retention)
      : store_(store),
        interner_(interner),
        writer_(writer),
        wants_chain_(retention.keeps(dimension::callchain)) {}

  /// Whether the sample can wait in the batch, because only a lack of memory could fail it later. Flush the
  /// batch before adding any other sample, so that samples count in their order.
  bool can_hold(const EvselRows& event, const Sample& sample) const {
    constexpr std::int64_t kMost = INT64_MAX / 2 / kSize;
    return !writer_.budget().is_capped() && writer_.scale() == 1 && sample.branches.empty() &&
           !sample.internal.is_debit && sample.stack_id == InternedId{} &&
           sample.context_id == InternedId{} &&
           static_cast<std::uint64_t>(sample.weight.count | sample.weight.period) <= kMost &&
           event[Table::samples].has_room({INT64_MAX / 2, INT64_MAX / 2});
  }

  /// Takes a checked sample, which counts by the end of the next `flush`. Its maps must not change until
  /// then.
  void hold(EvselRows& event, const Sample& sample) {
    Item& item = items_[size_];
    item.event = &event;
    item.interned = {sample.time, interner_.intern_context(sample.context, sample.time), kNoId,
                     sample.weight};
    item.is_raw = sample.ip && sample.internal.leaf == kNoId &&
                  (!wants_chain_ || sample.depth() == sample.addresses.size());
    if (item.is_raw) {
      copy_addresses(item, sample);
    } else {
      locate(item, sample);
    }
    event.traits.has_callchains |= sample.has_callchain();
    if (++size_ == items_.size()) flush();
  }

  /// If it throws, the samples that had not yet counted are dropped. Without `hot`, g++ would guess that code
  /// behind many tests seldom runs, and compile it for size.
  [[gnu::noinline, gnu::flatten, gnu::hot]] void flush() {
    const std::span<Item> items = std::span(items_).first(std::exchange(size_, 0));
    Store& store = store_;
    SampleInterner& interner = interner_;
    for (const Item& item : items) {
      if (item.is_raw)
        for_each_end(item, [&](const AddressSpace& space, std::uint64_t end) {
          interner.prefetch_location(space, end);
        });
    }
    for (Item& item : items) {
      if (is_leaf(item)) {
        store.prefetch_leaf(item.leaf = interner.locate(leaf_space(item), *item.raw.ip));
      } else if (item.is_raw) {
        locate(item, item.raw);
      }
    }
    for (const Item& item : items) {
      if (!is_leaf(item)) store.prefetch_stack(item.hash);
    }
    for (Item& item : items) {
      item.interned.stack =
          is_leaf(item) ? store.intern_leaf(item.leaf) : store.intern(Stack{item.kind, item.ids}, item.hash);
      store.prefetch_row_hint(item.interned.stack);
    }
    for (const Item& item : items)
      (*item.event)[Table::samples].prefetch(store, item.interned.context, item.interned.stack);
    for (const Item& item : items) {
      // `can_hold` has ruled out an overflow.
      static_cast<void>(writer_.add(*item.event, writer_.reserve(*item.event, item.interned), item.interned));
    }
  }

 private:
  static constexpr std::size_t kSize = 32;

  struct Item {
    EvselRows* event = nullptr;
    InternedSample interned;
    bool is_raw = false;  // Its addresses have yet to be located.
    Sample raw;           // Only the members that its stack depends on.
    std::vector<std::uint64_t> addresses;
    LocationId leaf = kNoId;
    StackKind kind = StackKind::chain;
    std::vector<LocationId> ids;
    std::size_t hash = 0;
  };

  bool is_leaf(const Item& item) const { return item.is_raw && !wants_chain_; }

  static AddressSpace leaf_space(const Item& item) {
    return {item.raw.context.mode, item.raw.internal.maps, item.raw.internal.kernel_maps};
  }

  /// Visits the two addresses that are least likely to be cached: the leaf, and the root, where a broken
  /// stack walk leaves junk.
  template <typename Visit>
  static void for_each_end(const Item& item, const Visit& visit) {
    visit(leaf_space(item), *item.raw.ip);
    if (!item.addresses.empty())
      visit(AddressSpace(Mode::user, item.raw.internal.maps, nullptr).of_returns(), item.addresses.back());
  }

  void copy_addresses(Item& item, const Sample& sample) {
    Sample& raw = item.raw;
    raw.ip = sample.ip;
    raw.context.pid = sample.context.pid;
    raw.context.mode = sample.context.mode;
    std::tie(raw.internal.maps, raw.internal.kernel_maps) = interner_.maps().of(sample, sample.context.pid);
    if (wants_chain_) {
      item.addresses.assign(sample.addresses.begin(), sample.addresses.end());
      raw.addresses = item.addresses;
      raw.has_call_sites = sample.has_call_sites;
      raw.internal.has_user_call_sites = sample.internal.has_user_call_sites;
    }
    for_each_end(item, [&](const AddressSpace& space, std::uint64_t end) { interner_.prefetch(space, end); });
  }

  void locate(Item& item, const Sample& sample) {
    const Stack stack = interner_.locate_stack(sample, sample.context.pid, sample.context.mode);
    item.kind = stack.kind;
    item.ids.assign(stack.ids.begin(), stack.ids.end());
    store_.prefetch_stack_slot(item.hash = Store::hash_of(stack));
  }

  Store& store_;
  SampleInterner& interner_;
  RowWriter& writer_;
  bool wants_chain_;
  std::array<Item, kSize> items_;
  std::size_t size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
