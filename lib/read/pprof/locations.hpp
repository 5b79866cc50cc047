#pragma once
#include <deque>
#include <span>
#include <unordered_map>
#include <vector>

#include "read/base/destination.hpp"
#include "read/base/foreign_objects.hpp"
#include "read/pprof/message.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

/// What the comments say of who wrote a file.
struct Origin {
  int version = 0;  ///< Of our format; 0 for another writer's file.
  bool has_only_addresses = false;

  bool is_own() const { return version != 0; }
};

/// Interns the locations of a pprof message, and finds them by their ids in it.
class Locations {
 public:
  struct Place {
    std::uint32_t first = 0;
    std::uint32_t nr_frames = 0;  ///< At least one.
    Mode mode = Mode::user;
  };

  /// No binary that is newer than `file` will give names.
  Locations(const Message& message, Origin origin, const ProfileFile& file, Destination& destination);

  /// Fails if there is none, unless the message is cut short.
  Place find(std::uint64_t id) const;
  /// Innermost first.
  std::span<const LocationId> frames_of(const Place& place) const {
    return std::span(frames_).subspan(place.first, place.nr_frames);
  }
  /// The name of the first mapping, which is the program's.
  const std::string& program() const { return program_; }

 private:
  struct Object {
    DsoId dso = kUnknownDso;
    std::uint64_t bias = 0;
    std::optional<Mode> mode;
    std::optional<SharedDso> by_virtual_address;  // If set, addresses are those of this object's own file.
  };

  struct Function {
    std::string_view name, file;
    std::uint64_t start = 0;
    bool has_own_file = true;
  };

  void add_mapping(const Numbers& fields, const ProfileFile& file);
  void add_function(std::string_view bytes);
  void add_location(std::string_view bytes);

  const Message& message_;
  Origin origin_;
  Destination& destination_;
  std::string program_;
  std::unordered_map<std::uint64_t, Object> objects_;
  std::unordered_map<std::uint64_t, Function> functions_;
  std::vector<Place> by_small_id_;  // Writers mostly count from 1.
  std::unordered_map<std::uint64_t, Place> by_large_id_;
  std::vector<LocationId> frames_;  // The first stands for locations that a truncated message lacks.
  std::vector<std::string_view> lines_;
  std::deque<std::string> demangled_;
};

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
