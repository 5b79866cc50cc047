#pragma once
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "perfhist/detail/prefetch.hpp"
#include "perfhist/sample.hpp"

namespace perfhist::detail {

inline std::size_t hash_text(std::string_view text) {
  return absl::HashOf(absl::string_view(text.data(), text.size()));
}

/// Finds the id of a thing that is stored elsewhere, from its hash and a test. Insert-only.
///
/// It probes linearly over ids and their hashes, so a look-up touches one cache line and growth never touches
/// the things themselves. Abseil's tables take two lines, and their growth does not survive `std::bad_alloc`.
class IdIndex {
 public:
  /// The id for which `same(id)` holds, or `kNone`.
  template <typename Same>
  [[gnu::always_inline]] std::uint32_t find(std::size_t hash, const Same& same) const {
    if (slots_.empty()) return kNone;
    const std::uint32_t wanted = shorten(hash);
    for (std::size_t at = home_of(wanted);; at = next(at)) {
      const Slot slot = slots_[at];
      if (slot.id == kNone || (slot.hash == wanted && same(slot.id))) return slot.id;
    }
  }

  /// As `find`, but a missing thing is made by `make()`, which returns its id. If either throws, the index
  /// is unchanged.
  template <typename Same, typename Make>
  std::uint32_t intern(std::size_t hash, const Same& same, const Make& make) {
    const std::uint32_t id = find(hash, same);
    return id != kNone ? id : add(hash, make);
  }

  /// Adds a thing that `find` did not find.
  template <typename Make>
  std::uint32_t add(std::size_t hash, const Make& make) {
    if (size_ >= most()) grow();
    const std::uint32_t id = make();
    place({id, shorten(hash)});
    ++size_;
    return id;
  }

  void prefetch(std::size_t hash) const {
    if (!slots_.empty()) fetch_soon(&slots_[home_of(shorten(hash))]);
  }

  std::size_t size() const { return size_; }
  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }
  /// What it will soon need more.
  std::size_t bytes_due() const { return size_ + 256 >= most() ? bytes() : 0; }

 private:
  struct Slot {
    std::uint32_t id = kNone, hash = 0;
  };

  static std::uint32_t shorten(std::uint64_t hash) {
    return static_cast<std::uint32_t>(hash * 0x9e3779b97f4a7c15 >> 32);
  }
  std::size_t most() const { return slots_.size() / 4 * 3; }
  /// By the top bits, so that growth keeps the order and writes in sequence.
  std::size_t home_of(std::uint32_t hash) const {
    return static_cast<std::size_t>(std::uint64_t{hash} * slots_.size() >> 32);
  }
  std::size_t next(std::size_t at) const { return (at + 1) & (slots_.size() - 1); }

  void place(Slot slot) {
    std::size_t at = home_of(slot.hash);
    while (slots_[at].id != kNone) at = next(at);
    slots_[at] = slot;
  }

  [[gnu::noinline]] void grow() {
    std::vector<Slot> old(std::max<std::size_t>(16, 2 * slots_.size()));
    slots_.swap(old);
    for (const Slot slot : old) {
      if (slot.id != kNone) place(slot);
    }
  }

  std::vector<Slot> slots_;
  std::size_t size_ = 0;
};

}  // namespace perfhist::detail
