// How DWARF encodes values, in entries and in the headers of line tables alike.
#pragma once
#include <dwarf.h>

#include <cstdint>
#include <string_view>

#include "objects/base/bytes.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

struct Encoding {
  std::uint16_t version = 0;
  std::uint8_t address_size = 0, offset_size = 4;
};

/// False if an entry has no such attribute.
struct Value {
  std::uint64_t form = 0;
  std::uint64_t number = 0;     ///< A constant, address, offset or index, as its form says.
  std::string_view bytes = {};  ///< Of a string or a block that is stored in place.

  explicit operator bool() const { return form != 0; }
};

/// The length that starts a unit or a table. It also tells the size of their offsets.
inline std::uint64_t take_length(Bytes& fields, Encoding& encoding) {
  const std::uint32_t length = fields.u32();
  encoding.offset_size = length == UINT32_MAX ? 8 : 4;
  return length == UINT32_MAX ? fields.u64() : length;
}

inline constexpr std::size_t kSizeVaries = SIZE_MAX;

inline std::size_t size_of_form(std::uint64_t form, Encoding encoding) {
  switch (form) {
    case DW_FORM_flag_present:
    case DW_FORM_implicit_const: return 0;
    case DW_FORM_data1:
    case DW_FORM_flag:
    case DW_FORM_ref1:
    case DW_FORM_strx1:
    case DW_FORM_addrx1: return 1;
    case DW_FORM_data2:
    case DW_FORM_ref2:
    case DW_FORM_strx2:
    case DW_FORM_addrx2: return 2;
    case DW_FORM_strx3:
    case DW_FORM_addrx3: return 3;
    case DW_FORM_data4:
    case DW_FORM_ref4:
    case DW_FORM_ref_sup4:
    case DW_FORM_strx4:
    case DW_FORM_addrx4: return 4;
    case DW_FORM_data8:
    case DW_FORM_ref8:
    case DW_FORM_ref_sig8:
    case DW_FORM_ref_sup8: return 8;
    case DW_FORM_data16: return 16;
    case DW_FORM_addr: return encoding.address_size;
    case DW_FORM_ref_addr: return encoding.version == 2 ? encoding.address_size : encoding.offset_size;
    case DW_FORM_strp:
    case DW_FORM_line_strp:
    case DW_FORM_strp_sup:
    case DW_FORM_sec_offset:
    case DW_FORM_GNU_ref_alt:
    case DW_FORM_GNU_strp_alt: return encoding.offset_size;
    default: return kSizeVaries;
  }
}

/// An unknown form ends `fields`.
inline Value take_value(Bytes& fields, std::uint64_t form, Encoding encoding) {
  if (form == DW_FORM_indirect) form = fields.varint();
  if (const std::size_t size = size_of_form(form, encoding); size != kSizeVaries)
    return size <= 8 ? Value{form, fields.number(size)} : Value{form, 0, fields.take(size)};
  switch (form) {
    case DW_FORM_string: return {form, 0, fields.text()};
    case DW_FORM_block1: return {form, 0, fields.take(fields.number(1))};
    case DW_FORM_block2: return {form, 0, fields.take(fields.number(2))};
    case DW_FORM_block4: return {form, 0, fields.take(fields.number(4))};
    case DW_FORM_block:
    case DW_FORM_exprloc: return {form, 0, fields.take(fields.varint())};
    case DW_FORM_sdata: return {form, fields.signed_varint()};
    case DW_FORM_udata:
    case DW_FORM_ref_udata:
    case DW_FORM_strx:
    case DW_FORM_addrx:
    case DW_FORM_loclistx:
    case DW_FORM_rnglistx:
    case DW_FORM_GNU_addr_index:
    case DW_FORM_GNU_str_index: return {form, fields.varint()};
    default: fields.take(UINT64_MAX); return {};
  }
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
