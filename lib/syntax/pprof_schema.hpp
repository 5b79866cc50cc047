// The field numbers of pprof's profile.proto, and what perfhist adds within its rules.
#pragma once
#include <cstdint>
#include <string_view>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE::pprof {

namespace profile {
enum : std::uint32_t {
  kSampleType = 1,
  kSample,
  kMapping,
  kLocation,
  kFunction,
  kString,
  kTime = 9,
  kDuration,
  kPeriodType,
  kPeriod,
  kComment,
  kDefaultSampleType
};
}
namespace value_type {
enum : std::uint32_t { kType = 1, kUnit };
}
namespace sample {
enum : std::uint32_t { kLocationId = 1, kValue, kLabel };
}
namespace label {
enum : std::uint32_t { kKey = 1, kText, kNumber };
}
namespace mapping {
enum : std::uint32_t {
  kId = 1,
  kStart,
  kLimit,
  kFileOffset,
  kFileName,
  kBuildId,
  kHasFunctions,
  kHasFilenames
};
}
namespace location {
enum : std::uint32_t { kId = 1, kMappingId, kAddress, kLine };
}
namespace line {
enum : std::uint32_t { kFunctionId = 1, kLine };
}
namespace function {
enum : std::uint32_t { kId = 1, kName, kSystemName, kFileName };
}

/// The comment that marks a file of ours. The rest of this header applies only to those.
inline constexpr std::string_view kOwnComment = "Written by perfhist";

/// Labels for a sample's context.
inline constexpr std::string_view kComm = "comm", kPid = "pid", kTid = "tid", kCpu = "cpu";
/// The sample's mode, if that is not its leaf's.
inline constexpr std::string_view kMode = "perfhist:mode";
/// The number of samples, if that is not 1.
inline constexpr std::string_view kCount = "perfhist:samples";
/// Marks a sample whose self figures belong to the function that its leaf was inlined into.
inline constexpr std::string_view kOuterSelf = "perfhist:outer";

/// A mapping starts at 0, so that addresses are file offsets, and its limit tells its mode.
constexpr std::uint64_t limit_for(Mode mode) { return UINT64_MAX - static_cast<std::uint64_t>(mode); }

/// A function's id has a serial number in its high half, and the low half of the function's start in its low
/// half. The start tells apart functions of one name.
constexpr std::uint64_t function_id(std::uint32_t serial, std::uint64_t start) {
  return (std::uint64_t{serial} + 1) << 32 | (start & UINT32_MAX);
}

/// The start of the function at `address`; 0 if another tool has renumbered the ids.
constexpr std::uint64_t function_start(std::uint64_t id, std::uint64_t address) {
  return id >> 32 == 0 || (id & UINT32_MAX) == 0 ? 0 : address - ((address - id) & UINT32_MAX);
}

}  // namespace PERFHIST_NAMESPACE::pprof
