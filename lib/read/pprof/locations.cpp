#include "read/pprof/locations.hpp"

#include "read/base/foreign_objects.hpp"
#include "syntax/pprof_schema.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

using namespace pprof;

Locations::Locations(const Message& message, bool is_own, std::int64_t recorded_at, Destination& destination)
    : message_(message),
      is_own_(is_own),
      destination_(destination),
      by_small_id_(message.locations.size() + 1),
      frames_{destination.intern_frame({}, kUnknownDso)} {
  for (const std::string_view bytes : message.mappings) add_mapping(numbers_of(bytes), recorded_at);
  if (program_.empty() || is_own) program_ = kUnknownName;
  for (const std::string_view bytes : message.functions) {
    const Numbers fields = numbers_of(bytes);
    const std::uint64_t name = fields[fields[function::kName] != 0 ? function::kName : function::kSystemName];
    functions_[fields[function::kId]] = {message.string(name), message.string(fields[function::kFileName])};
  }
  for (const std::string_view bytes : message.locations) add_location(bytes);
}

void Locations::add_mapping(const Numbers& fields, std::int64_t recorded_at) {
  const std::string_view path = message_.string(fields[mapping::kFileName]);
  const std::string_view build_id = message_.string(fields[mapping::kBuildId]);
  if (std::max(path.size(), build_id.size()) > kMaxNameLength) check(name_too_long());
  Dso dso =
      fields[mapping::kHasFunctions] != 0 ? named_object(path) : unnamed_object(path, build_id, recorded_at);
  if (objects_.empty() && !path.starts_with('[')) program_ = dso.name;
  Object object{destination_.intern_dso(std::move(dso))};
  if (is_own_ && fields[mapping::kLimit] >= limit_for(Mode::unknown)) {
    object.mode = static_cast<Mode>(limit_for(Mode::user) - fields[mapping::kLimit]);
  } else if (mode_at(path, fields[mapping::kStart]) == Mode::kernel) {
    object.mode = Mode::kernel;
  } else if (!path.empty()) {
    object.bias = fields[mapping::kStart] - fields[mapping::kFileOffset];
  }
  object.has_filenames = fields[mapping::kHasFilenames] != 0;
  objects_[fields[mapping::kId]] = object;
}

void Locations::add_location(std::string_view bytes) {
  const Numbers fields = numbers_of(bytes);
  const auto mapped = objects_.find(fields[location::kMappingId]);
  static constexpr Object kUnmapped{};
  const Object& object = mapped != objects_.end() ? mapped->second : kUnmapped;
  const std::uint64_t address = fields[location::kAddress];
  Frame frame{.address = address != 0 ? address - object.bias : 0,
              .mode = object.mode.value_or(mode_at("", address))};
  Place place{.first = static_cast<std::uint32_t>(frames_.size()), .mode = frame.mode};

  parts_of(bytes, location::kLine, lines_);
  if (lines_.size() > kMaxStackDepth) check(stack_too_deep(lines_.size()));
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
    // In our own files a function's file may be only that of one line, unless its mapping says otherwise.
    frames_.push_back(destination_.intern_frame(frame, object.dso, is_own_ ? function_start(id, address) : 0,
                                                !is_own_ || object.has_filenames));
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
