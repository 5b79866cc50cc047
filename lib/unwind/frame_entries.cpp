#include "unwind/frame_entries.hpp"

#include <algorithm>
#include <array>

namespace PERFHIST_NAMESPACE::unwind {
namespace {

/// The parts of a DW_EH_PE_* encoding.
enum Encoding : std::uint8_t { kWidth = 0x07, kSigned = 0x08, kBase = 0x70, kFromItsPlace = 0x10 };

/// It bounds the time that a damaged entry can take.
constexpr std::uint64_t kLargestEntry = std::uint64_t{4} << 20;

std::uint64_t take_encoded(Fields& fields, std::uint8_t encoding) {
  const unsigned code = encoding & kWidth;
  const std::uint64_t base = (encoding & kBase) == kFromItsPlace ? fields.address() : 0;
  const std::size_t width = code == 0 ? fields.table().word_size() : std::size_t{1} << std::min(code - 1, 3U);
  const bool is_signed = (encoding & kSigned) != 0;
  return base + (code == 1 ? fields.varint(is_signed) : fields.number(width, is_signed));
}

/// Takes an entry's length, and returns what follows that.
Fields take_entry(Fields& rest, std::size_t& offset_size) {
  const std::uint64_t length = rest.number(4);
  offset_size = length == UINT32_MAX ? 8 : 4;
  return rest.part(length == UINT32_MAX ? rest.number(8) : length);
}

/// An entry's fields after its id. `common` is the address of its common entry, or nothing if it is one.
Fields open_entry(Table& table, std::uint64_t address, Section section,
                  std::optional<std::uint64_t>& common) {
  Fields rest(table, address, kLargestEntry);
  std::size_t offset_size = 0;
  Fields entry = take_entry(rest, offset_size);
  const std::uint64_t place = entry.address();
  const bool is_debug = section == Section::debug_frame;
  const std::uint64_t id = entry.number(is_debug ? offset_size : 4, true);
  common = id == (is_debug ? UINT64_MAX : 0) ? std::nullopt
                                             : std::optional(is_debug ? table.start() + id : place - id);
  return entry;
}

std::optional<CommonEntry> common_entry_at(Table& table, std::uint64_t address, Section section) {
  std::optional<std::uint64_t> own_common;
  Fields fields = open_entry(table, address, section, own_common);
  const std::uint8_t version = fields.u8();
  std::array<std::uint8_t, 8> augmentation{};
  for (std::uint8_t& letter : augmentation) {
    letter = fields.u8();
    if (letter == 0) break;
  }
  if (own_common || augmentation.back() != 0 || (augmentation[0] != 0 && augmentation[0] != 'z'))
    return std::nullopt;
  if (version >= 4) fields.part(2);  // The sizes of an address and of a segment selector.
  CommonEntry common{fields};
  common.code_factor = fields.varint();
  common.data_factor = fields.varint(true);
  common.return_column = version == 1 ? fields.u8() : fields.varint();
  common.has_augmentation = augmentation[0] == 'z';
  Fields data = fields.part(common.has_augmentation ? fields.varint() : 0);
  for (const std::uint8_t letter : augmentation) {
    if (letter == 'R') common.encoding = data.u8();
    if (letter == 'L') data.u8();
    if (letter == 'P') take_encoded(data, data.u8());
    common.is_signal |= letter == 'S';
  }
  common.program = fields;
  return fields.ok() ? std::optional(common) : std::nullopt;
}

}  // namespace

std::optional<FrameEntry> entry_at(Table& table, std::uint64_t address, Section section) {
  std::optional<std::uint64_t> place;
  Fields fields = open_entry(table, address, section, place);
  const std::optional<CommonEntry> common =
      place && fields.ok() ? common_entry_at(table, *place, section) : std::nullopt;
  if (!common || (common->encoding & kBase) > kFromItsPlace) return std::nullopt;
  const std::uint64_t start = take_encoded(fields, common->encoding);
  const std::uint64_t end = start + take_encoded(fields, common->encoding & (kWidth | kSigned));
  if (common->has_augmentation) fields.part(fields.varint());
  if (!fields.ok() || start >= end) return std::nullopt;
  return FrameEntry{address, start, end, fields, *common};
}

std::optional<FrameEntry> FrameEntries::next() {
  while (rest_.left() > 0) {
    const std::uint64_t address = rest_.address();
    std::size_t offset_size = 0;
    const bool is_empty = take_entry(rest_, offset_size).left() == 0;
    if (!rest_.ok() || (is_empty && section_ == Section::eh_frame)) break;
    if (std::optional<FrameEntry> entry = entry_at(rest_.table(), address, section_)) return entry;
  }
  return std::nullopt;
}

FrameIndex::FrameIndex(Table& table, std::uint64_t header) : address(header) {
  constexpr std::uint8_t kPairsOfOffsets =
      0x3b;  // DW_EH_PE_datarel | DW_EH_PE_sdata4, which all linkers write.
  Fields fields(table, address, UINT32_MAX);
  const std::uint8_t version = fields.u8(), of_frames = fields.u8(), of_size = fields.u8(),
                     of_rows = fields.u8();
  if (version != 1) return;
  frames = take_encoded(fields, of_frames);
  const std::uint64_t count = take_encoded(fields, of_size);
  rows = fields.address();
  if (fields.ok() && of_rows == kPairsOfOffsets && count <= UINT32_MAX) size = count;
}

std::optional<std::uint64_t> FrameIndex::find(Table& table, std::uint64_t code) const {
  const auto cell = [&](std::uint64_t row, std::uint64_t column) {
    return address + Fields(table, rows + 8 * row + 4 * column, 4).number(4, true);
  };
  std::uint64_t low = 0;
  for (std::uint64_t high = size; low < high;) {
    const std::uint64_t middle = (low + high) / 2;
    if (cell(middle, 0) <= code) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low != 0 ? std::optional(cell(low - 1, 1)) : std::nullopt;
}

}  // namespace PERFHIST_NAMESPACE::unwind
