#pragma once
#include <cstdint>
#include <vector>

#include "perfhist/detail/store.hpp"
#include "perfhist/maps.hpp"

namespace perfhist::detail {

/// The maps that addresses of one mode are looked up in.
struct AddressSpace {
  AddressSpace(Mode space_mode, const Maps* user, const Maps* kernel)
      : maps(space_mode == Mode::user     ? user
             : space_mode == Mode::kernel ? kernel
                                          : nullptr),
        mode(space_mode),
        tag((maps != nullptr ? maps->version() : 0) ^ static_cast<std::uint64_t>(mode)) {}

  /// For the ends of a branch, which do not say their mode: the process's maps, and then the kernel's.
  static AddressSpace any(const Maps* user, const Maps& kernel) {
    AddressSpace space(Mode::user, user, nullptr);
    space.fallback = &kernel;
    space.tag = absl::HashOf(space.tag, kernel.version());
    return space;
  }

  const Maps* maps;
  const Maps* fallback = nullptr;
  Mode mode;
  std::uint64_t tag;  ///< Equal for spaces that give the same answers.
};

/// Turns run-time addresses into locations. This runs for every frame of every sample, so a direct-mapped
/// cache stands before the maps and the store. It starts small and grows with its misses.
class Locator {
 public:
  /// Under a memory cap it takes at most a 32nd.
  explicit Locator(std::uint64_t max_bytes) {
    while (max_bytes != 0 && most_bits_ > kLeastBits && sizeof(Slot) << most_bits_ > max_bytes / 32)
      --most_bits_;
  }
  LocationId locate(Store& store, const AddressSpace& space, std::uint64_t address) {
    const Slot& slot = slot_of(space, address);
    if (slot.address == address && slot.tag == space.tag && slot.location != kNone) [[likely]] {
      return slot.location;
    }
    return locate_slowly(store, space, address);
  }

  /// For when location ids change.
  void forget() { std::fill(slots_.begin(), slots_.end(), Slot{}); }

  std::size_t bytes() const { return slots_.size() * sizeof(Slot); }

 private:
  struct Slot {
    std::uint64_t address = 0;
    std::uint64_t tag = 0;
    LocationId location = kNone;
  };
  static constexpr unsigned kLeastBits = 8;

  Slot& slot_of(const AddressSpace& space, std::uint64_t address) {
    return slots_[((address ^ space.tag) * 0x9e3779b97f4a7c15) >> shift_];
  }

  [[gnu::noinline]] LocationId locate_slowly(Store& store, const AddressSpace& space, std::uint64_t address) {
    const Map* map = space.maps != nullptr ? space.maps->find(address) : nullptr;
    Mode mode = space.mode;
    if (map == nullptr && space.fallback != nullptr) {
      map = space.fallback->find(address);
      mode = map != nullptr ? Mode::kernel : Mode::unknown;
    }
    const std::uint32_t known = store.tables().locations.size();
    const LocationId location =
        store.intern(map != nullptr ? Location(store.intern(map->dso), address - map->bias, mode)
                                    : Location(kUnknownDso, address, mode));
    // Growing only for a new location keeps a repeated sample from allocating.
    if (location == known && std::size_t{known} * 4 > slots_.size() && shift_ > 64 - most_bits_) {
      slots_ = std::vector<Slot>(slots_.size() * 2);
      --shift_;
    }
    slot_of(space, address) = {address, space.tag, location};
    return location;
  }

  std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << kLeastBits);
  unsigned shift_ = 64 - kLeastBits;
  unsigned most_bits_ = 15;
};

}  // namespace perfhist::detail
