#include <dwarf.h>

#include <algorithm>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "objects/dwarf/dwarf.hpp"
#include "objects/dwarf/line_table.hpp"
#include "objects/dwarf/split_units.hpp"
#include "objects/dwarf/units.hpp"
#include "objects/elf/live_code.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {
namespace {

constexpr int kMostLinks = 16;

std::string_view name_of(Entry function) {
  std::string_view plain = "";
  for (int nr_links = 0; function && nr_links < kMostLinks; ++nr_links, function = function.origin()) {
    for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
      if (const std::string_view text = function.text(name); !text.empty()) return text;
    }
    if (plain.empty()) plain = function.text(DW_AT_name);
  }
  return plain;
}

/// Whether the entry is of something that a programmer has named in the source.
bool is_declaration(const Entry& entry) {
  const std::uint32_t tag = entry.tag();
  return (tag == DW_TAG_subprogram || tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
         !entry.attribute(DW_AT_artificial) && !entry.attribute(DW_AT_declaration);
}

class DwarfDebugInfo final : public DebugInfo {
 public:
  DwarfDebugInfo(ElfFile file, Result<std::optional<ElfFile>> supplement)
      : file_(std::move(file)),
        first_gap_(supplement.status().message()),
        supplement_file_(supplement.ok() ? *std::move(supplement) : std::nullopt),
        supplement_(supplement_file_ ? std::make_unique<Units>(Sections::of(*supplement_file_), nullptr)
                                     : nullptr),
        units_(Sections::of(file_), supplement_.get()),
        code_(file_),
        split_units_(file_.path()) {
    file_.close();
    if (supplement_file_) supplement_file_->close();
    for (const Unit& unit : units_.all()) add_live(unit.root, &unit, units_by_address_);
    // The one unit that `perf inject` writes has lines, but no addresses of its own.
    is_bare_ = units_.all().size() == 1 && !units_.all()[0].root.abbreviation->has_addresses &&
               !file_.segments().empty();
    if (is_bare_) units_by_address_.add({0, UINT64_MAX}, &units_.all().front());
    units_by_address_.sort();
  }

  std::size_t bytes() const override {
    return units_.sections().bytes() + (supplement_ ? supplement_->sections().bytes() : 0);
  }

  const std::string& first_gap() const override { return first_gap_; }

  std::optional<SourceLine> find_line(std::uint64_t address) override {
    const Unit* unit = unit_at(address);
    if (unit == nullptr) return std::nullopt;
    const Sequences::Found sequences = sequences_of(*unit).find(address);
    if (sequences.empty()) return std::nullopt;
    const LineTable::Sequence rows =
        sequences.size() == 1 ? sequences[0]->thing : untangle(*unit, address).rows;
    const auto next = std::ranges::upper_bound(rows, address, {}, &LineTable::Row::address);
    const std::string_view file = next != rows.begin() ? table_of(*unit).path_of(next[-1].file) : "";
    return file.empty() ? std::nullopt : std::optional(SourceLine{file, next[-1].line});
  }

  std::uint32_t find_start_line(std::uint64_t address) override {
    // A definition repeats only what differs from its declaration, so its line may have no file.
    Entry function = function_at(address);
    for (int nr_links = 0; function && nr_links < kMostLinks; ++nr_links, function = function.origin()) {
      if (const Value line = function.attribute(DW_AT_decl_line))
        return static_cast<std::uint32_t>(line.number);
    }
    return 0;
  }

  std::vector<InlinedCall> find_inlines(std::uint64_t address) override {
    std::vector<InlinedCall> calls;
    Entry scope = function_at(address);
    while (scope && (scope = inner_scope(scope, address))) {
      if (scope.tag() == DW_TAG_inlined_subroutine)
        calls.push_back({name_of(scope), line_in(scope, DW_AT_call_file, DW_AT_call_line),
                         declaration_of(scope.origin())});
    }
    std::reverse(calls.begin(), calls.end());
    return calls;
  }

  // Split units are left alone, as the order of opening them decides which gap is the first.
  void preload(std::uint64_t address) override {
    const Unit* unit = unit_at(address);
    if (unit == nullptr || functions_.contains(unit) || !unit->split_name().empty()) return;
    functions_of(*unit);
    sequences_of(*unit);
  }

  detail::SourceFacts describe_source(std::uint64_t address, std::string_view path) override {
    detail::SourceFacts facts;
    const Unit* unit = unit_at(address);
    if (unit == nullptr) return facts;
    facts.folder = unit->root.text(DW_AT_comp_dir);
    LineTable& table = table_of(*unit);
    const std::vector<bool> files = table.files_at(path);
    for (std::size_t file = 0; file < files.size() && facts.md5.empty(); ++file) {
      if (files[file]) facts.md5 = table.md5_of(file);
    }
    if (facts.md5.empty() && !path.empty()) facts.marks = marks_in(*unit, files);
    return facts;
  }

 private:
  using Sequences = RangeIndex<LineTable::Sequence>;
  using Functions = RangeIndex<Entry>;
  using Declarations = std::vector<std::pair<std::uint64_t, Entry>>;

  struct Code {
    Entry function;
    LineTable::Sequence rows;
  };

  template <typename Thing>
  void add_live(const Entry& entry, Thing thing, RangeIndex<Thing>& index) {
    entry.read_ranges(ranges_, code_.starts_at_zero());
    for (const Range& range : ranges_) {
      if (code_.has(range)) index.add(range, thing);
    }
  }

  /// Many units claim an inline function, and the linker has kept the first one's copy.
  const Unit* unit_at(std::uint64_t address) {
    const RangeIndex<const Unit*>::Found units = units_by_address_.find(address);
    for (std::size_t index = 0; index + 1 < units.size(); ++index) {
      if (!sequences_of(*units[index]->thing).find(address).empty()) return units[index]->thing;
    }
    return units.empty() ? nullptr : units.back()->thing;
  }

  Entry function_at(std::uint64_t address) {
    const Unit* unit = unit_at(address);
    if (unit == nullptr) return {};
    const Functions::Found functions = functions_of(*unit).find(address);
    if (functions.empty()) return {};
    return functions.size() == 1 ? functions[0]->thing : untangle(*unit, address).function;
  }

  LineTable& table_of(const Unit& unit) {
    const Unit& owner = unit.skeleton != nullptr ? *unit.skeleton : unit;
    return tables_.try_emplace(&owner, owner).first->second;
  }

  const Sequences& sequences_of(const Unit& unit) {
    return table_of(unit).sequences(is_bare_ ? nullptr : &code_);
  }

  /// With split DWARF a unit is only a skeleton.
  Entry root_of_whole(const Unit& unit) {
    if (unit.split_name().empty()) return unit.root;
    if (const auto known = wholes_.find(&unit); known != wholes_.end()) return known->second->root;
    const Result<const Unit*> split = split_units_.find(unit);
    if (first_gap_.empty()) first_gap_ = split.status().message();
    return (wholes_[&unit] = split.ok() ? *split : &unit)->root;
  }

  /// Indexes a unit's functions on first use.
  const Functions& functions_of(const Unit& unit) {
    if (const auto known = functions_.find(&unit); known != functions_.end()) return known->second;
    Functions index;
    for (Entry entry = root_of_whole(unit); entry; entry = entry.next_in_unit()) {
      if (entry.tag() == DW_TAG_subprogram) add_live(entry, entry, index);
    }
    index.sort();
    return functions_.emplace(&unit, std::move(index)).first->second;
  }

  /// Several functions or sequences claim an address if the linker has folded identical code, or if gold has
  /// added offsets to a tombstone. The true pair is the one whose first line is nearest to the declaration.
  /// Of folded functions, linkers keep the first.
  Code untangle(const Unit& unit, std::uint64_t address) {
    constexpr std::int64_t kLongestHead = 8;  // In lines. Within it, none is nearer than another.
    const Sequences::Found sequences = sequences_of(unit).find(address);
    Code best{{}, sequences.empty() ? LineTable::Sequence() : sequences[0]->thing};
    std::optional<std::tuple<bool, std::int64_t, std::uint32_t, std::int64_t>> least;
    for (const Functions::Item* function : functions_of(unit).find(address)) {
      const SourceLine declared = declaration_of(function->thing);
      for (const Sequences::Item* sequence : sequences) {
        const LineTable::Sequence rows = sequence->thing;
        const auto first =
            std::ranges::lower_bound(rows, function->range.start, {}, &LineTable::Row::address);
        if (first == rows.end() || first->address != function->range.start) continue;
        // A body follows its declaration, so the next function's may be nearer, but is not this one's.
        const std::int64_t ahead = std::int64_t{first->line} - declared.line;
        const std::tuple distance(ahead < 0 || table_of(unit).path_of(first->file) != declared.file,
                                  std::max(std::abs(ahead), kLongestHead), declared.line, ahead);
        if (least && distance >= *least) continue;
        least = distance;
        best = {function->thing, rows};
      }
    }
    return best;
  }

  /// The block or inlined call among the children of `scope` that covers the address.
  Entry inner_scope(const Entry& scope, std::uint64_t address) {
    if (!scope.abbreviation->has_children) return {};
    for (Entry child = scope.next(); child; child = child.next_sibling()) {
      if (child.tag() != DW_TAG_inlined_subroutine && child.tag() != DW_TAG_lexical_block) continue;
      child.read_ranges(ranges_, code_.starts_at_zero());
      if (std::ranges::any_of(ranges_, [&](const Range& range) { return range.covers(address); }))
        return child;
    }
    return {};
  }

  /// The line that two attributes of an entry give.
  SourceLine line_in(const Entry& entry, unsigned file_attribute, unsigned line_attribute) {
    const Value file = entry.attribute(file_attribute), line = entry.attribute(line_attribute);
    if (!file || !line) return {};
    return {table_of(*entry.unit).path_of(file.number), static_cast<std::uint32_t>(line.number)};
  }

  SourceLine declaration_of(Entry function) {
    for (int nr_links = 0; function && nr_links < kMostLinks; ++nr_links, function = function.origin()) {
      if (const SourceLine found = line_in(function, DW_AT_decl_file, DW_AT_decl_line); found.line != 0)
        return found;
    }
    return {};
  }

  /// Each with the number of its file. Only those of the latest unit are kept, whose files come one by one.
  const Declarations& declarations_of(const Unit& unit) {
    if (declared_in_ == &unit) return declarations_;
    Declarations found;
    for (Entry entry = root_of_whole(unit); entry; entry = entry.next_in_unit()) {
      if (const Value file = is_declaration(entry) ? entry.attribute(DW_AT_decl_file) : Value())
        found.emplace_back(file.number, entry);
    }
    declared_in_ = &unit;
    return declarations_ = std::move(found);
  }

  /// The declarations and the code that a unit has in some of its files.
  std::vector<detail::SourceMark> marks_in(const Unit& unit, const std::vector<bool>& files) {
    std::vector<detail::SourceMark> marks;
    const auto is_wanted = [&](std::uint64_t file) { return file < files.size() && files[file]; };
    for (const auto& [file, entry] : declarations_of(unit)) {
      if (!is_wanted(file)) continue;
      marks.push_back({static_cast<std::uint32_t>(entry.attribute(DW_AT_decl_line).number),
                       static_cast<std::uint32_t>(entry.attribute(DW_AT_decl_column).number),
                       entry.text(DW_AT_name)});
    }
    sequences_of(unit);
    for (const LineTable::Row& row : table_of(unit).rows()) {
      if (row.column != 0 && is_wanted(row.file)) marks.push_back({row.line, row.column});
    }
    return marks;
  }

  ElfFile file_;
  std::string first_gap_;
  std::optional<ElfFile> supplement_file_;
  std::unique_ptr<Units> supplement_;
  Units units_;
  LiveCode code_;
  SplitUnits split_units_;
  bool is_bare_ = false;
  RangeIndex<const Unit*> units_by_address_;  // clang leaves out `.debug_aranges`, so it is not used.
  std::unordered_map<const Unit*, LineTable> tables_;
  std::unordered_map<const Unit*, Functions> functions_;
  std::unordered_map<const Unit*, const Unit*> wholes_;  // By skeleton.
  const Unit* declared_in_ = nullptr;
  Declarations declarations_;
  std::vector<Range> ranges_;  // Of the latest entry.
};

}  // namespace

Status check_support() { return {}; }

std::unique_ptr<DebugInfo> read_debug_info(ElfFile file, Result<std::optional<ElfFile>> supplement) {
  return std::make_unique<DwarfDebugInfo>(std::move(file), std::move(supplement));
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
