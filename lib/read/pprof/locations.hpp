#pragma once
#include <span>
#include <unordered_map>
#include <vector>

#include "read/base/destination.hpp"
#include "read/pprof/message.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

/// Interns the locations of a pprof message, and finds them by their ids in it.
class Locations {
 public:
  struct Place {
    std::uint32_t first = 0;
    std::uint32_t nr_frames = 0;  ///< At least one.
    Mode mode = Mode::user;
  };

  /// `is_own` if perfhist wrote it. No binary that is newer than `recorded_at` will give names.
  Locations(const Message& message, bool is_own, std::int64_t recorded_at, Destination& destination);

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
    bool has_filenames = false;
  };

  struct Function {
    std::string_view name, file;
  };

  void add_mapping(const Numbers& fields, std::int64_t recorded_at);
  void add_location(std::string_view bytes);

  const Message& message_;
  bool is_own_;
  Destination& destination_;
  std::string program_;
  std::unordered_map<std::uint64_t, Object> objects_;
  std::unordered_map<std::uint64_t, Function> functions_;
  std::vector<Place> by_small_id_;  // Writers mostly count from 1.
  std::unordered_map<std::uint64_t, Place> by_large_id_;
  std::vector<LocationId> frames_;  // The first stands for locations that a truncated message lacks.
  std::vector<std::string_view> lines_;
};

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
