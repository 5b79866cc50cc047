#pragma once
#include <absl/container/flat_hash_set.h>
#include <absl/hash/hash.h>
#include <absl/strings/string_view.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "perfhist/sample.hpp"

namespace perfhist::detail {

inline std::size_t hash_text(std::string_view text) {
  return absl::HashOf(absl::string_view(text.data(), text.size()));
}

/// Finds the id of a thing that is stored elsewhere, from its hash and a test. Insert-only.
///
/// Every Abseil table of the library is one of these, because Abseil's own growth does not survive
/// `std::bad_alloc`. This one builds the larger table aside and swaps. Slots keep their hash, so growth
/// never touches the things themselves.
class IdIndex {
 public:
  /// The id for which `same(id)` holds, or `kNone`.
  template <typename Same>
  std::uint32_t find(std::size_t hash, const Same& same) const {
    const auto found = slots_.find(Probe<Same>{shorten(hash), same});
    return found == slots_.end() ? kNone : found->id;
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
    if (is_full()) grow();
    const std::uint32_t id = make();
    slots_.insert(Slot{id, shorten(hash)});
    return id;
  }

  std::size_t size() const { return slots_.size(); }
  std::size_t bytes() const { return slots_.capacity() * (sizeof(Slot) + 1); }
  /// What it will soon need more.
  std::size_t bytes_due() const { return slots_.size() + 256 >= slots_.capacity() * 7 / 8 ? bytes() : 0; }

 private:
  struct Slot {
    std::uint32_t id, hash;
  };
  template <typename Same>
  struct Probe {
    std::uint32_t hash;
    const Same& same;
  };
  struct Hash {
    using is_transparent = void;
    std::size_t operator()(const auto& key) const { return key.hash * std::size_t{0x9e3779b97f4a7c15}; }
  };
  struct Equal {
    using is_transparent = void;
    bool operator()(const Slot& a, const Slot& b) const { return a.id == b.id; }
    template <typename Same>
    bool operator()(const Slot& slot, const Probe<Same>& probe) const {
      return slot.hash == probe.hash && probe.same(slot.id);
    }
  };
  using Slots = absl::flat_hash_set<Slot, Hash, Equal>;

  static std::uint32_t shorten(std::uint64_t hash) { return static_cast<std::uint32_t>(hash ^ hash >> 32); }
  bool is_full() const { return slots_.size() >= slots_.capacity() * 7 / 8; }

  [[gnu::noinline]] void grow() {
    Slots larger(std::max<std::size_t>(15, 2 * slots_.capacity() + 1));
    for (const Slot& slot : slots_) larger.insert(slot);
    slots_.swap(larger);
  }

  Slots slots_;
};

}  // namespace perfhist::detail
