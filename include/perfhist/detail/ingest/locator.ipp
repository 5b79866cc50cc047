#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/locator.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::noinline]] PERFHIST_FUNCTION std::size_t Locator::locate(Store& store, const AddressSpace& space,
                                                                std::span<const std::uint64_t> addresses,
                                                                std::uint64_t limit, LocationId* locations) {
  // The members are copied, because the compiler would reload them after each write to `locations`.
  const std::uint64_t tag = space.tag;
  const Slot* slots = slots_.data();
  unsigned shift = shift_;
  std::size_t index = 0;
  for (; index < addresses.size() && addresses[index] < limit; ++index) {
    const std::uint64_t key = addresses[index] ^ tag;
    const Slot slot = slots[key * kSpread >> shift];
    locations[index] = slot.location;
    if (slot.key != key || slot.location == kNoId) [[unlikely]] {
      locations[index] = locate_slowly(store, space, addresses[index]);
      slots = slots_.data();
      shift = shift_;
    }
  }
  return index;
}

PERFHIST_FUNCTION void Locator::forget() {
  std::fill(slots_.begin(), slots_.end(), Slot{});
  last_dso_ = kNoId;
}

[[gnu::noinline]] PERFHIST_FUNCTION Location Locator::location_at(Store& store, const AddressSpace& space,
                                                                  std::uint64_t address) {
  const Map* map = nullptr;
  if (space.maps != nullptr && space.has_returns)
    map = space.maps->find(address - 1);  // The call may end its map.
  const bool is_return = map != nullptr;
  if (space.maps != nullptr && !is_return) map = space.maps->find(address);
  Mode mode = space.mode;
  if (map == nullptr && space.fallback != nullptr) {
    map = space.fallback->find(address);
    mode = map != nullptr ? Mode::kernel : Mode::unknown;
  }
  return map != nullptr
             ? Location(intern_dso(store, map->dso), address - map->bias, mode, kNoSource, is_return)
             : Location(kUnknownDso, address, mode, kNoSource, space.has_returns);
}

[[gnu::noinline]] PERFHIST_FUNCTION LocationId Locator::locate_slowly(Store& store, const AddressSpace& space,
                                                                      std::uint64_t address) {
  const std::uint32_t known = store.tables().locations.size();
  const LocationId location = store.intern(location_at(store, space, address));
  // The cache grows only for a new location, so that a repeated sample never allocates.
  if (to_index(location) == known && std::size_t{known} * 4 > slots_.size() && shift_ > 64 - most_bits_) {
    slots_ = std::vector<Slot>(slots_.size() * 2);
    --shift_;
  }
  slot_of(address ^ space.tag) = {address ^ space.tag, location};
  return location;
}

}  // namespace PERFHIST_NAMESPACE::detail
