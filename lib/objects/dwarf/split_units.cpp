#include "objects/dwarf/split_units.hpp"

#include <filesystem>
#include <system_error>
#include <utility>

#include "objects/elf/packed.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {
namespace {

/// The section that a column of a package's index stands for, or null if we do not use it.
std::string_view Sections::* section_of_column(std::uint32_t id, bool is_standard) {
  switch (id) {
    case DW_SECT_INFO: return &Sections::info;
    case DW_SECT_ABBREV: return &Sections::abbrev;
    case DW_SECT_STR_OFFSETS: return &Sections::str_offsets;
    case DW_SECT_RNGLISTS: return is_standard ? &Sections::rnglists : nullptr;
    default: return nullptr;
  }
}

/// Adds each unit's parts of the sections. The index is that of DWARF 5, section 7.3.5, or GNU's version 2.
void read_package_index(Bytes index, const Sections& whole, std::map<std::uint64_t, Sections>& parts) {
  constexpr std::uint64_t kMostColumns = 16;
  const bool is_standard = index.u32() != 2;
  const std::uint64_t nr_columns = index.u32(), nr_units = index.u32(), nr_slots = index.u32();
  if (nr_columns > kMostColumns) return;
  Bytes ids = index.part(8 * nr_slots), rows = index.part(4 * nr_slots);
  const Bytes columns = index.part(4 * nr_columns), offsets = index.part(4 * nr_columns * nr_units),
              sizes = index.part(4 * nr_columns * nr_units);
  while (index.ok() && ids.size() != 0) {
    const std::uint64_t id = ids.u64(), row = rows.u32();
    if (row == 0 || row > nr_units) continue;
    Sections part = whole;
    for (std::uint64_t column = 0; column < nr_columns; ++column) {
      const std::uint64_t cell = 4 * ((row - 1) * nr_columns + column);
      if (const auto section = section_of_column(columns.at(4 * column).u32(), is_standard))
        part.*section = whole.fields(whole.*section).at(offsets.at(cell).u32()).take(sizes.at(cell).u32());
    }
    parts.emplace(id, part);
  }
}

}  // namespace

Result<const Unit*> SplitUnits::find(const Unit& skeleton) {
  namespace fs = std::filesystem;
  std::error_code ignored;
  const fs::path own = fs::weakly_canonical(path_, ignored), folder = own.parent_path();
  // A package is named after the binary, also when that has a separate debug file.
  const std::string package = (own.extension() == ".debug" ? folder / own.stem() : own).string() + ".dwp";
  if (!has_sought_package_) {
    for (const std::string& path : {package, own.string() + ".dwp", path_ + ".dwp"}) {
      if (packaged_.empty()) open_package(path);
    }
    has_sought_package_ = true;
  }
  if (const auto part = packaged_.find(skeleton.split_id); part != packaged_.end()) {
    if (const Unit* unit = find_in(part->second, skeleton)) return unit;
  }
  const fs::path name = skeleton.split_name(), beside = folder / name.filename();
  for (const fs::path& path : {folder / name, folder / skeleton.root.text(DW_AT_comp_dir) / name, beside}) {
    if (const Unit* unit = find_in_file(path, skeleton)) return unit;
  }
  return Status(ErrorCode::io, path_ + ": its split debug information " + name.string() +
                                   " is missing or of another build; put it at " + beside.string() +
                                   ", or this build's package at " + package);
}

void SplitUnits::open_package(const std::string& path) {
  Result<ElfFile> file = ElfFile::open(path);
  const ElfSection* index = file.ok() ? debug_section(*file, "cu_index") : nullptr;
  if (index == nullptr) return;
  const Sections whole = Sections::of(*file, ".dwo");
  std::map<std::uint64_t, Sections> parts;
  read_package_index(whole.fields(unpack_section(*file, *index)), whole, parts);
  file->close();
  files_.push_back(*std::move(file));
  packaged_ = std::move(parts);
}

const Unit* SplitUnits::find_in(const Sections& sections, const Unit& skeleton) {
  for (Unit& unit : units_.emplace_back(sections, nullptr).all()) {
    if (unit.split_id != skeleton.split_id) continue;
    unit.skeleton = &skeleton;
    return &unit;
  }
  units_.pop_back();
  return nullptr;
}

const Unit* SplitUnits::find_in_file(const std::string& path, const Unit& skeleton) {
  Result<ElfFile> file = ElfFile::open(path);
  if (!file.ok()) return nullptr;
  Sections sections = Sections::of(*file, ".dwo");
  const Unit* unit = find_in(sections, skeleton);
  // gcc may give each type a section of its own, all of one name.
  for (const ElfSection& section : file->sections()) {
    if (unit != nullptr || !section.is_named(".debug_info.dwo")) continue;
    sections.info = unpack_section(*file, section);
    unit = find_in(sections, skeleton);
  }
  file->close();
  if (unit != nullptr) files_.push_back(*std::move(file));
  return unit;
}

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
