#pragma once
#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

#include "perfhist/detail/snapshot/hists_data.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A direct-mapped cache of the entry that a site has in a row class. The rows of several threads take turns,
/// so to remember only each site's latest would not do.
class RecentEntries {
 public:
  explicit RecentEntries(std::size_t wanted = 0)
      : slots_(std::bit_ceil(std::min<std::size_t>(wanted, kMostSlots))) {}

  /// `find()` gives the entry if it is not here.
  template <typename Find>
  [[gnu::always_inline]] EntryId of(std::uint32_t row_class, std::uint32_t site, const Find& find) {
    Slot& slot = slots_[(site + row_class * 0x9e3779b1U) & (slots_.size() - 1)];
    if (slot.site != site || slot.row_class != row_class) [[unlikely]]
      slot = {site, row_class, find()};
    return slot.entry;
  }

 private:
  static constexpr std::size_t kMostSlots = 32768;  // 384 KiB, which fits in a core's L2 cache.

  struct Slot {
    std::uint32_t site = kNone, row_class = kNone;
    EntryId entry = kNone;
  };

  std::vector<Slot> slots_;
};

}  // namespace PERFHIST_NAMESPACE::detail
