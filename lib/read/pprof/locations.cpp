#include "read/pprof/locations.hpp"

#include "read/base/foreign_objects.hpp"
#include "syntax/pprof_schema.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

using namespace pprof;

Locations::Locations(const Message& message, Origin origin, const ProfileFile& file, Destination& destination)
    : message_(message),
      origin_(origin),
      destination_(destination),
      by_small_id_(message.locations.size() + 1),
      frames_{destination.intern_frame({}, kUnknownDso)} {
  for (const std::string_view bytes : message.mappings) add_mapping(numbers_of(bytes), file);
  if (program_.empty() || origin.is_own()) program_ = kUnknownName;
  for (const std::string_view bytes : message.functions) add_function(bytes);
  for (const std::string_view bytes : message.locations) add_location(bytes);
}

void Locations::add_mapping(const Numbers& fields, const ProfileFile& file) {
  const std::string_view path = message_.string(fields[mapping::kFileName]);
  const std::string_view build_id = message_.string(fields[mapping::kBuildId]);
  if (std::max(path.size(), build_id.size()) > kMaxNameLength) check(name_too_long());
  // What we could not name when we wrote a file stays so, unless the names were left out on purpose.
  const bool may_look_up = !origin_.is_own() || origin_.has_only_addresses;
  Dso dso = fields[mapping::kHasFunctions] == 0 && may_look_up
                ? unnamed_object({.path = path, .build_id = build_id}, file)
                : named_object(path);
  // An export may be made long after its recording, so its time says nothing of a binary.
  if (origin_.is_own() && may_look_up && build_id.empty()) dso.identity.origin = Provenance::other_host;
  if (dso.kind == DsoKind::anonymous) dso.build_id = build_id;
  if (objects_.empty() && origin_.version != 1 && !path.starts_with('['))
    destination_.add_info({.program = std::string(path)});
  if (objects_.empty() && !path.starts_with('[')) program_ = dso.name;
  Object object{destination_.intern_dso(dso)};
  const bool is_everywhere = fields[mapping::kStart] == 0 && fields[mapping::kFileOffset] == 0 &&
                             (fields[mapping::kLimit] == 0 || fields[mapping::kLimit] == UINT64_MAX);
  if (is_everywhere && !origin_.is_own() && dso.kind == DsoKind::file && destination_.objects() != nullptr)
    object.by_virtual_address.emplace(std::move(dso));
  if (origin_.is_own() && fields[mapping::kLimit] >= limit_for(Mode::unknown)) {
    object.mode = static_cast<Mode>(limit_for(Mode::user) - fields[mapping::kLimit]);
  } else if (mode_at(path, fields[mapping::kStart]) == Mode::kernel) {
    object.mode = Mode::kernel;
  } else if (!path.empty()) {
    object.bias = fields[mapping::kStart] - fields[mapping::kFileOffset];
  }
  objects_[fields[mapping::kId]] = object;
}

void Locations::add_function(std::string_view bytes) {
  const Numbers fields = numbers_of(bytes);
  const std::uint64_t name = fields[fields[function::kName] != 0 ? function::kName : function::kSystemName];
  Function& added = functions_[fields[function::kId]] = {message_.string(name),
                                                         message_.string(fields[function::kFileName])};
  // As in pprof, a name that differs from the system's has been demangled. Our own are as they were shown.
  if (!origin_.is_own()) {
    const std::string_view system_name = message_.string(fields[function::kSystemName]);
    if (added.name.starts_with('_') && (system_name.empty() || system_name == added.name) &&
        destination_.objects() != nullptr) {
      added.name = demangled_.emplace_back(destination_.objects()->demangled(added.name));
      destination_.expand(added.name.size());
    }
    return;
  }
  // In our own files a function's file may be only that of one of its lines.
  std::vector<std::uint64_t> values;
  list_of(bytes, function::kHasOwnFile, values);
  added.has_own_file = !values.empty();
  list_of(bytes, function::kStart, values);
  if (!values.empty()) added.start = values.back();
}

void Locations::add_location(std::string_view bytes) {
  const Numbers fields = numbers_of(bytes);
  const auto mapped = objects_.find(fields[location::kMappingId]);
  const Object unmapped;
  const Object& object = mapped != objects_.end() ? mapped->second : unmapped;
  const std::uint64_t address = fields[location::kAddress];
  Frame frame{.address = address != 0 ? address - object.bias : 0,
              .mode = object.mode.value_or(mode_at("", address))};
  Place place{.first = static_cast<std::uint32_t>(frames_.size()), .mode = frame.mode};

  parts_of(bytes, location::kLine, lines_);
  if (lines_.size() > kMaxStackDepth) check(stack_too_deep(lines_.size()));
  destination_.expand(16 * lines_.size());
  if (object.by_virtual_address && lines_.empty())
    frame.address =
        destination_.objects()->object_of(*object.by_virtual_address).offset_of(address).value_or(address);
  for (const std::string_view& line_bytes : lines_) {
    const Numbers line_fields = numbers_of(line_bytes);
    const std::uint64_t id = line_fields[line::kFunctionId];
    const auto found = functions_.find(id);
    if (found == functions_.end() && id != 0 && message_.flaw.ok())
      fail(ErrorCode::format, "damaged: there is no function " + std::to_string(id));
    if (found == functions_.end()) continue;
    frame.function = found->second.name;
    frame.file = found->second.file;
    frame.line = static_cast<std::uint32_t>(line_fields[line::kLine]);
    frame.inlined = &line_bytes != &lines_.back();
    const std::uint64_t start = origin_.version == 1 ? function_start(id, address) : found->second.start;
    frames_.push_back(destination_.intern_frame(frame, object.dso, start, found->second.has_own_file));
  }
  if (frames_.size() == place.first) frames_.push_back(destination_.intern_frame(frame, object.dso));
  place.nr_frames = static_cast<std::uint32_t>(frames_.size() - place.first);
  const std::uint64_t id = fields[location::kId];
  Place& slot = id < by_small_id_.size() ? by_small_id_[id] : by_large_id_[id];
  slot = place;
}

Locations::Place Locations::find(std::uint64_t id) const {
  if (id < by_small_id_.size() && by_small_id_[id].nr_frames != 0) return by_small_id_[id];
  if (const auto found = by_large_id_.find(id); found != by_large_id_.end()) return found->second;
  if (!message_.flaw.ok()) return {0, 1};
  fail(ErrorCode::format, "damaged: there is no location " + std::to_string(id));
}

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
