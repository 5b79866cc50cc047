// The field numbers of pprof's profile.proto, and what perfhist adds within its rules.
#pragma once
#include <cstdint>
#include <string>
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
  kDropFrames,
  kKeepFrames,
  kTime,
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
enum : std::uint32_t { kKey = 1, kText, kNumber, kUnit };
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
  kHasFilenames,
  kHasLineNumbers,
  kHasInlineFrames
};
/// Fields of our own. The shift is a virtual address less its file offset. The other two are `Dso::base`, and
/// the string of a kernel's release.
enum : std::uint32_t { kShift = 1000, kBase, kRelease };
}  // namespace mapping
namespace location {
enum : std::uint32_t { kId = 1, kMappingId, kAddress, kLine };
}
namespace line {
enum : std::uint32_t { kFunctionId = 1, kLine };
}
namespace function {
enum : std::uint32_t { kId = 1, kName, kSystemName, kFileName, kStartLine };
/// Fields of our own, which other readers pass over. The start tells apart functions of one name, and with
/// `kHasOwnFile` so does the file. A stand-in is the line of a location that has neither name nor address.
enum : std::uint32_t { kStart = 1000, kHasOwnFile, kIsStandIn };
}  // namespace function

/// The comment that marks a file of ours. The rest of this header applies only to those.
inline constexpr std::string_view kOwnComment = "Written by perfhist";

/// From version 2 on, the start of a comment that ends in the format's version.
inline constexpr std::string_view kVersionIs = "perfhist:format=";
inline constexpr int kVersion = 3;
/// The comment of a file whose names are to be looked up.
inline constexpr std::string_view kOnlyAddresses = "perfhist:addresses";
/// From version 3 on, types, units and the keys of labels have only letters, digits, `_` and `.`. For each
/// that had to change, a comment starts so and ends in `WRITTEN=TRUE`.
inline constexpr std::string_view kNameIs = "perfhist:name:";

/// The start of a comment that ends in the number of samples that were lost.
inline constexpr std::string_view kLostSamples = "perfhist:lost=";
/// The same, for how often the kernel throttled the sampling.
inline constexpr std::string_view kThrottles = "perfhist:throttled=";
/// The comment of a file in which no event sampled the kernel.
inline constexpr std::string_view kUserOnly = "perfhist:user_only";
/// That of one whose heap events were scaled up from sampled allocations.
inline constexpr std::string_view kEstimates = "perfhist:estimates";
/// That of one that was made from a truncated file, and would otherwise pass for a whole, faster run.
inline constexpr std::string_view kTruncated = "perfhist:truncated";

/// From version 2 on, the sample types of the events are followed by one of counts for each. This is its
/// name.
inline std::string count_type(std::string_view event, std::size_t nr_events) {
  return nr_events == 1 && event != "samples" ? "samples" : std::string(event) + "_samples";
}

/// Labels for a sample's context.
inline constexpr std::string_view kComm = "comm", kPid = "pid", kTid = "tid", kCpu = "cpu";
/// The sample's mode, if that is not its leaf's.
inline constexpr std::string_view kMode = "perfhist:mode";
/// The thread's last name, if that is not the sample's. The second label takes its place if the name is that
/// of a process whose main thread has no samples.
inline constexpr std::string_view kThreadName = "perfhist:thread", kProcessName = "perfhist:process";
/// In version 1, the number of samples, if that is not 1.
inline constexpr std::string_view kCount = "perfhist:samples";
/// Marks a sample whose self figures belong to the function that its leaf was inlined into.
inline constexpr std::string_view kOuterSelf = "perfhist:outer";

/// If a mapping starts at 0, its limit tells its mode. Its addresses are then virtual ones, but before
/// version 3 file offsets.
constexpr std::uint64_t limit_for(Mode mode) { return UINT64_MAX - static_cast<std::uint64_t>(mode); }

/// In version 1, the low half of a function's id is that of its start. This is the start of the function at
/// `address`; 0 if another tool has renumbered the ids.
constexpr std::uint64_t function_start(std::uint64_t id, std::uint64_t address) {
  return id >> 32 == 0 || (id & UINT32_MAX) == 0 ? 0 : address - ((address - id) & UINT32_MAX);
}

}  // namespace PERFHIST_NAMESPACE::pprof
