// The checksums of sources that DWARF 5 keeps in the header of a line table. libdw does not give them.
#pragma once
#include <dwarf.h>

#include <string_view>
#include <utility>
#include <vector>

#include "objects/base/bytes.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

/// Passes over a value, and returns its bytes if its form has a fixed size. An unknown form ends `fields`.
inline std::string_view take_form(Bytes& fields, std::uint64_t form, std::size_t offset_size) {
  switch (form) {
    case DW_FORM_string: return fields.text();
    case DW_FORM_strp:
    case DW_FORM_line_strp: return fields.take(offset_size);
    case DW_FORM_data1: return fields.take(1);
    case DW_FORM_data2: return fields.take(2);
    case DW_FORM_data4: return fields.take(4);
    case DW_FORM_data8: return fields.take(8);
    case DW_FORM_data16: return fields.take(16);
    case DW_FORM_block: return fields.take(fields.varint());
    case DW_FORM_udata: fields.varint(); return {};
    default: return fields.take(UINT64_MAX);
  }
}

/// Passes over a list of folders or files, and returns the MD5 of one entry, if it has one.
inline std::string_view take_entries(Bytes& fields, std::size_t offset_size, std::uint64_t wanted) {
  std::vector<std::pair<std::uint64_t, std::uint64_t>> layout(fields.u8());
  for (auto& [content, form] : layout) {
    content = fields.varint();
    form = fields.varint();
  }
  std::string_view md5;
  for (std::uint64_t entry = 0, end = fields.varint(); entry < end && fields.ok() && !layout.empty();
       ++entry) {
    for (const auto& [content, form] : layout) {
      const std::string_view value = take_form(fields, form, offset_size);
      if (entry == wanted && content == DW_LNCT_MD5 && form == DW_FORM_data16) md5 = value;
    }
  }
  return md5;
}

/// The 16 bytes for a file of the line table that `table` starts with, or none.
inline std::string_view md5_of_file(Bytes table, std::uint64_t file) {
  const std::size_t offset_size = table.u32() == UINT32_MAX ? 8 : 4;
  if (offset_size == 8) table.u64();
  if (table.number(2) != 5) return {};
  table.take(2 + offset_size + 5);  // Up to the number of opcodes.
  table.take(table.u8() - std::uint64_t{1});
  take_entries(table, offset_size, UINT64_MAX);
  const std::string_view md5 = take_entries(table, offset_size, file);
  return md5.find_first_not_of('\0') != std::string_view::npos ? md5 : std::string_view();
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
