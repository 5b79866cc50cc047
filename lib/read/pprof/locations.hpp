#pragma once
#include <span>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "read/pprof/message.hpp"
#include "read/pprof/stored_object.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

/// Interns the locations of a pprof message, and finds them by their ids in it.
class Locations {
 public:
  struct Place {
    std::uint32_t first = 0;
    std::uint32_t nr_frames = 0;  ///< At least one.
    Mode mode = Mode::user;
  };

  /// No binary that is newer than `file` will give names.
  Locations(const Message& message, const Marks& marks, const ProfileFile& file, Destination& destination);

  /// Fails if there is none, unless the message is cut short.
  Place find(std::uint64_t id) const;
  /// Innermost first.
  std::span<const LocationId> frames_of(const Place& place) const {
    return std::span(frames_).subspan(place.first, place.nr_frames);
  }
  /// Where a chain, leaf first, starts once the frames that the profile's `drop_frames` matches are gone.
  std::size_t first_kept(std::span<const LocationId> chain) const;
  /// The name of the first mapping, which is the program's.
  const std::string& program() const { return program_; }

 private:
  struct Function {
    std::string name;
    std::string_view file;
    std::uint32_t start_line = 0;
    std::uint64_t start = 0;
    bool has_own_file = true;
    bool is_dropped = false;
  };

  std::optional<NamePattern> pattern_in(std::uint32_t field, const char* name);
  bool is_dropped(std::string_view function);
  void add_mapping(std::string_view bytes, const ProfileFile& file);
  void add_function(std::string_view bytes);
  void add_location(std::string_view bytes);

  const Message& message_;
  const Marks& marks_;
  Destination& destination_;
  std::optional<NamePattern> drop_, keep_;
  std::unordered_set<LocationId> dropped_;
  std::string program_;
  std::unordered_map<std::uint64_t, StoredObject> objects_;
  std::unordered_map<std::uint64_t, Function> functions_;
  std::vector<Place> by_small_id_;  // Writers mostly count from 1.
  std::unordered_map<std::uint64_t, Place> by_large_id_;
  std::vector<LocationId> frames_;  // The first stands for locations that a truncated message lacks.
  std::vector<std::string_view> lines_;
};

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
