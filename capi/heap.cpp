#include "perfhist/heap.hpp"

#include "evlist.hpp"
#include "object_cache.hpp"
#include "perfhist/read.hpp"

using namespace perfhist;
using namespace perfhist::capi;

namespace {

// A free goes straight to the heap, with no handle between.
Heap* heap_of(ph_heap* heap) { return reinterpret_cast<Heap*>(heap); }
Heap& required_heap(ph_heap* heap) { return required(heap_of(heap), "heap"); }

}  // namespace

int ph_heap__new(const ph_heap_opts* opts, ph_heap** heap) {
  return guard([&] {
    ph_heap*& out = cleared(heap, "heap");
    const ph_heap_opts given = options(opts, "opts");
    known_bits(given.reserved, 0, "opts->reserved");
    HeapOptions converted{.seed = given.seed,
                          .max_bytes = given.max_bytes,
                          .time_log = known_bits(given.flags, PH_HEAP_TIME_LOG, "opts->flags") != 0,
                          .marks = given.marks};
    static_assert(PH_HEAP_NR_MARKS == HeapOptions::kNrMarks);
    if (given.interval != 0) converted.interval = given.interval;
    out = reinterpret_cast<ph_heap*>(
        take(Heap::create(converted, create_cached_symbolizer(cache_for({.cache = given.cache}), nullptr)))
            .release());
  });
}

void ph_heap__delete(ph_heap* heap) { delete heap_of(heap); }

int ph_heap__read_mappings(ph_heap* heap, int32_t pid) {
  return guard([&] {
    check(required_heap(heap).change_mappings([&](Evlist& evlist) { return read_mappings(evlist, pid); }));
  });
}

int ph_heap__add_mapping(ph_heap* heap, const ph_mapping* mapping) {
  return guard([&] {
    check(required_heap(heap).change_mappings(
        [&](Evlist& evlist) { return evlist.add_mapping(to_mapping(mapping)); }));
  });
}

int ph_heap__should_sample(ph_heap* heap, uint64_t* countdown, uint64_t size) {
  return heap != nullptr && countdown != nullptr && heap_of(heap)->should_sample(*countdown, size) ? 1 : 0;
}

int ph_heap__add(ph_heap* heap, const ph_allocation* allocation) {
  if (heap == nullptr) return fail(PH_ERR_INVALID, "heap is NULL");
  // To convert or to refuse may allocate, which must not come back here for ever.
  const detail::HeapTurn turn(*heap_of(heap));
  if (turn.is_nested()) return PH_OK;
  return guard([&] {
    const ph_allocation given = input(allocation, "allocation");
    const ph_sample where = options(given.sample, "allocation->sample");
    if ((where.count | where.period) != 0)
      refuse(ErrorCode::invalid, "an allocation's sample has no count or period; give allocation->weight");
    SampleConverter converter;
    check(turn.add({given.address, given.size, given.weight}, converter.convert(where)));
  });
}

void ph_heap__remove(ph_heap* heap, uint64_t address, uint64_t time) {
  if (heap != nullptr) heap_of(heap)->remove(address, time);
}

void ph_heap__remove_range(ph_heap* heap, uint64_t start, uint64_t size, uint64_t time) {
  if (heap != nullptr) heap_of(heap)->remove_range(start, size, time);
}

int ph_heap__move(ph_heap* heap, uint64_t from, uint64_t to) {
  return heap != nullptr && heap_of(heap)->move(from, to) ? 1 : 0;
}

int ph_heap__report(ph_heap* heap, ph_evlist* evlist, uint32_t flags) {
  return guard(evlist, [&] {
    known_bits(flags, PH_HEAP_CLEAR_ALLOCATED | PH_HEAP_CLEAR_PEAK, "flags");
    check(required_heap(heap).report(
        evlist != nullptr ? &evlist->evlist : nullptr,
        {(flags & PH_HEAP_CLEAR_ALLOCATED) != 0, (flags & PH_HEAP_CLEAR_PEAK) != 0}));
  });
}
