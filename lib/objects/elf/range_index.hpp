#pragma once
#include <absl/container/inlined_vector.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::objects {

struct Range {
  std::uint64_t start = 0, end = 0;

  bool covers(std::uint64_t address) const { return start <= address && address < end; }
};

/// Things by the addresses that they cover. They overlap where a linker has folded code.
template <typename Thing>
class RangeIndex {
 public:
  struct Item {
    Range range;
    Thing thing;
    std::uint64_t reach =
        0;  ///< The highest end of this one and all before it. Until `sort`, its rank in a tie.
  };
  using Found = absl::InlinedVector<const Item*, 2>;

  void add(Range range, Thing thing) { items_.push_back({range, thing, ~items_.size()}); }

  /// Call it after the last `add`.
  void sort() {
    std::ranges::sort(items_, {}, [](const Item& item) { return std::pair(item.range.start, item.reach); });
    std::uint64_t reach = 0;
    for (Item& item : items_) item.reach = reach = std::max(reach, item.range.end);
  }

  /// Those that start nearest come first, and then those that were added first.
  Found find(std::uint64_t address) const {
    constexpr std::size_t kMostFound = 8, kMostTried = 4096;
    auto at =
        std::ranges::upper_bound(items_, address, {}, [](const Item& item) { return item.range.start; });
    Found found;
    for (std::size_t nr_tried = 0;
         nr_tried < kMostTried && found.size() < kMostFound && at != items_.begin() && at[-1].reach > address;
         ++nr_tried) {
      --at;
      if (address < at->range.end) found.push_back(&*at);
    }
    return found;
  }

 private:
  std::vector<Item> items_;
};

}  // namespace PERFHIST_NAMESPACE::objects
