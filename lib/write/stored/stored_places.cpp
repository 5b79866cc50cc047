#include "write/stored/stored_places.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::write {
namespace {

/// Returns whether the frame has a name.
bool add_names(StoredMapping& mapping, const Frame& frame) {
  if (frame.function.empty()) return false;
  mapping.has_filenames |= !frame.file.empty();
  mapping.has_line_numbers |= frame.line != 0;
  return mapping.has_functions = true;
}

}  // namespace

StoredPlaces::StoredPlaces(const StoredJob& job)
    : port_(job.port), has_only_addresses_(job.options.addresses) {
  for (const Evsel* evsel : job.evsels)
    port_.for_each_row(*evsel, [&](const OutputRow& row) { survey(row); });
  for (std::uint32_t index = 0; index < mappings_.size(); ++index) place(index);
}

// `go tool pprof` gives the binary that it is handed to the first mapping, so that is the one with no names.
std::uint32_t StoredPlaces::main_mapping(std::string_view program) const {
  std::map<std::string_view, double> periods;
  for (std::uint32_t index = 0; index < mappings_.size(); ++index)
    periods[mappings_[index].path] += uses_[index].period;
  const auto rank = [&](std::uint32_t index) {
    const std::string_view path = mappings_[index].path;
    return std::tuple(path == program, uses_[index].is_executable, periods[path], path,
                      !mappings_[index].has_functions);
  };
  std::uint32_t best = kNone;
  for (std::uint32_t index = 0; index < mappings_.size(); ++index) {
    if (best == kNone || rank(index) > rank(best)) best = index;
  }
  return best != kNone && (program.empty() || mappings_[best].path == program) ? best : kNone;
}

Frame StoredPlaces::frame(LocationId id) {
  if (!has_only_addresses_) return port_.frame(id);
  const Frame place = port_.place(id);
  // A frame that came with its name may have an address that only tells it from others, as those of text do.
  const Dso& dso = port_.dso(port_.dso_of(id));
  const bool can_be_found = place.address != 0 && !dso.build_id.empty();
  const bool has_only_name = dso.kind == DsoKind::ksymbol || (port_.came_named(id) && !can_be_found);
  return has_only_name ? port_.frame(id) : place;
}

std::uint64_t StoredPlaces::address_of(LocationId id, const Frame& frame) const {
  const StoredMapping& mapping = mappings_[mapping_of(id)];
  return frame.address != 0 ? frame.address + mapping.shift.value_or(mapping.start - mapping.file_offset) : 0;
}

void StoredPlaces::survey(const OutputRow& row) {
  std::uint32_t executable = kNone, outer = kNone;
  const std::span<const LocationId> frames = frames_of(row);
  for (auto id = frames.rbegin(); id != frames.rend(); ++id) {
    // An inlined frame is a line of its caller's location.
    if (outer != kNone && port_.is_inlined(*id)) {
      mappings_[outer].has_inline_frames |= add_names(mappings_[outer], frame(*id));
      continue;
    }
    std::uint32_t& index = mapping_by_location_.extended_to(*id, kNone);
    if (index == kNone) index = add_location(*id);
    outer = index;
    if (executable == kNone && uses_[index].is_executable) executable = index;
  }
  if (executable != kNone) uses_[executable].period += static_cast<double>(magnitude(row.weight.period));
  if (std::exchange(last_context_, row.context) == row.context) return;
  if (const Context context = port_.context(row.context); context.pid == context.tid)
    main_threads_.insert(context.pid);
}

std::uint32_t StoredPlaces::add_location(LocationId id) {
  const Frame found = frame(id);
  const DsoId dso = port_.dso_of(id);
  const bool has_line = !found.function.empty() || found.address == 0;  // Or else a stand-in.
  const std::optional<std::uint64_t> shift = shift_at(dso, found);
  const auto [known, is_new] =
      indices_.try_emplace({dso, found.mode, has_line, shift}, static_cast<std::uint32_t>(mappings_.size()));
  if (is_new) {
    mappings_.push_back(new_mapping(dso, found));
    mappings_.back().shift = shift;
    mappings_.back().has_functions = has_line;
    uses_.push_back({.dso = dso,
                     .is_executable = found.mode == Mode::user && !found.dso.starts_with('[') &&
                                      !found.dso.ends_with(".so") &&
                                      found.dso.find(".so.") == found.dso.npos});
  }
  Use& use = uses_[known->second];
  if (found.address != 0) use.lowest = std::min(use.lowest, found.address);
  use.highest = std::max(use.highest, found.address);
  add_names(mappings_[known->second], found);
  return known->second;
}

StoredMapping StoredPlaces::new_mapping(DsoId id, const Frame& frame) const {
  const Dso& dso = port_.dso(id);
  StoredMapping mapping{.path = std::string(dso_at_path(dso.path).name == frame.dso ? dso.path : frame.dso),
                        .build_id = dso.build_id,
                        .mode = frame.mode};
  if (!has_only_addresses_ || (dso.kind != DsoKind::kernel && dso.kind != DsoKind::module)) return mapping;
  // As in perf, the kernel's name ends in the symbol that was at its base.
  mapping.path =
      dso.kind == DsoKind::kernel ? std::string(kKernelName) + dso.system.reference_symbol : dso.path;
  mapping.base = dso.base;
  mapping.release = dso.system.release;
  return mapping;
}

std::optional<std::uint64_t> StoredPlaces::shift_at(DsoId id, const Frame& frame) {
  if (frame.mode != Mode::user) return std::nullopt;
  if (const auto known = port_.layout_of(id).shift) return known;
  const auto [segments, is_new] = segments_.try_emplace(id);
  if (is_new) segments->second = port_.segments_of(id);
  for (const auto& [offset, size, address] : segments->second) {
    if (frame.address - offset < size) return address - offset;
  }
  return std::nullopt;
}

// `go tool pprof` takes the start for the first page of the code segment.
void StoredPlaces::place(std::uint32_t index) {
  constexpr std::uint64_t kMappingSpan = std::uint64_t{1} << 36, kPageSize = 4096;
  StoredMapping& mapping = mappings_[index];
  const Use& use = uses_[index];
  if (mapping.shift || mapping.mode != Mode::user || !mapping.path.starts_with('/') || use.highest == 0 ||
      use.highest >= kMappingSpan || port_.dso(use.dso).kind == DsoKind::jit)
    return;
  const std::uint64_t bias = (index + 1) * kMappingSpan,
                      code = port_.layout_of(use.dso).code_offset.value_or(0);
  mapping.file_offset = code <= use.lowest ? code : 0;
  mapping.start = bias + mapping.file_offset;
  mapping.limit = bias + (use.highest / kPageSize + 1) * kPageSize;
}

}  // namespace PERFHIST_NAMESPACE::write
