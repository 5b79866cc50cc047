#pragma once
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/store/maps.hpp"
#include "perfhist/detail/store/store.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The maps that addresses of one mode are looked up in.
struct AddressSpace {
  AddressSpace(Mode space_mode, const Maps* user, const Maps* kernel)
      : maps(space_mode == Mode::user     ? user
             : space_mode == Mode::kernel ? kernel
                                          : nullptr),
        mode(space_mode),
        tag((maps != nullptr ? maps->version() : 0) +
            (static_cast<std::uint64_t>(mode) + 1) * 0xd6e8feb86659fd93) {}

  /// For the ends of a branch, which do not say their mode: the process's maps, and then the kernel's.
  static AddressSpace any(const Maps* user, const Maps& kernel) {
    AddressSpace space(Mode::user, user, nullptr);
    space.fallback = &kernel;
    space.tag = absl::HashOf(space.tag, kernel.version());
    return space;
  }

  /// The same maps, for return addresses.
  AddressSpace of_returns() const {
    AddressSpace space = *this;
    space.has_returns = true;
    space.tag += 0x2545f4914f6cdd1d;
    return space;
  }

  const Maps* maps;
  const Maps* fallback = nullptr;
  bool has_returns = false;
  Mode mode;
  std::uint64_t tag;  ///< Equal for spaces that give the same answers.
};

/// Turns run-time addresses into locations. This runs for every frame of every sample, so a direct-mapped
/// cache is tried before the maps and the store. The cache starts small and grows with the number of
/// locations.
class Locator {
 public:
  /// Under a memory cap, the cache takes at most a 32nd of `max_bytes`.
  explicit Locator(std::uint64_t max_bytes) {
    while (max_bytes != 0 && most_bits_ > kLeastBits && sizeof(Slot) << most_bits_ > max_bytes / 32)
      --most_bits_;
  }

  LocationId locate(Store& store, const AddressSpace& space, std::uint64_t address) {
    const Slot& slot = slot_of(address ^ space.tag);
    if (slot.key == (address ^ space.tag) && slot.location != kNoId) [[likely]] {
      return slot.location;
    }
    return locate_slowly(store, space, address);
  }

  /// Locates `addresses`, stopping before the first that is `limit` or more. Returns how many it located.
  /// Inlined into its large caller, the loop would run out of registers.
  std::size_t locate(Store& store, const AddressSpace& space, std::span<const std::uint64_t> addresses,
                     std::uint64_t limit, LocationId* locations);

  void prefetch(const AddressSpace& space, std::uint64_t address) {
    prefetch_line(&slot_of(address ^ space.tag));
  }

  /// Call it some time after `prefetch`. If the address is not cached, it starts to fetch what the store will
  /// read. It interns the address's object, so it may throw.
  void prefetch_location(Store& store, const AddressSpace& space, std::uint64_t address) {
    if (slot_of(address ^ space.tag).key != (address ^ space.tag)) [[unlikely]]
      store.prefetch(location_at(store, space, address));
  }

  /// Call it when the store has been replaced.
  void forget();

  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  struct [[gnu::packed, gnu::aligned(4)]] Slot {
    // The address, XORed with its space's tag. Tags are 64-bit hashes, so keys do not collide in practice.
    std::uint64_t key = 0;
    LocationId location = kNoId;
  };
  static constexpr unsigned kLeastBits = 8;
  static constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;

  Slot& slot_of(std::uint64_t key) { return slots_[key * kSpread >> shift_]; }

  DsoId intern_dso(Store& store, const SharedDso& dso) {
    if (last_dso_ == kNoId || &*store.tables().dsos[last_dso_].dso != &*dso) last_dso_ = store.intern(dso);
    return last_dso_;
  }

  Location location_at(Store& store, const AddressSpace& space, std::uint64_t address);
  LocationId locate_slowly(Store& store, const AddressSpace& space, std::uint64_t address);

  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kLeastBits);
  unsigned shift_ = 64 - kLeastBits;
  unsigned most_bits_ = 16;
  DsoId last_dso_ = kNoId;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/locator.ipp"
#endif
