// The copy of /proc/PID/maps that ends the profiles of gperftools and jemalloc.
#pragma once
#include <string>
#include <string_view>

#include "objects/find/process.hpp"
#include "read/base/foreign_objects.hpp"
#include "read/base/read_error.hpp"
#include "syntax/text.hpp"

namespace PERFHIST_NAMESPACE::read {

class ListedMaps {
 public:
  explicit ListedMaps(ProfileFile file) : file_(std::move(file)) {}

  /// `build=PATH` defines `$build` for the later lines.
  void add_line(std::string_view line) {
    line = text::trim(line);
    if (line.starts_with("build=")) build_ = line.substr(line.find('=') + 1);
    const std::optional<Mapping> mapping = objects::parse_code_mapping(line);
    if (!mapping || mapping->path.empty()) return;
    line = mapping->path;
    if (line.size() + build_.size() > kMaxNameLength) check(name_too_long());
    const std::string path = line.starts_with("$build")
                                 ? build_ + std::string(line.substr(sizeof "$build" - 1))
                                 : std::string(line);
    if (program_.empty()) program_ = base_name(path);
    maps_.insert({mapping->start, mapping->end, mapping->start - mapping->file_offset,
                  SharedDso(unnamed_object({.path = path, .device = mapping->device, .inode = mapping->inode},
                                           file_))});
  }

  const Maps& maps() const { return maps_; }
  /// The name of the first mapping.
  std::string_view program() const { return program_.empty() ? kUnknownName : program_; }

 private:
  ProfileFile file_;
  Maps maps_;
  std::string program_, build_;
};

}  // namespace PERFHIST_NAMESPACE::read
