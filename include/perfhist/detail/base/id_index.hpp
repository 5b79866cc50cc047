#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "perfhist/detail/base/absl_text.hpp"
#include "perfhist/detail/base/id.hpp"
#include "perfhist/detail/base/prefetch.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline std::size_t hash_text(std::string_view text) { return absl::HashOf(to_absl(text)); }

/// Hashes the ids as bytes. Abseil would hash enums one by one, which is several times as slow.
template <AnyId Id>
std::size_t hash_ids(std::span<const Id> ids) {
  return hash_text({reinterpret_cast<const char*>(ids.data()), ids.size_bytes()});
}

/// Finds the id of a record that is stored elsewhere, from its hash and a test for equality. Insert-only.
///
/// Slots hold an id and its hash and are probed linearly, so a look-up touches one cache line and growth
/// never reads the records. Abseil's tables touch two lines, and their growth does not survive
/// `std::bad_alloc`. A large index is 64 tables that each grow by themselves, so that no one add stalls for
/// long. A slot may also hold a `Rest`, which must be equal too.
template <AnyId Id = std::uint32_t, typename Rest = std::monostate>
class IdIndex {
 public:
  IdIndex() = default;

  /// With room for about `size` ids.
  explicit IdIndex(std::size_t size) {
    const std::uint32_t nr_tables = size == 0 ? 0 : size < kMostOfOneTable / 2 ? 1 : kNrTables;
    tables_.reserve(nr_tables);
    while (tables_.size() < nr_tables)
      nr_slots_ += tables_.emplace_back(slots_for(size / nr_tables)).slots.size();
    table_mask_ = std::max(nr_tables, 1U) - 1;
  }

  /// The id for which `same(id)` holds, or `kNoId`.
  template <typename Same>
  [[gnu::always_inline]] Id find(std::size_t hash, const Same& same, Rest rest = {}) const {
    if (tables_.empty()) return kNoId;
    const std::uint32_t wanted = shorten(hash);
    const Table& table = tables_[wanted & table_mask_];
    for (std::size_t at = table.home_of(wanted);; at = (at + 1) & table.mask) {
      const Slot slot = table.slots[at];
      if (slot.id == kNoId || (slot.hash == wanted && slot.rest == rest && same(slot.id))) return slot.id;
    }
  }

  /// As `find`, but `make()` stores a missing record and returns its id. If either callback throws, the index
  /// is unchanged.
  template <typename Same, typename Make>
  Id intern(std::size_t hash, const Same& same, const Make& make) {
    const Id id = find(hash, same);
    return id != kNoId ? id : add(hash, make);
  }

  /// Adds a record that `find` did not find.
  template <typename Make>
  Id add(std::size_t hash, const Make& make, Rest rest = {}) {
    const std::uint32_t wanted = shorten(hash);
    if (tables_.empty() || tables_[wanted & table_mask_].is_full()) grow(wanted);
    const Id id = make();
    tables_[wanted & table_mask_].place({id, wanted, rest});
    ++size_;
    return id;
  }

  /// For a cache: forgets some ids if need be, so that to add `hash` allocates nothing. Returns false if the
  /// index has no slots yet.
  bool forget_for(std::size_t hash) {
    if (tables_.empty()) return false;
    if (Table& table = tables_[shorten(hash) & table_mask_]; table.is_full()) {
      std::fill(table.slots.begin(), table.slots.end(), Slot());
      size_ -= std::exchange(table.size, 0);
    }
    return true;
  }

  void prefetch(std::size_t hash) const {
    if (tables_.empty()) return;
    const Table& table = tables_[shorten(hash) & table_mask_];
    prefetch_line(&table.slots[table.home_of(shorten(hash))]);
  }

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return nr_slots_ * sizeof(Slot); }
  /// The bytes that the next growth will add, if it is near; otherwise 0.
  std::size_t bytes_due() const {
    if (tables_.size() > 1) return bytes() / tables_.size();
    return size_ + 256 >= nr_slots_ / 4 * 3 ? bytes() : 0;
  }

 private:
  static constexpr std::size_t kLeastSlots = 16, kMostOfOneTable = 16384;
  static constexpr std::uint32_t kNrTables = 64;

  struct Slot {
    Id id = kNoId;
    std::uint32_t hash = 0;
    [[no_unique_address]] Rest rest = {};
  };

  static std::size_t slots_for(std::size_t size) { return std::bit_ceil(size * 3 / 2 + kLeastSlots); }

  static std::uint32_t shorten(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15 >> 32);
  }

  struct Table {
    explicit Table(std::size_t nr_slots) : slots(nr_slots), mask(nr_slots - 1) {}

    bool is_full() const { return size >= slots.size() / 4 * 3; }
    /// The top bits of the hash choose the slot, so growth keeps the slots in order and writes sequentially.
    std::size_t home_of(std::uint32_t hash) const {
      return static_cast<std::size_t>(std::uint64_t{hash} * (mask + 1) >> 32);
    }

    void place(Slot slot) {
      std::size_t at = home_of(slot.hash);
      while (slots[at].id != kNoId) at = (at + 1) & mask;
      slots[at] = slot;
      ++size;
    }

    std::vector<Slot> slots;
    std::size_t mask, size = 0;
  };

  /// Makes room for `hash`. Changes nothing if it throws.
  [[gnu::noinline]] void grow(std::uint32_t hash) {
    if (tables_.empty()) {
      tables_.emplace_back(kLeastSlots);
      nr_slots_ = kLeastSlots;
    } else if (tables_.size() == 1 && nr_slots_ == kMostOfOneTable) {
      split();
    } else {
      Table& table = tables_[hash & table_mask_];
      Table larger(2 * table.slots.size());
      for (const Slot slot : table.slots) {
        if (slot.id != kNoId) larger.place(slot);
      }
      nr_slots_ += table.slots.size();
      table = std::move(larger);
    }
  }

  void split() {
    std::array<std::size_t, kNrTables> sizes{};
    for (const Slot slot : tables_[0].slots) sizes[slot.hash % kNrTables] += slot.id != kNoId;
    std::vector<Table> tables;
    tables.reserve(kNrTables);
    std::size_t nr_slots = 0;
    for (const std::size_t size : sizes) nr_slots += tables.emplace_back(slots_for(size)).slots.size();
    for (const Slot slot : tables_[0].slots) {
      if (slot.id != kNoId) tables[slot.hash % kNrTables].place(slot);
    }
    tables_ = std::move(tables);
    table_mask_ = kNrTables - 1;
    nr_slots_ = nr_slots;
  }

  std::vector<Table> tables_;
  std::uint32_t table_mask_ = 0;
  std::size_t nr_slots_ = 0;
  std::size_t size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
