// What a pprof file must know of its locations before it writes the first: its mappings come ahead of them,
// so that a truncated file has all that its samples need.
#pragma once
#include <algorithm>
#include <map>
#include <set>
#include <vector>

#include "write/stored/stored.hpp"

namespace PERFHIST_NAMESPACE::write {

struct PprofMapping {
  std::string_view path, build_id;
  Mode mode = Mode::user;
  std::uint64_t lowest = UINT64_MAX, highest = 0;  ///< Of its locations' addresses.
  bool has_functions = false, has_filenames = false, has_line_numbers = false, has_inline_frames = false;
  bool is_executable = false;  ///< By its name it is no library.
  double period = 0;           ///< Of the samples whose outermost frame in an executable is in this one.
};

class PprofPlaces {
 public:
  explicit PprofPlaces(const StoredJob& job) : port_(job.port), has_only_addresses_(job.options.addresses) {
    for (const Evsel* evsel : job.evsels)
      port_.for_each_row(*evsel, [&](const OutputRow& row) { survey(row); });
  }

  /// In the order in which they were met.
  const std::vector<PprofMapping>& mappings() const { return mappings_; }
  /// An index into `mappings`.
  std::uint32_t mapping_of(LocationId id) const { return mapping_by_location_[id]; }
  bool has_main_thread(std::int32_t pid) const { return main_threads_.contains(pid); }

  std::span<const LocationId> frames_of(const OutputRow& row) {
    return has_only_addresses_ ? port_.addresses_of(row) : port_.frames_of(row);
  }

  /// The frame as it is written.
  Frame frame(LocationId id) {
    if (!has_only_addresses_) return port_.frame(id);
    const Frame place = port_.place(id);
    const bool can_be_found = place.address != 0 && port_.dso_of(id) != kUnknownDso;
    return port_.came_named(id) && !can_be_found ? port_.frame(id) : place;
  }

 private:
  void survey(const OutputRow& row) {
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
      if (executable == kNone && mappings_[index].is_executable) executable = index;
    }
    if (executable != kNone)
      mappings_[executable].period += static_cast<double>(magnitude(row.weight.period));
    if (std::exchange(last_context_, row.context) == row.context) return;
    if (const Context context = port_.context(row.context); context.pid == context.tid)
      main_threads_.insert(context.pid);
  }

  std::uint32_t add_location(LocationId id) {
    const Frame found = frame(id);
    const auto [known, is_new] =
        indices_.try_emplace({port_.dso_of(id), found.mode}, static_cast<std::uint32_t>(mappings_.size()));
    if (is_new) {
      const Dso& dso = port_.dso(port_.dso_of(id));
      mappings_.push_back({.path = dso_at_path(dso.path).name == found.dso ? dso.path : found.dso,
                           .build_id = dso.build_id,
                           .mode = found.mode,
                           .is_executable = found.mode == Mode::user && !found.dso.starts_with('[') &&
                                            !found.dso.ends_with(".so") &&
                                            found.dso.find(".so.") == found.dso.npos});
    }
    PprofMapping& mapping = mappings_[known->second];
    mapping.lowest = std::min(mapping.lowest, found.address);
    mapping.highest = std::max(mapping.highest, found.address);
    add_names(mapping, found);
    return known->second;
  }

  /// Returns whether the frame has a name.
  static bool add_names(PprofMapping& mapping, const Frame& frame) {
    if (frame.function.empty()) return false;
    mapping.has_filenames |= !frame.file.empty();
    mapping.has_line_numbers |= frame.line != 0;
    return mapping.has_functions = true;
  }

  WriterPort& port_;
  bool has_only_addresses_;
  std::vector<PprofMapping> mappings_;
  std::map<std::pair<DsoId, Mode>, std::uint32_t> indices_;
  PagedVector<std::uint32_t, LocationId> mapping_by_location_;
  std::set<std::int32_t> main_threads_;
  ContextId last_context_ = kNoId;
};

}  // namespace PERFHIST_NAMESPACE::write
