// Spans say which request a thread worked on, and when.
#pragma once
#include <cstdint>
#include <span>
#include <string_view>

#include "perfhist/sample.hpp"

namespace PERFHIST_NAMESPACE {

/// A stretch of one thread's time. A request is one span or several, and its first span names it.
struct Span {
  std::string_view name = {};
  std::uint64_t start = 0;  ///< In nanoseconds, on the samples' clock.
  std::uint64_t end = 0;    ///< Exclusive.
  std::int32_t tid = 0;     ///< As in the samples' contexts.
  /// Spans with one id are one request. With 0, it belongs to the request of the span that it lies in on its
  /// thread, or to the only one that lies in it, or else is a request by itself.
  std::uint64_t request = 0;
  std::span<const Label> labels = {};  ///< With the name, they may take `kMaxNameLength` bytes.
};

/// The most requests that an evlist can keep past the end of its time log.
inline constexpr std::uint32_t kMaxSlowestRequests = 10'000;

/// A view gives each sample in a span these labels, and those of the span, of the spans of its request that
/// it lies in, and of the request's first span. Durations are numbers of nanoseconds.
namespace span_label {
inline constexpr std::string_view name = "span.name";  ///< Of the innermost span, as is the next.
inline constexpr std::string_view duration = "span.duration";
inline constexpr std::string_view within = "span.within";  ///< For filters: that name, and those around it.
inline constexpr std::string_view request_name = "request.name";
inline constexpr std::string_view request_duration = "request.duration";
inline constexpr std::string_view request_id = "request.id";  ///< One is made up for a request that has none.
/// "slow" for the slowest 1% of the requests of one name, and "usual" for the rest.
inline constexpr std::string_view request_speed = "request.speed";
}  // namespace span_label

}  // namespace PERFHIST_NAMESPACE
