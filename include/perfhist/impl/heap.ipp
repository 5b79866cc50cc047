#pragma once
#include <pthread.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <memory>
#include <new>
#include <optional>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/heap/byte_sampler.hpp"
#include "perfhist/detail/heap/heap_lock.hpp"
#include "perfhist/detail/heap/heap_rows.hpp"
#include "perfhist/detail/port/evsel_matcher.hpp"
#include "perfhist/detail/port/merge_events.hpp"
#include "perfhist/heap.hpp"

namespace PERFHIST_NAMESPACE {
namespace detail {

struct HeapState {
  HeapState(const HeapOptions& options, std::unique_ptr<Symbolizer> symbolizer, PointerTable& table)
      : sampler(options.interval, options.seed),
        blocks(table),
        rows({.max_bytes = options.max_bytes, .time_log = options.time_log}, std::move(symbolizer)) {
    if (!sampler.takes_all()) rows.mark_as_estimates();
  }

  std::uint64_t time_or_now(std::uint64_t time) const {
    if (time != 0 || !rows.keeps_log()) return time;
    return static_cast<std::uint64_t>(
        std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count());
  }

  void free(std::uint64_t address, std::uint64_t time) {
    if (const std::optional<LiveBlock> block = blocks.take(address)) rows.free(*block, time_or_now(time));
  }

  /// The rows may be half changed, so the block only gets a number that no allocation can have, until its
  /// turn.
  void defer_free(std::uint64_t address) {
    if (const std::optional<LiveBlock> block = blocks.take(address))
      blocks.insert(kLastNumber - nr_deferred++, *block);
  }

  void take_own_frees() {
    while (nr_deferred != 0) free(kLastNumber - --nr_deferred, 0);
  }

  void tidy() noexcept {
    blocks.shrink();
    try {
      rows.tidy(blocks);
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the next call tries again.
    }
  }

  static constexpr std::uint64_t kLastNumber = UINT64_MAX, kFirstReserved = kLastNumber - UINT32_MAX;

  ByteSampler sampler;
  alignas(64) HeapLock lock;  // It guards the rest.
  PointerTable& blocks;
  HeapRows rows;
  std::uint64_t nr_deferred = 0;
};

inline Status called_from_heap() {
  return {ErrorCode::invalid, "a heap was called from inside one of its own calls"};
}

}  // namespace detail

PERFHIST_FUNCTION Result<std::unique_ptr<Heap>> Heap::create(const HeapOptions& options,
                                                             std::unique_ptr<Symbolizer> symbolizer) {
  if (options.interval - 1 >= std::uint64_t{1} << 40)
    return Status(ErrorCode::invalid, "a heap's interval must be from 1 byte to 1 TiB");
  return std::unique_ptr<Heap>(new Heap(options, std::move(symbolizer)));
}

PERFHIST_FUNCTION Heap::Heap(const HeapOptions& options, std::unique_ptr<Symbolizer> symbolizer)
    : blocks_(options.marks),
      state_(std::make_unique<detail::HeapState>(options, std::move(symbolizer), blocks_)) {}

PERFHIST_FUNCTION Heap::~Heap() = default;

PERFHIST_FUNCTION bool Heap::decide(std::uint64_t& countdown, std::uint64_t size) noexcept {
  return state_->sampler.decide(countdown, size);
}

PERFHIST_FUNCTION detail::HeapTurn::HeapTurn(Heap& heap) noexcept
    : state_(heap.state_->lock.is_mine() ? nullptr : heap.state_.get()) {
  if (state_ == nullptr) return;
  errno_ = errno;
  ::pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  state_->sampler.takes_all() ? state_->lock.lock_after_naps() : state_->lock.lock();
  state_->take_own_frees();  // Those of a fork's other handlers.
}

PERFHIST_FUNCTION detail::HeapTurn::~HeapTurn() {
  if (state_ == nullptr) return;
  state_->take_own_frees();
  state_->lock.unlock();
  ::pthread_setcancelstate(cancel_state_, nullptr);
  errno = errno_;
}

PERFHIST_FUNCTION Status Heap::add(const Allocation& allocation, const Sample& where) {
  return detail::HeapTurn(*this).add(allocation, where);
}

PERFHIST_FUNCTION Status detail::HeapTurn::add(const Allocation& allocation, const Sample& where) const {
  if (allocation.address == 0 || is_nested()) return {};
  HeapState& state = *state_;
  if (std::max(allocation.size, allocation.weight) > std::uint64_t{1} << 62)
    return {ErrorCode::overflow, "an allocation's size or weight passes 62 bits"};
  if (allocation.weight != 0 && allocation.weight < allocation.size)
    return {ErrorCode::invalid, "an allocation's weight is below its size"};
  if (allocation.address >= HeapState::kFirstReserved)
    return {ErrorCode::invalid,
            "an allocation's address is in the last 4 GiB, which the heap keeps for itself"};
  if (!where.branches.empty()) return {ErrorCode::invalid, "an allocation has no branches"};
  Sample sample = where;
  sample.weight = state.sampler.weight_of(allocation.size, allocation.weight);
  sample.time = state.time_or_now(where.time);
  state.free(allocation.address, sample.time);
  state.tidy();
  state.blocks.reserve();
  LiveBlock block{};
  PERFHIST_TRY(state.rows.allocate(sample, block));
  state.blocks.insert(allocation.address, block);
  if (allocation.weight > allocation.size) state.rows.mark_as_estimates();
  return {};
}

[[gnu::noinline]] PERFHIST_FUNCTION void Heap::remove_sampled(std::uint64_t address,
                                                              std::uint64_t time) noexcept {
  if (!blocks_.may_have(address)) return;
  const detail::HeapTurn turn(*this);
  if (turn.is_nested()) return state_->defer_free(address);
  state_->free(address, time);
  state_->tidy();
}

PERFHIST_FUNCTION void Heap::remove_range(std::uint64_t start, std::uint64_t size,
                                          std::uint64_t time) noexcept {
  const detail::HeapTurn turn(*this);
  if (turn.is_nested()) return;
  blocks_.for_each([&](std::uint64_t address, const detail::LiveBlock& /*block*/) {
    if (address >= start && address - start < size) state_->free(address, time);
  });
  state_->tidy();
}

PERFHIST_FUNCTION bool Heap::move_sampled(std::uint64_t from, std::uint64_t to) noexcept {
  if (!blocks_.may_have(from)) return false;
  const detail::HeapTurn turn(*this);
  if (turn.is_nested()) {  // It is the heap's own memory from now on.
    state_->defer_free(from);
    return false;
  }
  const std::optional<detail::LiveBlock> block = blocks_.take(from);
  if (!block) return false;
  state_->free(to, 0);
  to != 0 && to < detail::HeapState::kFirstReserved ? blocks_.insert(to, *block)
                                                    : state_->rows.free(*block, state_->time_or_now(0));
  return true;
}

PERFHIST_FUNCTION Status Heap::change_mappings(const std::function<Status(Evlist&)>& change) {
  const detail::HeapTurn turn(*this);
  return turn.is_nested() ? detail::called_from_heap() : change(state_->rows.evlist());
}

PERFHIST_FUNCTION Status Heap::report(Evlist* evlist, HeapClearing clearing) {
  using namespace detail;
  const HeapTurn turn(*this);
  if (turn.is_nested()) return called_from_heap();
  HeapRows& rows = state_->rows;
  rows.settle();
  if (evlist != nullptr) {
    EvlistState& into = Access::state(*evlist);
    PERFHIST_TRY(into.retention.require(dimension::callchain, "a heap's report"));
    if (Access::rows(rows.evlist().evsel(0)).traits.is_estimate)
      into.warnings.add({.kind = WarningKind::estimates});
    const std::uint64_t interval = state_->sampler.interval();
    Access::state(rows.evlist()).info = {
        .period = static_cast<std::int64_t>(interval), .period_type = "space", .period_unit = "bytes"};
    EvselMatcher evsels(*evlist, EvselMatcher::Units::of_one_kind);
    PERFHIST_TRY(
        merge_events(*evlist, rows.evlist(), [&](const Evsel& source) { return &evsels.match(source); }));
  }
  if (clearing.allocated) rows.clear_allocated();
  if (clearing.peak) rows.take_peak();
  state_->tidy();
  return {};
}

}  // namespace PERFHIST_NAMESPACE
