#pragma once
#include <map>
#include <optional>
#include <set>
#include <tuple>
#include <vector>

#include "write/stored/stored.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Tools take an address for a virtual one of the ELF file if its mapping starts at 0. Where the file is not
/// at hand and only offsets are known, the mapping gets a made-up place in memory instead.
struct StoredMapping {
  std::string path;
  std::string_view build_id = {}, release = {};
  Mode mode = Mode::user;
  std::uint64_t base = 0;                               ///< As in `Dso`, if names are to be looked up.
  std::optional<std::uint64_t> shift = {};              ///< A virtual address less its offset.
  std::uint64_t start = 0, limit = 0, file_offset = 0;  ///< All are 0 unless it has a place.
  /// Its locations all have functions, or none does. Tools look up only the latter, and Pyroscope shows only
  /// the former where there are both.
  bool has_functions = false;
  bool has_filenames = false, has_line_numbers = false, has_inline_frames = false;
};

/// What pprof and OTLP must know of all locations before they write the first.
class StoredPlaces {
 public:
  explicit StoredPlaces(const StoredJob& job);

  /// In the order in which they were met.
  const std::vector<StoredMapping>& mappings() const { return mappings_; }
  /// An index into `mappings`.
  std::uint32_t mapping_of(LocationId id) const { return mapping_by_location_[id]; }
  /// The mapping of `program`, or with none that of the executable with the most samples. `kNone` if there is
  /// none.
  std::uint32_t main_mapping(std::string_view program) const;
  bool has_main_thread(std::int32_t pid) const { return main_threads_.contains(pid); }

  std::span<const LocationId> frames_of(const OutputRow& row) {
    return has_only_addresses_ ? port_.addresses_of(row) : port_.frames_of(row);
  }
  /// Calls `visit` for each run of frames that is one location: those that were inlined, and then their
  /// function.
  void for_each_location(std::span<const LocationId> stack, const auto& visit) const {
    for (std::size_t begin = 0, end = 0; begin < stack.size(); begin = ++end) {
      while (end + 1 < stack.size() && port_.is_inlined(stack[end])) ++end;
      visit(stack.subspan(begin, end + 1 - begin));
    }
  }

  /// The frame as it is written, but for its address.
  Frame frame(LocationId id);
  /// That address. An offset of 0 means none, and stays 0.
  std::uint64_t address_of(LocationId id, const Frame& frame) const;

 private:
  struct Use {
    DsoId dso;
    std::uint64_t lowest = UINT64_MAX, highest = 0;  // Of its locations' offsets.
    bool is_executable = false;                      // By its name it is no library.
    double period = 0;  // Of the samples whose outermost frame in an executable is in this one.
  };

  void survey(const OutputRow& row);
  std::uint32_t add_location(LocationId id);
  StoredMapping new_mapping(DsoId id, const Frame& frame) const;
  std::optional<std::uint64_t> shift_at(DsoId id, const Frame& frame);
  void place(std::uint32_t index);

  WriterPort& port_;
  bool has_only_addresses_;
  std::vector<StoredMapping> mappings_;
  std::vector<Use> uses_;  // By mapping.
  std::map<std::tuple<DsoId, Mode, bool, std::optional<std::uint64_t>>, std::uint32_t> indices_;
  std::map<DsoId, std::vector<LoadedSegment>> segments_;
  PagedVector<std::uint32_t, LocationId> mapping_by_location_;
  std::set<std::int32_t> main_threads_;
  ContextId last_context_ = kNoId;
};

}  // namespace PERFHIST_NAMESPACE::write
