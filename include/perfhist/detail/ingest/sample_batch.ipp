#pragma once
#include <cstdint>
#include <span>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/sample_batch.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::noinline, gnu::flatten, gnu::hot]] PERFHIST_FUNCTION void SampleBatch::locate() {
  for (std::span<const Raw> rest = raws_; !rest.empty();) {
    const std::span<const Raw> raws = take_some(rest);
    for_each_end(raws, [&](const AddressSpace& space, std::uint64_t end) { interner_.prefetch(space, end); });
    for_each_end(
        raws, [&](const AddressSpace& space, std::uint64_t end) { interner_.prefetch_location(space, end); });
    for (const Raw& raw : raws) locate(items_[raw.item], restored(raw));
  }
  raws_.clear();
}

[[gnu::flatten, gnu::hot]] PERFHIST_FUNCTION void SampleBatch::intern_stacks(std::span<Item> items) {
  Store& store = store_;
  for (Item& item : items) {
    const Stack stack = stack_of(item);
    is_leaf(item) ? store.prefetch_leaf(stack.ids[0])
                  : store.prefetch_stack_slot(item.hash = Store::hash_of(stack));
  }
  for (const Item& item : items) {
    if (!is_leaf(item)) store.prefetch_stack(item.hash);
  }
  for (Item& item : items) {
    item.interned.stack = store.intern(stack_of(item), item.hash);
    if (item.interned.stack != kNoId) store.prefetch_row_hint(item.interned.stack);
  }
}

[[gnu::noinline, gnu::flatten, gnu::hot]] PERFHIST_FUNCTION void SampleBatch::count() {
  Store& store = store_;
  for (std::span<Item> rest = items_; !rest.empty();) {
    const std::span<Item> items = take_some(rest);
    intern_stacks(items);
    for (const Item& item : items)
      (*item.event)[Table::samples].prefetch(store, item.interned.context, item.interned.stack);
    for (const Item& item : items)
      static_cast<void>(writer_.add(*item.event, writer_.reserve(*item.event, item.interned), item.interned));
  }
  clear();
}

PERFHIST_FUNCTION void SampleBatch::flush() {
  try {
    locate();
    count();
  } catch (...) {
    clear();
    throw;
  }
}

[[gnu::flatten, gnu::hot]] PERFHIST_FUNCTION void SampleBatch::locate(Item& item, const Sample& sample) {
  if (item.event != nullptr) item.interned.context = interner_.intern_context(sample.context, sample.time);
  const Stack stack = interner_.locate_stack(sample, sample.context.pid, sample.context.mode);
  item.kind = stack.kind;
  item.ids = append(ids_, stack.ids);
}

}  // namespace PERFHIST_NAMESPACE::detail
