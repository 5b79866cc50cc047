#include <dwarf.h>

#include <algorithm>
#include <unordered_map>

#include "objects/dwarf/dwarf.hpp"
#include "objects/dwarf/session.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {
namespace {

/// Entries by the addresses that they cover.
class DieIndex {
 public:
  void add(Dwarf_Die die) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (std::ptrdiff_t next = 0; (next = dwarf_ranges(&die, next, &base, &start, &end)) > 0;) {
      if (start != 0 && start < end) ranges_.push_back({start, end, die});  // Discarded code is at 0.
    }
  }

  /// Call it after the last `add`.
  void sort() {
    std::sort(ranges_.begin(), ranges_.end(), [](const Range& a, const Range& b) {
      return std::pair(a.start, b.die.addr) < std::pair(b.start, a.die.addr);
    });
  }

  Dwarf_Die* find(std::uint64_t address) {
    const auto next = std::ranges::upper_bound(ranges_, address, {}, &Range::start);
    return next != ranges_.begin() && address < next[-1].end ? &next[-1].die : nullptr;
  }

 private:
  struct Range {
    std::uint64_t start, end;
    Dwarf_Die die;
  };

  std::vector<Range> ranges_;
};

const char* name_of(Dwarf_Die* function) {
  Dwarf_Attribute attribute;
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(function, name, &attribute))) return text;
  }
  return "";
}

SourceLine call_site_of(Dwarf_Die* unit, Dwarf_Die* call) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0, line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(call, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(call, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(unit, &files, nullptr) != 0) {
    return {};
  }
  const char* path = dwarf_filesrc(files, file, nullptr, nullptr);
  return {path != nullptr ? path : "", static_cast<std::uint32_t>(line)};
}

class LibdwDebugInfo final : public DebugInfo {
 public:
  explicit LibdwDebugInfo(ElfFile file) : file_(std::move(file)), session_(begin_session(file_)) {
    Dwarf_Die unit;
    for (Dwarf_CU* at = nullptr;
         session_ && dwarf_get_units(session_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
      // libdw does not report that it failed to allocate a unit's table, and would crash on using the unit.
      throw_if_out_of_memory();
      if (unit.cu != nullptr) units_.add(unit);
    }
    throw_if_out_of_memory();
    units_.sort();
    file_.close();
  }

  std::size_t bytes() const override {
    return file_.bytes_of_sections(".debug_") + file_.bytes_of_sections(".zdebug_");
  }

  std::optional<SourceLine> find_line(std::uint64_t address) override {
    Dwarf_Die* unit = units_.find(address);
    errno = 0;
    Dwarf_Line* line = unit != nullptr ? dwarf_getsrc_die(unit, address) : nullptr;
    if (line == nullptr) throw_if_out_of_memory();
    const char* file = line != nullptr ? dwarf_linesrc(line, nullptr, nullptr) : nullptr;
    int number = 0;
    if (file == nullptr || dwarf_lineno(line, &number) != 0 || number < 0) return std::nullopt;
    return SourceLine{file, static_cast<std::uint32_t>(number)};
  }

  std::vector<InlinedCall> find_inlines(std::uint64_t address) override {
    Dwarf_Die* unit = units_.find(address);
    Dwarf_Die* function = unit != nullptr ? functions_of(unit).find(address) : nullptr;
    std::vector<InlinedCall> calls;
    if (function == nullptr) return calls;
    Dwarf_Die scope;
    for (int status = dwarf_child(function, &scope); status == 0;) {
      const int tag = dwarf_tag(&scope);
      if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
          dwarf_haspc(&scope, address) != 1) {
        status = dwarf_siblingof(&scope, &scope);
        continue;
      }
      if (tag == DW_TAG_inlined_subroutine) calls.push_back({name_of(&scope), call_site_of(unit, &scope)});
      status = dwarf_child(&scope, &scope);
    }
    std::reverse(calls.begin(), calls.end());
    return calls;
  }

 private:
  /// Indexes a unit's functions on first use. libdw's own search would walk the whole unit for each address.
  DieIndex& functions_of(Dwarf_Die* unit) {
    if (const auto known = functions_.find(unit->addr); known != functions_.end()) return known->second;
    DieIndex index;
    std::vector<Dwarf_Die> parents{*unit};
    while (!parents.empty()) {
      Dwarf_Die die = parents.back();
      parents.pop_back();
      for (int status = dwarf_child(&die, &die); status == 0; status = dwarf_siblingof(&die, &die)) {
        const int tag = dwarf_tag(&die);
        if (tag == DW_TAG_subprogram) index.add(die);
        if (dwarf_haschildren(&die) > 0 && tag != DW_TAG_inlined_subroutine) parents.push_back(die);
      }
    }
    index.sort();
    return functions_.emplace(unit->addr, std::move(index)).first->second;
  }

  ElfFile file_;
  Session session_;
  DieIndex units_;  // libdw's own look-up needs .debug_aranges, which clang leaves out.
  std::unordered_map<const void*, DieIndex> functions_;  // By unit.
};

}  // namespace

Status check_support() { return {}; }

std::unique_ptr<DebugInfo> read_debug_info(ElfFile file) {
  return std::make_unique<LibdwDebugInfo>(std::move(file));
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
