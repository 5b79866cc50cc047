#include <dwarf.h>

#include <algorithm>
#include <filesystem>
#include <unordered_map>

#include "objects/dwarf/checksums.hpp"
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

  void add_everywhere(Dwarf_Die die) { ranges_.push_back({0, UINT64_MAX, die}); }
  bool empty() const { return ranges_.empty(); }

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

constexpr int kMostLinks = 16;

/// Moves to the entry that this one is an instance or the definition of, if there is one.
bool go_to_origin(Dwarf_Die& die) {
  Dwarf_Attribute link;
  if (dwarf_attr(&die, DW_AT_abstract_origin, &link) == nullptr &&
      dwarf_attr(&die, DW_AT_specification, &link) == nullptr)
    return false;
  if (link.form != DW_FORM_ref_sup4) return dwarf_formref_die(&link, &die) != nullptr;
  // libdw 0.188 would look for this one in the wrong file.
  Dwarf* supplement = dwarf_getalt(dwarf_cu_getdwarf(link.cu));
  Dwarf_Word offset = 0;
  link.form = DW_FORM_data4;
  return dwarf_formudata(&link, &offset) == 0 && dwarf_offdie(supplement, offset, &die) != nullptr;
}

const char* name_of(Dwarf_Die* function) {
  const char* plain = nullptr;
  Dwarf_Die die = *function;
  for (int nr_links = 0; nr_links < kMostLinks; ++nr_links) {
    Dwarf_Attribute attribute;
    for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
      if (const char* text = dwarf_formstring(dwarf_attr(&die, name, &attribute))) return text;
    }
    if (plain == nullptr) plain = dwarf_formstring(dwarf_attr(&die, DW_AT_name, &attribute));
    if (!go_to_origin(die)) break;
  }
  return plain != nullptr ? plain : "";
}

/// The line that two attributes of an entry give.
SourceLine line_in(Dwarf_Die* die, unsigned file_attribute, unsigned line_attribute) {
  Dwarf_Die unit;
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0, line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(die, file_attribute, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(die, line_attribute, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(dwarf_diecu(die, &unit, nullptr, nullptr), &files, nullptr) != 0) {
    return {};
  }
  const char* path = dwarf_filesrc(files, file, nullptr, nullptr);
  return {path != nullptr ? path : "", static_cast<std::uint32_t>(line)};
}

SourceLine declaration_of(Dwarf_Die call) {
  for (int nr_links = 0; nr_links < kMostLinks && go_to_origin(call); ++nr_links) {
    if (const SourceLine found = line_in(&call, DW_AT_decl_file, DW_AT_decl_line); found.line != 0)
      return found;
  }
  return {};
}

/// Null unless the unit is only a skeleton.
const char* split_name_of(Dwarf_Die* unit) {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(dwarf_attr(unit, DW_AT_dwo_name, &attribute));
  return name != nullptr ? name : dwarf_formstring(dwarf_attr(unit, DW_AT_GNU_dwo_name, &attribute));
}

class LibdwDebugInfo final : public DebugInfo {
 public:
  LibdwDebugInfo(ElfFile file, Result<std::optional<ElfFile>> supplement)
      : file_(std::move(file)), session_(begin_session(file_)), first_gap_(supplement.status().message()) {
    if (supplement.ok()) supplement_ = *std::move(supplement);
    if (supplement_ && session_) {
      supplement_session_ = begin_session(*supplement_);
      dwarf_setalt(session_.get(), supplement_session_.get());
      supplement_->close();
    }
    Dwarf_Die unit{};
    std::size_t nr_units = 0;
    for (Dwarf_CU* at = nullptr;
         session_ && dwarf_get_units(session_.get(), at, &at, nullptr, nullptr, &unit, nullptr) == 0;) {
      // libdw does not report that it failed to allocate a unit's table, and would crash on using the unit.
      throw_if_out_of_memory();
      if (unit.cu != nullptr) units_.add(unit);
      ++nr_units;
    }
    // The one unit that `perf inject` writes has lines, but no addresses of its own.
    if (nr_units == 1 && unit.cu != nullptr && units_.empty()) units_.add_everywhere(unit);
    throw_if_out_of_memory();
    units_.sort();
    file_.close();
  }

  std::size_t bytes() const override {
    return file_.bytes_of_sections(".debug_") + file_.bytes_of_sections(".zdebug_") +
           (supplement_ ? supplement_->bytes_of_sections(".debug_") : 0);
  }

  const std::string& first_gap() const override { return first_gap_; }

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
      if (tag == DW_TAG_inlined_subroutine)
        calls.push_back(
            {name_of(&scope), line_in(&scope, DW_AT_call_file, DW_AT_call_line), declaration_of(scope)});
      status = dwarf_child(&scope, &scope);
    }
    std::reverse(calls.begin(), calls.end());
    return calls;
  }

  // Split units are left alone, as the order of opening them decides which gap is the first.
  void preload(std::uint64_t address) override {
    Dwarf_Die* unit = units_.find(address);
    if (unit == nullptr || functions_.contains(unit->addr) || split_name_of(unit) != nullptr) return;
    functions_of(unit);
    find_line(address);
  }

  detail::SourceFacts describe_source(std::uint64_t address, std::string_view path) override {
    detail::SourceFacts facts;
    Dwarf_Die* unit = units_.find(address);
    if (unit == nullptr) return facts;
    Dwarf_Attribute attribute;
    if (const char* folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute)))
      facts.folder = folder;
    Dwarf_Word table = 0;
    Dwarf_Files* files = nullptr;
    std::size_t nr_files = 0;
    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &table) != 0 ||
        dwarf_getsrcfiles(unit, &files, &nr_files) != 0)
      return facts;
    for (std::size_t index = 0; index < nr_files; ++index) {
      const char* name = dwarf_filesrc(files, index, nullptr, nullptr);
      if (name == nullptr || name != path) continue;
      facts.md5 = md5_of_file(file_.fields_of(".debug_line").at(table), index);
      break;
    }
    return facts;
  }

 private:
  /// With split DWARF a unit is only a skeleton. libdw looks for the rest beside the file, and then where it
  /// was compiled.
  Dwarf_Die whole_unit(Dwarf_Die unit) {
    namespace fs = std::filesystem;
    Dwarf_Attribute attribute;
    const char* name = split_name_of(&unit);
    if (name == nullptr) return unit;
    const char* built_in = dwarf_formstring(dwarf_attr(&unit, DW_AT_comp_dir, &attribute));
    std::error_code ignored;
    const fs::path folder = fs::weakly_canonical(file_.path(), ignored).parent_path();
    // It would open whatever is there, and a FIFO would block it.
    const bool is_safe = !fs::is_other(folder / name, ignored) &&
                         !fs::is_other(folder / (built_in != nullptr ? built_in : "") / name, ignored);
    Dwarf_Die split{};
    if (is_safe) dwarf_cu_info(unit.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
    if (split.cu != nullptr) {
      handle_out_of_memory(dwarf_cu_getdwarf(split.cu));
      return split;
    }
    if (first_gap_.empty()) {
      first_gap_ = file_.path() + ": its split debug information " + name +
                   " is missing or of another build; put it at " + (folder / name).string();
    }
    return unit;
  }

  /// Indexes a unit's functions on first use. libdw's own search would walk the whole unit for each address.
  DieIndex& functions_of(Dwarf_Die* unit) {
    if (const auto known = functions_.find(unit->addr); known != functions_.end()) return known->second;
    DieIndex index;
    std::vector<Dwarf_Die> parents{whole_unit(*unit)};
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
  std::optional<ElfFile> supplement_;
  Session supplement_session_, session_;
  std::string first_gap_;
  DieIndex units_;  // libdw's own look-up needs .debug_aranges, which clang leaves out.
  std::unordered_map<const void*, DieIndex> functions_;  // By unit.
};

}  // namespace

Status check_support() { return {}; }

std::unique_ptr<DebugInfo> read_debug_info(ElfFile file, Result<std::optional<ElfFile>> supplement) {
  return std::make_unique<LibdwDebugInfo>(std::move(file), std::move(supplement));
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
