#pragma once
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "perfhist/detail/base/id.hpp"
#include "perfhist/detail/base/prefetch.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline std::size_t hash_text(std::string_view text) {
  return absl::HashOf(absl::string_view(text.data(), text.size()));
}

/// Hashes the ids as bytes. Abseil would hash enums one by one, which is several times as slow.
template <AnyId Id>
std::size_t hash_ids(std::span<const Id> ids) {
  return hash_text({reinterpret_cast<const char*>(ids.data()), ids.size_bytes()});
}

/// Finds the id of a record that is stored elsewhere, from its hash and a test for equality. Insert-only.
///
/// Slots hold an id and its hash and are probed linearly, so a look-up touches one cache line and growth
/// never reads the records. Abseil's tables touch two lines, and their growth does not survive
/// `std::bad_alloc`.
template <AnyId Id = std::uint32_t>
class IdIndex {
 public:
  /// The id for which `same(id)` holds, or `kNoId`.
  template <typename Same>
  [[gnu::always_inline]] Id find(std::size_t hash, const Same& same) const {
    if (slots_.empty()) return kNoId;
    const std::uint32_t wanted = shorten(hash);
    for (std::size_t at = home_of(wanted);; at = next(at)) {
      const Slot slot = slots_[at];
      if (slot.id == kNoId || (slot.hash == wanted && same(slot.id))) return slot.id;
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
  Id add(std::size_t hash, const Make& make) {
    if (size_ >= capacity()) grow();
    const Id id = make();
    place({id, shorten(hash)});
    ++size_;
    return id;
  }

  void prefetch(std::size_t hash) const {
    if (!slots_.empty()) fetch_soon(&slots_[home_of(shorten(hash))]);
  }

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }
  /// The bytes that the next growth will add, if it is near; otherwise 0.
  std::size_t bytes_due() const { return size_ + 256 >= capacity() ? bytes() : 0; }

 private:
  struct Slot {
    Id id = kNoId;
    std::uint32_t hash = 0;
  };

  static std::uint32_t shorten(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15 >> 32);
  }

  std::size_t capacity() const { return slots_.size() / 4 * 3; }
  /// The top bits of the hash choose the slot, so growth keeps the slots in order and writes sequentially.
  std::size_t home_of(std::uint32_t hash) const {
    return static_cast<std::size_t>(std::uint64_t{hash} * slots_.size() >> 32);
  }
  std::size_t next(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }

  void place(Slot slot) {
    std::size_t at = home_of(slot.hash);
    while (slots_[at].id != kNoId) at = next(at);
    slots_[at] = slot;
  }

  [[gnu::noinline]] void grow() {
    std::vector<Slot> old(std::max<std::size_t>(16, 2 * slots_.size()));
    slots_.swap(old);
    for (const Slot slot : old) {
      if (slot.id != kNoId) place(slot);
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail
