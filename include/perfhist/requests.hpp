// Why the slow requests are slow. Part of perfhist::io, not of the header-only core.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfhist/evlist.hpp"
#include "perfhist/timeline.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE {

struct RequestsOptions {
  /// Windows, and filters of the labels of spans, choose requests. The other filters choose samples.
  ViewOptions view = {};
  /// By default wall time, or else the default or first event. If wall time has only waits, both count.
  std::optional<std::string> event = {};
  std::optional<std::string> name = {};  ///< Only the requests, or the inner spans, of this name.
  /// Those that take more nanoseconds than this are slow. By default the slowest 1% of each name are.
  std::optional<std::uint64_t> slow_above = {};
};

/// A function in which the slow requests take more time than the usual ones. Times are nanoseconds for each
/// request, and `period` is how much more. The thread is one of those that it happened in.
struct Cause : ThreadPart {
  std::int64_t usual_period = 0;
  std::uint64_t nr_requests = 0;  ///< The slow ones that have clearly more of it.
  /// For a wait, with wake-ups: what the thread at the end of the critical path did for most of that time.
  std::optional<ThreadPart> waker = {};
  std::optional<Waker> ending = {};  ///< If that path ends in a wait.
};

struct SlowRequest {
  std::uint64_t id = 0;  ///< For a filter of `span_label::request_id`.
  std::uint64_t start = 0, duration = 0;
  std::int32_t tid = 0;  ///< Of its first span.
};

/// The requests of one name, or the spans of one name that are only parts of requests.
struct RequestGroup {
  std::string name = {};
  bool is_inner = false;
  /// Of those that end in the time log; in nanoseconds, by nearest rank. Only `worst` counts older ones too.
  std::uint64_t count = 0, median = 0, p99 = 0, worst = 0;
  std::vector<SlowRequest> slow = {};  ///< Slowest first.

  // The rest compare those whose samples are all there, and are 0 if either kind has none. An inner name is
  // compared only if it was asked for, or lies in fewer than 20 requests, as under a span for a whole thread.
  std::uint64_t nr_slow = 0, nr_usual = 0;
  std::int64_t usual_mean = 0;
  /// How much longer the slow ones take, in the mean. The causes and the remainder sum to it.
  std::int64_t difference = 0;
  std::vector<Cause> causes = {};  ///< Largest first.
  std::int64_t remainder = 0;
  /// Parts of the remainder: waiting for a CPU, waiting between a request's spans, and what no sample shows.
  std::int64_t preempted = 0, between_spans = 0, unsampled = 0;
};

/// A snapshot. Its texts last as long as it does.
struct Requests {
  std::vector<RequestGroup> groups = {};  ///< By the sum of their durations, with inner spans last.
  std::vector<std::string> events = {};   ///< Those that the times come from.
  bool has_waits = false;                 ///< If not, time off the CPU is `unsampled`.
  /// The event is in another unit, such as cycles, and the gaps between its samples have told the rate.
  bool has_estimated_times = false;
  std::uint64_t nr_outside = 0;  ///< Requests that are left out, as a recording does not reach over them.
  std::shared_ptr<const void> internal = {};
};

/// Sets the slow requests of each name against the rest. What is within sampling noise is not named, and nor
/// is a function that all requests run and that only a slow machine may have stretched. It resolves symbols,
/// which is a write.
Result<Requests> create_requests(Evlist& evlist, const RequestsOptions& options = {});

}  // namespace PERFHIST_NAMESPACE
