// The units of `.debug_info` and their entries, in DWARF 2 to 5. Damaged parts count as absent.
//
// libdw is not used for these. When memory runs short it aborts, or goes on without a section; and in the
// releases that distributions have, it reads no `.dwp` package.
#pragma once
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string_view>
#include <tuple>
#include <vector>

#include "objects/dwarf/forms.hpp"
#include "objects/elf/elf_file.hpp"
#include "objects/elf/range_index.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

/// Views of a file, which must outlive them. Each is named as in the standard, less `.debug_`.
struct Sections {
  /// Unpacks them. `suffix` ends their names, as `.dwo` does.
  static Sections of(ElfFile& file, std::string_view suffix = {});

  Bytes fields(std::string_view section) const { return {section, is_big_endian}; }
  std::size_t bytes() const;

  std::string_view info, abbrev, line, str, line_str, str_offsets, addr, ranges, rnglists;
  bool is_big_endian = false;
};

struct Abbreviation {
  std::uint64_t code = 0;
  std::string_view attributes;  ///< Their names and forms, as stored.
  std::size_t size = 0;         ///< Of all their values, or `kSizeVaries`.
  std::uint32_t tag = 0;
  bool has_children = false, has_addresses = false, has_sibling = false;
};

/// One table. It is read only as far as it is needed, since of most units only the first entry is.
class Abbreviations {
 public:
  Abbreviations(std::string_view table, Encoding encoding) : rest_(table), encoding_(encoding) {}

  /// Null if there is none. The result stays valid.
  const Abbreviation* find(std::uint64_t code) {
    return code - 1 < in_order_.size() ? &in_order_[code - 1] : search(code);
  }

 private:
  const Abbreviation* search(std::uint64_t code);
  std::optional<Abbreviation> take_next();

  std::string_view rest_;
  Encoding encoding_;
  std::deque<Abbreviation> in_order_;  // Compilers count from 1.
  std::map<std::uint64_t, Abbreviation> others_;
};

class Units;
struct Unit;

/// A debugging information entry. It is false if there is none, as at the end of a list of children.
struct Entry {
  const Unit* unit = nullptr;
  const Abbreviation* abbreviation = nullptr;
  std::uint64_t values = 0;  ///< Where they start in the unit.

  explicit operator bool() const { return abbreviation != nullptr; }
  std::uint32_t tag() const { return abbreviation->tag; }

  Value attribute(std::uint32_t name) const;
  /// It ends in a NUL, and is empty if there is none.
  std::string_view text(std::uint32_t name) const;
  /// The entry that this one is an instance or the definition of.
  Entry origin() const;
  /// Replaces `ranges`. It leaves out those that count from a tombstone, which 0 is unless
  /// `has_code_at_zero`.
  void read_ranges(std::vector<Range>& ranges, bool has_code_at_zero) const;

  /// The entry that is stored next: its first child, if it has children.
  Entry next() const;
  /// The one that is stored after all its children.
  Entry next_sibling() const;
  /// The next one at any depth.
  Entry next_in_unit() const;
};

struct Unit {
  /// `at` counts from the start of the unit.
  Entry entry_at(std::uint64_t at) const;
  std::string_view text_of(const Value& value) const;
  /// Empty unless the unit is only a skeleton.
  std::string_view split_name() const;

  Units* file = nullptr;
  std::uint64_t offset = 0;  ///< In its section.
  std::string_view bytes;    ///< With its header.
  Encoding encoding;
  Abbreviations* abbreviations = nullptr;
  Entry root;
  std::uint64_t split_id = 0;
  std::uint64_t base_address = 0, addr_base = 0, str_offsets_base = 0, rnglists_base = 0, ranges_base = 0;
  const Unit* skeleton = nullptr;  ///< Of a split unit. It has the addresses and the line table.
};

/// The units of one section, except those that hold only a type.
class Units {
 public:
  /// `supplement` has what `dwz` has moved out, and may be null.
  Units(const Sections& sections, Units* supplement);
  Units(const Units&) = delete;
  Units& operator=(const Units&) = delete;

  const Sections& sections() const { return sections_; }
  Units* supplement() const { return supplement_; }
  std::deque<Unit>& all() { return units_; }
  /// `offset` counts from the start of the section.
  Entry entry_at(std::uint64_t offset) const;

 private:
  void add(std::uint64_t offset, std::string_view bytes);

  Sections sections_;
  Units* supplement_;
  std::map<std::tuple<std::uint64_t, unsigned, unsigned, unsigned>, Abbreviations> abbreviations_;
  std::deque<Unit> units_;
};

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
