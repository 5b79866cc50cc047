#include "objects/dwarf/units.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "objects/elf/packed.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {
namespace {

constexpr std::pair<const char*, std::string_view Sections::*> kSectionNames[] = {
    {"info", &Sections::info}, {"abbrev", &Sections::abbrev},     {"line", &Sections::line},
    {"str", &Sections::str},   {"line_str", &Sections::line_str}, {"str_offsets", &Sections::str_offsets},
    {"addr", &Sections::addr}, {"ranges", &Sections::ranges},     {"rnglists", &Sections::rnglists}};

Bytes fields_at(const Unit& unit, std::string_view section, std::uint64_t offset) {
  return unit.file->sections().fields(section).at(offset);
}

/// Calls `visit(name, value)` until it returns true. Returns the offset in the unit where it stopped.
template <typename Visit>
std::uint64_t visit_attributes(const Entry& entry, const Visit& visit) {
  const Unit& unit = *entry.unit;
  Bytes values = fields_at(unit, unit.bytes, entry.values);
  for (Bytes layout(entry.abbreviation->attributes, false); layout.size() != 0;) {
    const std::uint64_t name = layout.varint(), form = layout.varint();
    const Value value = form == DW_FORM_implicit_const ? Value{form, layout.signed_varint()}
                                                       : take_value(values, form, unit.encoding);
    if (!values.ok() || visit(name, value)) break;
  }
  return unit.bytes.size() - values.size();
}

std::uint64_t end_of(const Entry& entry) {
  if (!entry) return entry.values;
  if (entry.abbreviation->size != kSizeVaries) return entry.values + entry.abbreviation->size;
  return visit_attributes(entry, [](std::uint64_t, const Value&) { return false; });
}

bool is_unit_reference(const Value& value) {
  return value.form >= DW_FORM_ref1 && value.form <= DW_FORM_ref_udata;
}

std::uint64_t indexed_address(const Unit& unit, std::uint64_t index) {
  const Unit& owner = unit.skeleton != nullptr ? *unit.skeleton : unit;
  const std::size_t size = unit.encoding.address_size;
  return fields_at(owner, owner.file->sections().addr, owner.addr_base + index * size).number(size);
}

std::optional<std::uint64_t> address_in(const Unit& unit, const Value& value) {
  if (value.form == DW_FORM_addr) return value.number;
  const bool is_index = value.form == DW_FORM_addrx || value.form == DW_FORM_GNU_addr_index ||
                        (value.form >= DW_FORM_addrx1 && value.form <= DW_FORM_addrx4);
  return is_index ? std::optional(indexed_address(unit, value.number)) : std::nullopt;
}

std::uint64_t highest_address(const Unit& unit) {
  return UINT64_MAX >> (64 - 8 * unit.encoding.address_size);
}

/// Offsets from a tombstone would land in live code, so those ranges are left out.
bool is_tombstone(const Unit& unit, std::uint64_t base) {
  return base == 1 || base >= highest_address(unit) - 1;
}

/// Before DWARF 5.
void read_address_pairs(const Unit& unit, std::uint64_t offset, std::vector<Range>& ranges) {
  const Unit& owner = unit.skeleton != nullptr ? *unit.skeleton : unit;
  Bytes list = fields_at(owner, owner.file->sections().ranges,
                         offset + (unit.skeleton != nullptr ? owner.ranges_base : 0));
  const std::size_t size = unit.encoding.address_size;
  bool is_dropped = false;
  for (std::uint64_t base = owner.base_address;;) {
    const std::uint64_t start = list.number(size), end = list.number(size);
    if (!list.ok() || (start == 0 && end == 0)) return;
    if (start == highest_address(unit)) {
      base = end;
      is_dropped = is_tombstone(unit, base);  // After 0, the pairs are addresses again.
    } else if (!is_dropped) {
      ranges.push_back({base + start, base + end});
    }
  }
}

void read_range_list(const Unit& unit, const Value& value, bool has_code_at_zero,
                     std::vector<Range>& ranges) {
  const std::string_view section = unit.file->sections().rnglists;
  const std::size_t address_size = unit.encoding.address_size, offset_size = unit.encoding.offset_size;
  std::uint64_t offset = value.number;
  if (value.form == DW_FORM_rnglistx)
    offset = unit.rnglists_base +
             fields_at(unit, section, unit.rnglists_base + offset * offset_size).number(offset_size);
  std::uint64_t base = (unit.skeleton != nullptr ? *unit.skeleton : unit).base_address;
  bool is_dropped = false;
  for (Bytes list = fields_at(unit, section, offset);;) {
    const auto take_address = [&](bool is_index) {
      return is_index ? indexed_address(unit, list.varint()) : list.number(address_size);
    };
    Range range;
    switch (const std::uint8_t kind = list.u8()) {
      case DW_RLE_base_addressx:
      case DW_RLE_base_address:
        base = take_address(kind == DW_RLE_base_addressx);
        is_dropped = is_tombstone(unit, base) || (base == 0 && !has_code_at_zero);
        continue;
      case DW_RLE_offset_pair:
        range = {base + list.varint(), base + list.varint()};
        if (is_dropped) continue;
        break;
      case DW_RLE_startx_endx:
      case DW_RLE_start_end:
        range = {take_address(kind == DW_RLE_startx_endx), take_address(kind == DW_RLE_startx_endx)};
        break;
      case DW_RLE_startx_length:
      case DW_RLE_start_length:
        range.start = take_address(kind == DW_RLE_startx_length);
        range.end = range.start + list.varint();
        break;
      default: return;
    }
    if (list.ok()) ranges.push_back(range);
  }
}

}  // namespace

Sections Sections::of(ElfFile& file, std::string_view suffix) {
  Sections sections;
  sections.is_big_endian = file.is_big_endian();
  for (const auto& [name, member] : kSectionNames) {
    if (const ElfSection* section = debug_section(file, name + std::string(suffix)))
      sections.*member = unpack_section(file, *section);
  }
  return sections;
}

std::size_t Sections::bytes() const {
  std::size_t sum = 0;
  for (const auto& [name, member] : kSectionNames) sum += (this->*member).size();
  return sum;
}

std::optional<Abbreviation> Abbreviations::take_next() {
  constexpr std::size_t kMostAttributes = 256;  // They can take no room in an entry, and yet take time.
  Bytes fields(rest_, false);
  Abbreviation found;
  found.code = fields.varint();
  if (found.code == 0) return std::nullopt;
  found.tag = static_cast<std::uint32_t>(fields.varint());
  found.has_children = fields.u8() != 0;
  const std::size_t start = rest_.size() - fields.size();
  for (std::size_t count = 0; count < kMostAttributes; ++count) {
    const std::size_t end = rest_.size() - fields.size();
    const std::uint64_t name = fields.varint(), form = fields.varint();
    if (name == 0) {
      found.attributes = rest_.substr(start, end - start);
      rest_.remove_prefix(rest_.size() - fields.size());
      return found;
    }
    if (form == DW_FORM_implicit_const) fields.varint();
    const std::size_t size = size_of_form(form, encoding_);
    found.size = size == kSizeVaries || found.size == kSizeVaries ? kSizeVaries : found.size + size;
    found.has_addresses |= name == DW_AT_high_pc || name == DW_AT_ranges;
    found.has_sibling |= name == DW_AT_sibling;
  }
  return std::nullopt;
}

const Abbreviation* Abbreviations::search(std::uint64_t code) {
  if (const auto known = others_.find(code); known != others_.end()) return &known->second;
  for (;;) {
    // It moves on only once the abbreviation is stored, which may throw.
    const std::string_view before = rest_;
    const std::optional<Abbreviation> next = take_next();
    if (!next) return nullptr;
    const std::string_view after = std::exchange(rest_, before);
    const Abbreviation& stored = next->code == in_order_.size() + 1
                                     ? in_order_.emplace_back(*next)
                                     : others_.emplace(next->code, *next).first->second;
    rest_ = after;
    if (stored.code == code) return &stored;
  }
}

Value Entry::attribute(std::uint32_t name) const {
  Value found;
  visit_attributes(*this, [&](std::uint64_t each, const Value& value) {
    if (each == name) found = value;
    return each == name;
  });
  return found;
}

std::string_view Entry::text(std::uint32_t name) const { return unit->text_of(attribute(name)); }

Entry Entry::origin() const {
  Value link;
  visit_attributes(*this, [&](std::uint64_t name, const Value& value) {
    if (name == DW_AT_abstract_origin || name == DW_AT_specification) link = value;
    return name == DW_AT_abstract_origin;
  });
  if (is_unit_reference(link)) return unit->entry_at(link.number);
  if (link.form == DW_FORM_ref_addr) return unit->file->entry_at(link.number);
  const bool is_moved =
      link.form == DW_FORM_GNU_ref_alt || link.form == DW_FORM_ref_sup4 || link.form == DW_FORM_ref_sup8;
  const Units* supplement = unit->file->supplement();
  return is_moved && supplement != nullptr ? supplement->entry_at(link.number) : Entry();
}

void Entry::read_ranges(std::vector<Range>& ranges, bool has_code_at_zero) const {
  ranges.clear();
  if (!abbreviation->has_addresses) return;
  Value low, high, list;
  visit_attributes(*this, [&](std::uint64_t name, const Value& value) {
    if (name == DW_AT_low_pc) low = value;
    if (name == DW_AT_high_pc) high = value;
    if (name == DW_AT_ranges) list = value;
    return list || (low && high);
  });
  if (list && unit->encoding.version >= 5) return read_range_list(*unit, list, has_code_at_zero, ranges);
  if (list) return read_address_pairs(*unit, list.number, ranges);
  if (const std::optional<std::uint64_t> start = address_in(*unit, low))
    ranges.push_back({*start, address_in(*unit, high).value_or(*start + high.number)});
}

Entry Entry::next() const { return unit->entry_at(end_of(*this)); }

Entry Entry::next_sibling() const {
  Entry entry = *this;
  std::size_t depth = 0;
  do {
    const Value link = entry && entry.abbreviation->has_sibling ? entry.attribute(DW_AT_sibling) : Value();
    if (is_unit_reference(link) && link.number > entry.values) {
      entry = unit->entry_at(link.number);
      continue;
    }
    if (!entry) --depth;
    if (entry && entry.abbreviation->has_children) ++depth;
    entry = entry.next();
  } while (depth != 0 && entry.values < unit->bytes.size());
  return entry;
}

Entry Entry::next_in_unit() const {
  Entry entry = next();
  while (!entry && entry.values < unit->bytes.size()) entry = entry.next();
  return entry;
}

Entry Unit::entry_at(std::uint64_t at) const {
  Bytes fields = fields_at(*this, bytes, at);
  const std::uint64_t code = fields.varint();
  const Abbreviation* abbreviation = code != 0 ? abbreviations->find(code) : nullptr;
  // After an unknown code, nothing more of the unit can be read.
  return {this, abbreviation, bytes.size() - (code != 0 && abbreviation == nullptr ? 0 : fields.size())};
}

std::string_view Unit::text_of(const Value& value) const {
  const Sections& sections = file->sections();
  std::string_view found;
  switch (value.form) {
    case DW_FORM_string: found = value.bytes; break;
    case DW_FORM_strp: found = fields_at(*this, sections.str, value.number).text(); break;
    case DW_FORM_line_strp: found = fields_at(*this, sections.line_str, value.number).text(); break;
    case DW_FORM_strp_sup:
    case DW_FORM_GNU_strp_alt:
      if (file->supplement() != nullptr)
        found = fields_at(*this, file->supplement()->sections().str, value.number).text();
      break;
    case DW_FORM_strx:
    case DW_FORM_strx1:
    case DW_FORM_strx2:
    case DW_FORM_strx3:
    case DW_FORM_strx4:
    case DW_FORM_GNU_str_index: {
      Bytes slot =
          fields_at(*this, sections.str_offsets, str_offsets_base + value.number * encoding.offset_size);
      const std::uint64_t start = slot.number(encoding.offset_size);
      if (slot.ok()) found = fields_at(*this, sections.str, start).text();
      break;
    }
    default: break;
  }
  return found.empty() ? "" : found;
}

std::string_view Unit::split_name() const {
  return root.text(encoding.version >= 5 ? DW_AT_dwo_name : DW_AT_GNU_dwo_name);
}

Units::Units(const Sections& sections, Units* supplement) : sections_(sections), supplement_(supplement) {
  for (Bytes rest = sections.fields(sections.info); rest.size() != 0;) {
    const std::size_t start = sections.info.size() - rest.size();
    Encoding encoding;
    rest.take(take_length(rest, encoding));
    if (rest.ok()) add(start, sections.info.substr(start, sections.info.size() - rest.size() - start));
  }
}

void Units::add(std::uint64_t offset, std::string_view bytes) {
  Bytes header = sections_.fields(bytes);
  Encoding encoding;
  take_length(header, encoding);
  encoding.version = static_cast<std::uint16_t>(header.number(2));
  const std::uint8_t type = encoding.version == 5 ? header.u8() : std::uint8_t{DW_UT_compile};
  if (encoding.version == 5) encoding.address_size = header.u8();
  const std::uint64_t table = header.number(encoding.offset_size);
  if (encoding.version != 5) encoding.address_size = header.u8();
  const std::uint64_t split_id = type == DW_UT_skeleton || type == DW_UT_split_compile ? header.u64() : 0;
  if (encoding.version < 2 || encoding.version > 5 || type == DW_UT_type || type == DW_UT_split_type ||
      (encoding.address_size != 4 && encoding.address_size != 8) || table >= sections_.abbrev.size())
    return;

  Unit& unit = units_.emplace_back();
  unit.file = this;
  unit.offset = offset;
  unit.bytes = bytes;
  unit.encoding = encoding;
  unit.split_id = split_id;
  unit.abbreviations =
      &abbreviations_
           .try_emplace({table, encoding.version, encoding.address_size, encoding.offset_size},
                        sections_.abbrev.substr(table), encoding)
           .first->second;
  unit.root = unit.entry_at(bytes.size() - header.size());
  if (!unit.root) return units_.pop_back();
  if (type == DW_UT_split_compile) {  // Its tables start right after their headers.
    unit.str_offsets_base = encoding.offset_size == 8 ? 16 : 8;
    unit.rnglists_base = unit.str_offsets_base + 4;
  }
  Value low;
  visit_attributes(unit.root, [&](std::uint64_t name, const Value& value) {
    if (name == DW_AT_low_pc) low = value;
    if (name == DW_AT_addr_base || name == DW_AT_GNU_addr_base) unit.addr_base = value.number;
    if (name == DW_AT_str_offsets_base) unit.str_offsets_base = value.number;
    if (name == DW_AT_rnglists_base) unit.rnglists_base = value.number;
    if (name == DW_AT_GNU_ranges_base) unit.ranges_base = value.number;
    if (name == DW_AT_GNU_dwo_id) unit.split_id = value.number;
    return false;
  });
  unit.base_address = address_in(unit, low).value_or(0);
}

Entry Units::entry_at(std::uint64_t offset) const {
  const auto next = std::ranges::upper_bound(units_, offset, {}, &Unit::offset);
  return next != units_.begin() ? next[-1].entry_at(offset - next[-1].offset) : Entry();
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
