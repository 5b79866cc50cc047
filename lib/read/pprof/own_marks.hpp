// What our own pprof and OTLP files say beyond their formats.
#pragma once
#include <map>
#include <span>
#include <string_view>
#include <unordered_map>

#include "read/base/destination.hpp"

namespace PERFHIST_NAMESPACE::read::pprof_input {

/// Its texts point into the comments.
struct Marks {
  void take(std::string_view comment);
  /// Gives the destination the losses.
  void report(Destination& destination) const;

  bool is_own() const { return version != 0; }
  /// Of a type, a unit or a label's key.
  std::string_view true_name(std::string_view written) const {
    const auto found = names.find(written);
    return found != names.end() ? found->second : written;
  }

  int version = 0;  ///< Of our format; 0 for another writer's file.
  bool has_only_addresses = false, is_user_only = false, has_estimates = false, is_truncated = false;
  std::uint64_t lost_samples = 0, throttles = 0;
  std::unordered_map<std::string_view, std::string_view> names;
};

/// The labels of our own files that are no labels of the sample.
class OwnLabels {
 public:
  /// Returns whether the label is one of those. `leaf` has the frames of the sample's first location.
  bool take(const Marks& marks, const Label& label, std::span<const LocationId> leaf, Sample& sample);
  /// Call it after a sample's last label.
  void end_sample(const Context& context);
  /// Call it once the samples have counted. The names are later than `time`.
  void name_threads(Destination& destination, std::uint64_t time) const;

 private:
  struct Name {
    std::string text;
    bool is_of_process;
  };

  std::optional<Name> name_;
  std::map<std::pair<std::int32_t, std::int32_t>, Name> last_names_;  // By pid and tid.
};

}  // namespace PERFHIST_NAMESPACE::read::pprof_input
