#pragma once
#include <cstdint>
#include <string>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE {

/// What a warning is about. The values are those of the C ABI's `PH_WARNING_*`, which says what each means.
/// Later releases add more.
enum class WarningCode : std::uint8_t {
  other = 0,
  missing_file = 1,
  wrong_file = 2,
  unidentified_file = 3,
  unusable_file = 4,
  limit = 5,
  no_kernel_symbols = 6,
  missing_jit_file = 7,
  wrong_jit_file = 8,
  ambiguous_jit_code = 9,
  no_lines = 10,
  no_source = 11,
  unmapped_samples = 12,
  lost_samples = 13,
  cut_stacks = 14,
  junk_stacks = 15,
  damaged_input = 16,
  unknown_time = 17,
  too_many_warnings = 18,
  estimates = 19,
};

/// What a host needs to act on a warning. A part that does not apply is empty, -1 or 0.
struct WarningInfo {
  WarningCode code = WarningCode::other;
  std::string path = {};      ///< Of the object that it is about, as it was mapped.
  std::string build_id = {};  ///< Of that object, in hex.
  std::int32_t pid = -1;      ///< A process that mapped it.
  std::uint64_t count = 0;    ///< How many samples, stacks or records it is about.
  std::uint64_t total = 0;    ///< What `count` is a part of.
};

/// Who reads the warnings, which decides what they advise.
enum class Audience : std::uint8_t {
  host,     ///< They name the library's options.
  command,  ///< They name the flags of `perfhist`.
};

}  // namespace PERFHIST_NAMESPACE
