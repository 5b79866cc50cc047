#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "perfhist/detail/store/span_log.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The least duration that is slow: that of the slowest 1%, but always above the least. `durations` are
/// ascending.
std::uint64_t least_slow(std::span<const std::uint64_t> durations);

/// An evlist's spans at one moment, by thread and by request.
class RequestIndex {
 public:
  struct Entry : PackedSpan {
    std::uint32_t parent = kNone;  ///< The span that it lies in on its thread.
    std::uint32_t request = kNone;
    bool is_kept = false, has_kept_samples = false;
  };

  struct Request {
    std::uint64_t duration() const { return end - start; }

    std::uint64_t id = 0, start = UINT64_MAX, end = 0;
    std::uint32_t first = 0, size = 0;  ///< Among the members.
    bool is_kept = false, has_kept_samples = false;
    bool is_slow = false;
  };

  /// A part of a span in which none that started later goes on. The end is exclusive.
  struct Stretch {
    std::uint64_t start, end;
    std::uint32_t span;
  };

  /// The log has every sample from `logged_from` on.
  RequestIndex(SpanLog::Snapshot snapshot, std::uint64_t logged_from);

  /// Spans and samples are all there from this time on.
  std::uint64_t complete_from() const { return complete_from_; }
  /// By thread and start. One comes before those that lie in it.
  const std::vector<Entry>& spans() const { return spans_; }
  const std::vector<Request>& requests() const { return requests_; }
  /// By their starts. The first names it.
  std::span<const std::uint32_t> members_of(const Request& request) const {
    return std::span(members_).subspan(request.first, request.size);
  }
  const Entry& head_of(const Request& request) const { return spans_[members_[request.first]]; }
  /// Pages go whole, so the index has some requests that are older than the log, and were not kept.
  bool has_expired(const Request& request) const { return request.end < complete_from_ && !request.is_kept; }

  /// Appends the stretches of some spans, which must be in the order of `members_of`.
  void tile(std::span<const std::uint32_t> ids, std::vector<Stretch>& stretches);
  /// In time order.
  std::span<const Stretch> stretches_of(std::int32_t tid);

 private:
  void list_spans();
  /// Returns for each span the one id that it and those in it have: 0 for none, and all ones for several.
  std::vector<std::uint64_t> nest_spans();
  void find_requests();
  void mark_slow_requests();

  SpanLog::Snapshot snapshot_;
  std::uint64_t complete_from_;
  std::vector<Entry> spans_;
  std::vector<Request> requests_;
  std::vector<std::uint32_t> members_, open_;
  std::unordered_map<std::int32_t, std::vector<Stretch>> by_thread_;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/view/request_index.ipp"
#endif
