#include "objects/elf/frame_bounds.hpp"

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// The parts of a DW_EH_PE_* encoding.
enum Encoding : std::uint8_t { kWidth = 0x07, kSigned = 0x08, kBase = 0x70, kFromItsPlace = 0x10 };

std::uint64_t take_encoded(Bytes& fields, std::uint8_t encoding, std::size_t word_size) {
  const unsigned code = encoding & kWidth;
  if (code == 1) return fields.varint();
  const std::size_t width = code == 0 ? word_size : std::size_t{1} << std::min(code - 1, 3U);
  const std::uint64_t sign = (encoding & kSigned) != 0 ? std::uint64_t{1} << (8 * width - 1) : 0;
  return (fields.number(width) ^ sign) - sign;
}

/// How the entries of a common information entry encode addresses.
std::uint8_t encoding_of(Bytes common, std::size_t word_size) {
  const std::uint8_t version = common.u8();
  const std::string_view augmentation = common.text();
  if (!augmentation.starts_with('z')) return 0;
  common.varint();                               // code alignment
  common.varint();                               // data alignment
  version == 1 ? common.u8() : common.varint();  // return address column
  common.varint();                               // the size of what follows
  for (const char letter : augmentation) {
    if (letter == 'R') return common.u8();
    if (letter == 'L') common.u8();
    if (letter == 'P') take_encoded(common, common.u8(), word_size);
  }
  return 0;
}

}  // namespace

FrameBounds::FrameBounds(Bytes section, std::uint64_t address, std::size_t word_size) {
  const std::size_t size = section.size();
  std::map<std::uint64_t, std::uint8_t> encodings;  // By the offset of their entry.
  while (section.size() > 0) {
    const std::uint64_t offset = size - section.size();
    Bytes entry = section.part(section.u32());
    const std::uint32_t distance = entry.u32();  // Back to its common entry.
    if (!entry.ok()) break;
    if (distance == 0) {
      encodings[offset] = encoding_of(entry, word_size);
    } else if (const auto common = encodings.find(offset + 4 - distance); common != encodings.end()) {
      const std::uint8_t encoding = common->second;
      const std::uint64_t start = take_encoded(entry, encoding, word_size) +
                                  ((encoding & kBase) == kFromItsPlace ? address + offset + 8 : 0);
      const std::uint64_t end = start + take_encoded(entry, encoding, word_size);
      if (entry.ok() && start < end && (encoding & kBase) <= kFromItsPlace) ranges_.push_back({start, end});
    }
  }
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
