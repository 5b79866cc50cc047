#include "objects/elf/frame_bounds.hpp"

#include <algorithm>
#include <utility>

#include "unwind/frame_entries.hpp"

namespace PERFHIST_NAMESPACE::objects {

FrameBounds::FrameBounds(unwind::Table section) {
  unwind::FrameEntries entries(section);
  while (const std::optional<unwind::FrameEntry> entry = entries.next())
    ranges_.push_back({entry->start, entry->end});
  std::ranges::sort(ranges_, {}, [](const Range& range) { return std::pair(range.start, range.end); });
}

const FrameBounds::Range* FrameBounds::find(std::uint64_t address) const {
  const auto next = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
  return next != ranges_.begin() && address < next[-1].end ? &next[-1] : nullptr;
}

std::optional<std::uint64_t> FrameBounds::start_of(std::uint64_t address) const {
  const Range* range = find(address);
  return range != nullptr ? std::optional(range->start) : std::nullopt;
}

std::uint64_t FrameBounds::end_of(std::uint64_t start) const {
  const Range* range = find(start);
  return range != nullptr ? range->end : start;
}

}  // namespace PERFHIST_NAMESPACE::objects
