#pragma once
#include <cstdint>
#include <map>
#include <string>

#include "read/perf/events.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// What a recording says about the machine that it was made on.
struct Environment {
  std::string hostname;
  std::string kernel_release;
  std::string architecture;
  std::string kernel_path;  ///< That of its build id, such as a vmlinux.
  std::string kernel_build_id;
  std::map<std::string, std::string, std::less<>> build_ids;  ///< By path.
  bool is_directory = false;
  std::int64_t recorded_at = 0;  ///< See `Dso::recorded_at`.
};

/// Whether `apply_feature` has a use for a header feature.
bool is_wanted_feature(std::uint64_t feature);

/// Takes in one header feature, which may also name events.
void apply_feature(std::uint64_t feature, Cursor bytes, Environment& environment, Events& events);

/// Takes in an entry of the build id table, or the record that looks the same.
void apply_build_id(const Record& record, Environment& environment);

std::string to_hex(std::string_view bytes);

}  // namespace PERFHIST_NAMESPACE::read::perf
