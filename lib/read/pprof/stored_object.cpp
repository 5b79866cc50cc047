#include "read/pprof/stored_object.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {
namespace {

Dso object_of(const StoredMapping& mapping, const Marks& marks, const ProfileFile& file) {
  // What we could not name when we wrote a file stays so, unless the names were left out on purpose.
  if (mapping.has_functions || (marks.is_own() && !marks.has_only_addresses))
    return named_object(mapping.path);
  if (mapping.base != 0) {
    Dso kernel = dso_of({.start = mapping.base,
                         .file_offset = mapping.base,
                         .path = mapping.path,
                         .build_id = mapping.build_id,
                         .mode = Mode::kernel});
    kernel.system.release = mapping.release;
    return kernel;
  }
  if (marks.version >= 3 && mapping.path == "[vdso]" && !mapping.build_id.empty())
    return dso_of({.path = mapping.path, .build_id = mapping.build_id});
  Dso dso = unnamed_object({.path = mapping.path, .build_id = mapping.build_id}, file);
  // An export may be made long after its recording, so its time says nothing of a binary.
  if (marks.is_own() && mapping.build_id.empty()) dso.identity.origin = Provenance::other_host;
  return dso;
}

}  // namespace

StoredObject::StoredObject(const StoredMapping& mapping, const Marks& marks, const ProfileFile& file,
                           Destination& destination)
    : mode_(mapping.mode) {
  if (std::max(mapping.path.size(), mapping.build_id.size()) > kMaxNameLength) check(name_too_long());
  Dso dso = object_of(mapping, marks, file);
  if (dso.kind == DsoKind::anonymous) dso.build_id = mapping.build_id;
  name_ = dso.name;
  dso_ = destination.intern_dso(dso);
  if (!mode_ && mode_at(mapping.path, mapping.start) == Mode::kernel) mode_ = Mode::kernel;
  if (mode_.value_or(Mode::user) != Mode::user || mapping.path.empty() || dso_ == kUnknownDso) return;
  if (mapping.shift) {
    bias_ = *mapping.shift;
    destination.note_layout(dso_, {.shift = bias_});
  } else if (mapping.has_virtual_addresses) {
    if (dso.kind == DsoKind::file && destination.objects() != nullptr)
      segments_ = destination.objects()->segments_of(SharedDso(std::move(dso)));
    if (segments_.empty()) destination.note_layout(dso_, {.shift = 0});
  } else {
    bias_ = mapping.start - mapping.file_offset;
    if (mapping.start != 0) destination.note_layout(dso_, {.code_offset = mapping.file_offset});
  }
}

Frame StoredObject::place(std::uint64_t address) const {
  Frame frame{.address = address != 0 ? address - bias_ : 0, .mode = mode_.value_or(mode_at("", address))};
  for (const LoadedSegment& segment : segments_) {
    if (address - segment.address < segment.size) frame.address = address - segment.address + segment.offset;
  }
  return frame;
}

std::string shown_name(std::string_view name, std::string_view system_name, const Marks& marks,
                       Destination& destination) {
  if (name.empty()) name = system_name;
  const bool is_raw =
      !marks.is_own() && name.starts_with('_') && (system_name.empty() || system_name == name);
  std::string shown =
      is_raw && destination.objects() != nullptr ? destination.objects()->demangled(name) : std::string(name);
  destination.expand(is_raw ? shown.size() : shown.size() / 64);
  return shown;
}

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
