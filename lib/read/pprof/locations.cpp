#include "read/pprof/locations.hpp"

#include "read/base/foreign_objects.hpp"
#include "syntax/pprof_schema.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

using namespace pprof;

Locations::Locations(const Message& message, const Marks& marks, const ProfileFile& file,
                     Destination& destination)
    : message_(message),
      marks_(marks),
      destination_(destination),
      drop_(pattern_in(profile::kDropFrames, "drop_frames")),
      keep_(pattern_in(profile::kKeepFrames, "keep_frames")),
      by_small_id_(message.locations.size() + 1),
      frames_{destination.intern_frame({}, kUnknownDso)} {
  if (!keep_ && !message.string(message.numbers[profile::kKeepFrames]).empty()) drop_.reset();
  for (const std::string_view bytes : message.mappings) add_mapping(bytes, file);
  if (program_.empty() || marks.is_own()) program_ = kUnknownName;
  for (const std::string_view bytes : message.functions) add_function(bytes);
  for (const std::string_view bytes : message.locations) add_location(bytes);
}

std::optional<NamePattern> Locations::pattern_in(std::uint32_t field, const char* name) {
  const std::string expression(message_.string(message_.numbers[field]));
  if (expression.empty()) return std::nullopt;
  Result<NamePattern> compiled = NamePattern::compile("^(?:" + expression + ")$", name);
  if (compiled.ok()) return *std::move(compiled);
  destination_.warn_of_header(compiled.status());
  return std::nullopt;
}

// As in pprof, a pattern sees a name without its arguments and without PowerPC's leading dot.
bool Locations::is_dropped(std::string_view function) {
  if (!drop_ || function.empty()) return false;
  if (function.starts_with('.')) function.remove_prefix(1);
  std::size_t end = function.find('(');
  while (end != function.npos &&
         (function.substr(end).starts_with("(anonymous namespace)") ||
          (function.substr(0, end).ends_with("operator") && function.substr(end).starts_with("()"))))
    end = function.find('(', end + 1);
  Status failure;
  const bool matches = drop_->matches(function.substr(0, end), failure) &&
                       !(keep_ && keep_->matches(function.substr(0, end), failure));
  check(failure);
  return matches;
}

// A frame goes with all that it calls, but those at the root stay.
std::size_t Locations::first_kept(std::span<const LocationId> chain) const {
  if (dropped_.empty()) return 0;
  const auto is_dropped = [&](LocationId frame) { return dropped_.contains(frame); };
  const auto kept = std::find_if_not(chain.rbegin(), chain.rend(), is_dropped);
  return static_cast<std::size_t>(chain.rend() - std::find_if(kept, chain.rend(), is_dropped));
}

void Locations::add_mapping(std::string_view bytes, const ProfileFile& file) {
  const Numbers fields = numbers_of(bytes);
  const std::uint64_t limit = fields[mapping::kLimit];
  StoredMapping stored{.path = message_.string(fields[mapping::kFileName]),
                       .build_id = message_.string(fields[mapping::kBuildId]),
                       .start = fields[mapping::kStart],
                       .file_offset = fields[mapping::kFileOffset],
                       .has_functions = fields[mapping::kHasFunctions] != 0};
  stored.has_virtual_addresses = stored.start == 0 && stored.file_offset == 0 &&
                                 (limit == 0 || limit == UINT64_MAX) &&
                                 (!marks_.is_own() || marks_.version >= 3);
  if (marks_.is_own()) {
    if (limit >= limit_for(Mode::unknown)) stored.mode = static_cast<Mode>(limit_for(Mode::user) - limit);
    stored.shift = number_of(bytes, mapping::kShift);
    stored.base = number_of(bytes, mapping::kBase).value_or(0);
    stored.release = message_.string(number_of(bytes, mapping::kRelease).value_or(0));
  }
  const bool is_program = objects_.empty() && !stored.path.starts_with('[');
  const StoredObject& object = objects_[fields[mapping::kId]] =
      StoredObject(stored, marks_, file, destination_);
  if (is_program && marks_.version != 1) destination_.add_info({.program = std::string(stored.path)});
  if (is_program) program_ = object.name();
}

void Locations::add_function(std::string_view bytes) {
  const Numbers fields = numbers_of(bytes);
  const std::string_view name = message_.string(fields[function::kName]);
  Function& added = functions_[fields[function::kId]] = {
      shown_name(name, message_.string(fields[function::kSystemName]), marks_, destination_),
      message_.string(fields[function::kFileName]), static_cast<std::uint32_t>(fields[function::kStartLine])};
  added.is_dropped = is_dropped(added.name);
  if (!marks_.is_own()) return;
  // In our own files a function's file may be only that of one of its lines.
  added.has_own_file = number_of(bytes, function::kHasOwnFile).has_value();
  added.start = number_of(bytes, function::kStart).value_or(0);
  if (number_of(bytes, function::kIsStandIn)) added.name.clear();
}

void Locations::add_location(std::string_view bytes) {
  const Numbers fields = numbers_of(bytes);
  const auto mapped = objects_.find(fields[location::kMappingId]);
  const StoredObject unmapped;
  const StoredObject& object = mapped != objects_.end() ? mapped->second : unmapped;
  const std::uint64_t address = fields[location::kAddress];
  Frame frame = object.place(address);
  Place place{.first = static_cast<std::uint32_t>(frames_.size()), .mode = frame.mode};

  parts_of(bytes, location::kLine, lines_);
  if (lines_.size() > kMaxStackDepth) check(stack_too_deep(lines_.size()));
  destination_.expand(16 * lines_.size());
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
    const std::uint64_t start = marks_.version == 1 ? function_start(id, address) : found->second.start;
    frames_.push_back(destination_.intern_frame(frame, object.dso(), start, found->second.has_own_file,
                                                found->second.start_line));
    if (found->second.is_dropped) dropped_.insert(frames_.back());
  }
  if (frames_.size() == place.first) frames_.push_back(destination_.intern_frame(frame, object.dso()));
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
