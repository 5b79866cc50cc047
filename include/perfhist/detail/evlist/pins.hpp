#pragma once
#include <absl/hash/hash.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/ingest/importer.hpp"
#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The ids that a host holds. Each is a slot, and the generation that the slot had when it was handed out.
/// Generations start at a random number, so an id of another evlist is refused like a released one.
class Pins {
 public:
  enum class Kind : std::uint8_t { stack, context, frame };

  struct Pin {
    static Pin of(StackId stack, bool has_callchain) {
      return {.target = to_index(stack), .kind = Kind::stack, .has_callchain = has_callchain};
    }
    static Pin of(ContextId context, std::int32_t pid) {
      return {.target = to_index(context), .pid = pid, .kind = Kind::context};
    }
    static Pin of(LocationId frame) { return {.target = to_index(frame), .kind = Kind::frame}; }
    LocationId location() const { return LocationId{target}; }
    StackId stack() const { return StackId{target}; }
    ContextId context() const { return ContextId{target}; }

    std::uint32_t generation = 0;
    std::uint32_t target = kNone;  ///< What it holds. In a free slot, the next free slot.
    std::uint64_t holders = 0;
    mutable RowId row = kNoId;  ///< For a stack: the row that it last added to, as a guess at the next.
    std::int32_t pid = 0;       ///< For a context: selects the maps, even if threads are not kept.
    Kind kind = Kind::stack;
    bool has_callchain = false;
  };

  /// `wanted` comes from `Pin::of`.
  InternedId pin(const Pin& wanted);

  /// Null if `id` is not a live one of that kind.
  const Pin* find(InternedId id, Kind kind) const {
    return is_live(id) && slots_[slot_index(id)].kind == kind ? &slots_[slot_index(id)] : nullptr;
  }

  void prefetch(InternedId id) const {
    if (slot_index(id) < slots_.size()) prefetch_line(&slots_[slot_index(id)]);
  }

  Status release(InternedId id);

  [[gnu::cold]] static Status stale();

  /// A copy with the same ids, whose targets `importer` has copied to a new store.
  Pins moved(Importer& importer) const;

  std::size_t size() const { return slot_of_.size(); }
  /// How many slots were freed since the store was last replaced.
  std::size_t nr_released() const { return nr_released_; }
  /// Since the start. While it stays the same, so does what each id of a frame means.
  std::uint64_t nr_frames_released() const { return nr_frames_released_; }
  std::size_t bytes() const { return slots_.capacity() * sizeof(Pin) + slot_of_.size() * kBytesPerMapNode; }

 private:
  static constexpr std::size_t kBytesPerMapNode = 56;
  using Key = std::tuple<Kind, std::uint32_t, std::int32_t>;
  static Key key(const Pin& pin) { return {pin.kind, pin.target, pin.pid}; }
  static std::uint32_t slot_index(InternedId id) { return static_cast<std::uint32_t>(id) - 1; }

  bool is_live(InternedId id) const {
    const std::uint32_t index = slot_index(id);
    return index < slots_.size() && slots_[index].holders > 0 &&
           slots_[index].generation == static_cast<std::uint64_t>(id) >> 32;
  }

  std::vector<Pin> slots_;
  std::unordered_map<Key, std::uint32_t, absl::Hash<Key>> slot_of_;
  std::uint32_t free_ = kNone;
  std::size_t nr_released_ = 0;
  std::uint64_t nr_frames_released_ = 0;
  std::uint32_t next_generation_ = static_cast<std::uint32_t>(
      absl::HashOf(this, std::chrono::steady_clock::now().time_since_epoch().count()));
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/evlist/pins.ipp"
#endif
