#pragma once
#include <optional>
#include <string>
#include <vector>

#include "read/base/foreign_objects.hpp"
#include "read/pprof/own_marks.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

/// A mapping of pprof or OTLP. The last four members come only from our own files.
struct StoredMapping {
  std::string_view path = {}, build_id = {};
  std::uint64_t start = 0, file_offset = 0;
  bool has_virtual_addresses = false;
  bool has_functions = false;
  std::optional<Mode> mode = {};
  std::optional<std::uint64_t> shift = {};
  std::uint64_t base = 0;
  std::string_view release = {};
};

/// Turns the addresses of one mapping into offsets in its object.
class StoredObject {
 public:
  /// For locations with no mapping.
  StoredObject() = default;
  /// No binary that is newer than `file` will give names.
  StoredObject(const StoredMapping& mapping, const Marks& marks, const ProfileFile& file,
               Destination& destination);

  DsoId dso() const { return dso_; }
  const std::string& name() const { return name_; }
  /// A frame with only its offset and mode.
  Frame place(std::uint64_t address) const;

 private:
  DsoId dso_ = kUnknownDso;
  std::string name_;
  std::uint64_t bias_ = 0;
  std::optional<Mode> mode_;
  std::vector<LoadedSegment> segments_;  // If there are any, addresses are virtual ones of the object's file.
};

/// As in pprof, a name that differs from the system's has been demangled. Our own are as they were shown.
std::string shown_name(std::string_view name, std::string_view system_name, const Marks& marks,
                       Destination& destination);

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
