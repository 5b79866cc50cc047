#pragma once
#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "objects/dwarf/units.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::objects::dwarf {

/// Finds the rest of a skeleton unit: in a `.dwp` package beside the file, or in a `.dwo` file that is beside
/// it or where it was compiled. Its id must be the skeleton's.
class SplitUnits {
 public:
  /// `path` is that of the file with the skeletons.
  explicit SplitUnits(std::string path) : path_(std::move(path)) {}

  /// The result lasts as long as this object. A failure reads `PATH: cause; remedy`.
  Result<const Unit*> find(const Unit& skeleton);

 private:
  void open_package(const std::string& path);
  const Unit* find_in(const Sections& sections, const Unit& skeleton);
  const Unit* find_in_file(const std::string& path, const Unit& skeleton);

  std::string path_;
  bool has_sought_package_ = false;
  std::map<std::uint64_t, Sections> packaged_;  // By the id of their unit.
  std::deque<ElfFile> files_;
  std::deque<Units> units_;
};

}  // namespace PERFHIST_NAMESPACE::objects::dwarf
