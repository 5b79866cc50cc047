// The field numbers and conventions of OpenTelemetry's profiles (v1development, release 1.10), and what
// perfhist adds.
#pragma once
#include <array>
#include <cstdint>
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::otlp {

namespace data {
enum : std::uint32_t { kResourceProfiles = 1, kDictionary };
}
namespace dictionary {
enum : std::uint32_t { kMapping = 1, kLocation, kFunction, kLink, kString, kAttribute, kStack };
}
/// ResourceProfiles and ScopeProfiles each have a description, and then what they hold.
namespace group {
enum : std::uint32_t { kDescription = 1, kMember };
}
namespace resource {
enum : std::uint32_t { kAttribute = 1 };
}
namespace scope {
enum : std::uint32_t { kName = 1, kVersion, kAttribute };
}
namespace profile {
enum : std::uint32_t { kSampleType = 1, kSample, kTime, kDuration, kPeriodType, kPeriod, kAttribute = 11 };
}
namespace value_type {
enum : std::uint32_t { kType = 1, kUnit };
}
namespace sample {
enum : std::uint32_t { kStack = 1, kAttribute, kLink, kValue, kTime };
}
namespace stack {
enum : std::uint32_t { kLocation = 1 };
}
namespace location {
enum : std::uint32_t { kMapping = 1, kAddress, kLine, kAttribute };
}
namespace line {
enum : std::uint32_t { kFunction = 1, kLine };
}
namespace function {
enum : std::uint32_t { kName = 1, kSystemName, kFileName, kStartLine };
}
namespace mapping {
enum : std::uint32_t { kStart = 1, kLimit, kFileOffset, kFileName, kAttribute };
}
namespace link {
enum : std::uint32_t { kTraceId = 1, kSpanId };
}
/// KeyValue has its key as a text or as an index. KeyValueAndUnit has the index first.
namespace attribute {
enum : std::uint32_t { kKey = 1, kValue, kKeyIndex };
}
namespace any_value {
enum : std::uint32_t { kText = 1, kBool, kNumber, kReal, kArray, kList, kBytes, kTextIndex };
}

inline constexpr std::string_view kThreadName = "thread.name", kPid = "process.pid", kTid = "thread.id",
                                  kCpu = "cpu.logical_number", kProgram = "process.executable.name",
                                  kService = "service.name", kFrameType = "profile.frame.type";
inline constexpr std::string_view kGnuId = "process.executable.build_id.gnu",
                                  kGoId = "process.executable.build_id.go",
                                  kHashId = "process.executable.build_id.htlhash";
/// As a build id of ours, the hash of a file's ends has this before it.
inline constexpr std::string_view kHashPrefix = "htlhash:";
/// The frames of a runtime that have no mapping are of the object `[TYPE]`.
inline constexpr std::array<std::string_view, 9> kRuntimes = {"jvm",  "dotnet", "cpython", "ruby",  "php",
                                                              "perl", "v8js",   "beam",    "luajit"};
/// A link is these two labels, in hex.
inline constexpr std::string_view kTraceIdLabel = "trace_id", kSpanIdLabel = "span_id";

/// The name of our scope. The rest of this header applies only within it.
inline constexpr std::string_view kOwnScope = "perfhist", kOwnPrefix = "perfhist.";
/// Of the scope: the comments of our pprof files as an array, and `ProfileInfo::clock_offset` and `program`.
inline constexpr std::string_view kMarks = "perfhist.marks", kClockOffset = "perfhist.clock_offset",
                                  kProgramPath = "perfhist.program";
/// Of the scope: the `service.name` that stands in the resource only because none was known.
inline constexpr std::string_view kMadeUpService = "perfhist.made_up_service";
/// Of a profile: the number of its event, and that event's traits. One with `kCounts` has the counts of its
/// event's profile of the same shape, sample by sample. Without it, each value counts 1.
inline constexpr std::string_view kEvent = "perfhist.event", kSpans = "perfhist.spans",
                                  kDefault = "perfhist.default", kCounts = "perfhist.counts";
/// Of a mapping, and of a location: what our pprof files have in fields of their own.
inline constexpr std::string_view kMode = "perfhist.mode", kShift = "perfhist.shift", kBase = "perfhist.base",
                                  kRelease = "perfhist.release", kStart = "perfhist.start",
                                  kHasOwnFile = "perfhist.own_file";
/// Of a sample with a negative value, so that it is never summed with a positive one.
inline constexpr std::string_view kDebit = "perfhist.debit";

}  // namespace PERFHIST_NAMESPACE::otlp
