// Heap profiles: what was allocated, what is in use, and what was at the peak.
#pragma once
#include <cstdint>
#include <functional>
#include <memory>

#include "perfhist/detail/heap/pointer_table.hpp"
#include "perfhist/evlist.hpp"

namespace PERFHIST_NAMESPACE {

class Heap;
struct Allocation;

namespace detail {
struct HeapState;

/// Holds a heap's lock, unless the thread has it already: then the call has come back through a hook. As
/// `malloc` and `free` do, it leaves errno alone and lets no thread be cancelled.
class HeapTurn {
 public:
  explicit HeapTurn(Heap& heap) noexcept;
  HeapTurn(const HeapTurn&) = delete;
  HeapTurn& operator=(const HeapTurn&) = delete;
  ~HeapTurn();

  bool is_nested() const { return state_ == nullptr; }
  /// As `Heap::add`.
  Status add(const Allocation& allocation, const Sample& where) const;

 private:
  HeapState* state_;
  int errno_ = 0, cancel_state_ = 0;
};
}  // namespace detail

struct HeapOptions {
  /// The mean number of bytes between samples, at most 2^40. 1 takes every allocation.
  std::uint64_t interval = std::uint64_t{512} << 10;
  std::uint64_t seed = 0;  ///< For the same choice of samples in each run. 0 draws one.
  /// A cap on its stacks, or 0. Those that hold nothing go first; past it, a new one counts as `[overflow]`.
  std::uint64_t max_bytes = 0;
  /// For windows and timelines. Its oldest part goes at 64 MiB, or a quarter of the cap.
  bool time_log = false;
  /// Null, or `kNrMarks` bytes of zeros that outlive the heap, for a free that cannot afford a call: while
  /// `marks[address / 16 % kNrMarks]` is 0, nothing at that address is sampled. Load it atomically.
  std::uint8_t* marks = nullptr;
  static constexpr std::size_t kNrMarks = detail::PointerTable::kNrMarks;
};

struct Allocation {
  std::uint64_t address = 0;  ///< Any number that names it until it is freed. With 0, nothing is added.
  std::uint64_t size = 0;
  /// From a host that samples by itself: the bytes that it stands for, at least `size`. With 0,
  /// `should_sample` has chosen it.
  std::uint64_t weight = 0;
};

/// What `Heap::report` starts afresh. What is in use always stays.
struct HeapClearing {
  bool allocated = false;  ///< Also the time log.
  bool peak = false;
};

/// The live set of an allocator. Any threads may call it at once. What it allocates itself is left out, even
/// if that comes back through a hook, and a forked child finds it whole.
///
/// Stacks that hold nothing keep what they have allocated for as long as they take under 64 MiB, or a quarter
/// of the cap. Past that, the smallest are summed as `[freed stacks]`.
class Heap {
 public:
  /// The symbolizer only identifies and holds mapped files. Names are looked up by the evlist of a report.
  static Result<std::unique_ptr<Heap>> create(const HeapOptions& options = {},
                                              std::unique_ptr<Symbolizer> symbolizer = nullptr);
  Heap(const Heap&) = delete;
  Heap& operator=(const Heap&) = delete;
  ~Heap();

  /// Whether to `add` an allocation. Each thread keeps a `countdown` for this heap, which starts at 0. It
  /// takes no lock.
  bool should_sample(std::uint64_t& countdown, std::uint64_t size) noexcept {
    if (size >= countdown) [[unlikely]]
      return decide(countdown, size);
    countdown -= size;
    return false;
  }

  /// Call it after the allocation. `where` has its stack and context, and no branches or ids; its weight is
  /// not read, and a time of 0 is now on CLOCK_MONOTONIC. One that is still live at that address counts as
  /// freed.
  Status add(const Allocation& allocation, const Sample& where);

  /// Call it before each free, sampled or not. For one that was not, it takes no lock.
  void remove(std::uint64_t address, std::uint64_t time = 0) noexcept {
    if (!blocks_.surely_lacks(address)) [[unlikely]]
      remove_sampled(address, time);
  }

  /// For an arena that frees all at once. It passes over every sampled allocation that is live.
  void remove_range(std::uint64_t start, std::uint64_t size, std::uint64_t time = 0) noexcept;

  /// For a collector that moves an object. Returns whether that was sampled. Around a `realloc`, move the old
  /// block to a spare number first, as another thread may get its address; then remove that, or move it back.
  bool move(std::uint64_t from, std::uint64_t to) noexcept {
    return !blocks_.surely_lacks(from) && move_sampled(from, to);
  }

  /// Calls `change` with the evlist that places the heap's addresses, to add or remove mappings and nothing
  /// else.
  Status change_mappings(const std::function<Status(Evlist&)>& change);

  /// Adds the events `alloc_objects`, `alloc_space`, `inuse_objects`, `inuse_space` and `peak_space` to an
  /// evlist, as `merge` would, and in the same step clears what is asked. Give it a new or reset one each
  /// time. With null it only clears. Sampled allocations wait for it.
  Status report(Evlist* evlist, HeapClearing clearing = {});

 private:
  friend class detail::HeapTurn;
  Heap(const HeapOptions& options, std::unique_ptr<Symbolizer> symbolizer);
  bool decide(std::uint64_t& countdown, std::uint64_t size) noexcept;
  void remove_sampled(std::uint64_t address, std::uint64_t time) noexcept;
  bool move_sampled(std::uint64_t from, std::uint64_t to) noexcept;

  detail::PointerTable blocks_;
  std::unique_ptr<detail::HeapState> state_;
};

}  // namespace PERFHIST_NAMESPACE

#ifndef PERFHIST_COMPILED
#include "perfhist/impl/heap.ipp"
#endif
