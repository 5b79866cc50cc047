#include "objects/elf/frame_entries.hpp"

#include <algorithm>
#include <string_view>

namespace PERFHIST_NAMESPACE::objects {
namespace {

/// The parts of a DW_EH_PE_* encoding.
enum Encoding : std::uint8_t { kWidth = 0x07, kSigned = 0x08, kBase = 0x70, kFromItsPlace = 0x10 };

std::uint64_t take_encoded(Bytes& fields, std::uint8_t encoding, std::size_t word_size) {
  const unsigned code = encoding & kWidth;
  const bool is_signed = (encoding & kSigned) != 0;
  if (code == 1) return is_signed ? fields.signed_varint() : fields.varint();
  const std::size_t width = code == 0 ? word_size : std::size_t{1} << std::min(code - 1, 3U);
  return is_signed ? fields.signed_number(width) : fields.number(width);
}

CommonEntry common_entry(Bytes fields, std::size_t word_size) {
  const std::uint8_t version = fields.u8();
  const std::string_view augmentation = fields.text();
  CommonEntry common{fields};
  common.code_factor = fields.varint();
  common.data_factor = fields.signed_varint();
  common.return_column = version == 1 ? fields.u8() : fields.varint();
  common.has_augmentation = augmentation.starts_with('z');
  if (common.has_augmentation) {
    Bytes data = fields.part(fields.varint());
    for (const char letter : augmentation) {
      if (letter == 'R') common.encoding = data.u8();
      if (letter == 'L') data.u8();
      if (letter == 'P') take_encoded(data, data.u8(), word_size);
      common.is_signal |= letter == 'S';
    }
  }
  common.program = fields;
  return common;
}

}  // namespace

std::optional<FrameEntry> FrameEntries::next() {
  while (rest_.size() > 0) {
    const std::uint64_t offset = size_ - rest_.size();
    Bytes entry = rest_.part(rest_.u32());
    const std::uint32_t distance = entry.u32();  // Back to its common entry.
    if (!entry.ok()) break;
    if (distance == 0) {
      commons_.emplace(offset, common_entry(entry, word_size_));
    } else if (const auto common = commons_.find(offset + 4 - distance); common != commons_.end()) {
      const std::uint8_t encoding = common->second.encoding;
      const std::uint64_t start = take_encoded(entry, encoding, word_size_) +
                                  ((encoding & kBase) == kFromItsPlace ? address_ + offset + 8 : 0);
      const std::uint64_t end = start + take_encoded(entry, encoding, word_size_);
      if (!entry.ok() || start >= end || (encoding & kBase) > kFromItsPlace) continue;
      if (common->second.has_augmentation) entry.take(entry.varint());
      return FrameEntry{start, end, entry, &common->second};
    }
  }
  return std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::objects
