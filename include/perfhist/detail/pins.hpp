#pragma once
#include <absl/hash/hash.h>

#include <chrono>
#include <cstdint>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/prefetch.hpp"
#include "perfhist/sample.hpp"
#include "perfhist/status.hpp"

namespace perfhist::detail {

/// The ids that a host holds. Each is a slot and the generation that the slot had when it was handed out.
/// Generations start at a random number, so another evlist's id is as stale as a released one.
class Pins {
 public:
  enum class Kind : std::uint8_t { stack, context };
  struct Pin {
    std::uint32_t generation = 0;
    std::uint32_t target = kNone;  ///< An id of the store, or in a free slot the next free one.
    std::uint64_t holders = 0;
    mutable std::uint32_t row = kNone;  ///< A stack's latest row, as a guess.
    std::int32_t pid = 0;               ///< A context's. It selects the maps even if threads are not kept.
    Kind kind = Kind::stack;
    bool has_callchain = false;
  };

  /// `wanted` has the kind, the target and what goes with it.
  InternedId pin(const Pin& wanted) {
    if (free_ == kNone) {
      slots_.emplace_back();
      free_ = static_cast<std::uint32_t>(slots_.size() - 1);
    }
    const auto [found, is_new] = slot_of_.try_emplace(key(wanted), free_);
    Pin& slot = slots_[found->second];
    if (is_new) {
      free_ = std::exchange(slot, wanted).target;
      slot.generation = next_generation_++;
    }
    ++slot.holders;
    slot.has_callchain |= wanted.has_callchain;
    return InternedId{std::uint64_t{slot.generation} << 32 | (found->second + 1)};
  }

  /// Null if `id` is not a live one of that kind.
  const Pin* find(std::uint64_t id, Kind kind) const {
    return is_live(id) && slots_[index_of(id)].kind == kind ? &slots_[index_of(id)] : nullptr;
  }

  void prefetch(std::uint64_t id) const {
    if (index_of(id) < slots_.size()) fetch_soon(&slots_[index_of(id)]);
  }

  Status release(std::uint64_t id) {
    if (!is_live(id)) return stale();
    Pin& slot = slots_[index_of(id)];
    if (--slot.holders > 0) return {};
    slot_of_.erase(key(slot));
    slot.target = std::exchange(free_, index_of(id));
    ++nr_released_;
    return {};
  }

  [[gnu::cold, gnu::noinline]] static Status stale() {
    return {ErrorCode::invalid, "the id was released, is another evlist's, or is of the wrong kind"};
  }

  /// The same ids, for the store that `move(kind, target)` has moved their targets to.
  template <typename Move>
  Pins moved(const Move& move) const {
    Pins copy = *this;
    copy.slot_of_.clear();
    copy.nr_released_ = 0;
    for (std::uint32_t index = 0; index < slots_.size(); ++index) {
      Pin& slot = copy.slots_[index];
      if (slot.holders == 0) continue;
      slot.target = move(slot.kind, slot.target);
      copy.slot_of_.emplace(key(slot), index);
    }
    return copy;
  }

  std::size_t size() const { return slot_of_.size(); }
  /// Since the last move.
  std::size_t nr_released() const { return nr_released_; }
  std::size_t bytes() const { return slots_.capacity() * sizeof(Pin) + slot_of_.size() * kBytesPerMapNode; }

 private:
  static constexpr std::size_t kBytesPerMapNode = 56;
  using Key = std::tuple<Kind, std::uint32_t, std::int32_t>;
  static Key key(const Pin& pin) { return {pin.kind, pin.target, pin.pid}; }
  static std::uint32_t index_of(std::uint64_t id) { return static_cast<std::uint32_t>(id) - 1; }

  bool is_live(std::uint64_t id) const {
    const std::uint32_t index = index_of(id);
    return index < slots_.size() && slots_[index].holders > 0 && slots_[index].generation == id >> 32;
  }

  std::vector<Pin> slots_;
  std::unordered_map<Key, std::uint32_t, absl::Hash<Key>> slot_of_;
  std::uint32_t free_ = kNone;
  std::size_t nr_released_ = 0;
  std::uint32_t next_generation_ = static_cast<std::uint32_t>(
      absl::HashOf(this, std::chrono::steady_clock::now().time_since_epoch().count()));
};

}  // namespace perfhist::detail
