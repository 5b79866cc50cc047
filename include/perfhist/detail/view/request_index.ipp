#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <string_view>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/view/request_index.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Tracers round a start and a duration to microseconds, so an inner span may end a little late.
inline bool lies_in(const PackedSpan::Head& inner, const PackedSpan::Head& outer) {
  return inner.tid == outer.tid && inner.start < outer.end &&
         inner.end <= outer.end + std::min<std::uint64_t>(1000, outer.end - inner.start - 1);
}

/// It is the same in each run, and has 52 bits, so that every reader of JSON keeps it whole.
inline std::uint64_t made_up_id(const PackedSpan::Head& head) {
  const std::uint64_t bits =
      (head.start + static_cast<std::uint32_t>(head.tid) * 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  return bits >> 13 | std::uint64_t{1} << 51;
}

PERFHIST_FUNCTION std::uint64_t least_slow(std::span<const std::uint64_t> durations) {
  if (durations.empty()) return UINT64_MAX;
  const std::uint64_t least = durations[durations.size() - std::max<std::size_t>(durations.size() / 100, 1)];
  return least > durations[(durations.size() - 1) / 2] ? least : least + 1;
}

PERFHIST_FUNCTION RequestIndex::RequestIndex(SpanLog::Snapshot snapshot, std::uint64_t logged_from)
    : snapshot_(std::move(snapshot)), complete_from_(std::max(snapshot_.complete_from, logged_from)) {
  list_spans();
  find_requests();
  mark_slow_requests();
}

PERFHIST_FUNCTION void RequestIndex::list_spans() {
  std::size_t count = 0;
  for (const SpanPage& page : snapshot_.pages) page.for_each([&](const PackedSpan& /*span*/) { ++count; });
  spans_.reserve(count + 2 * snapshot_.kept.size());
  for (const SpanPage& page : snapshot_.pages)
    page.for_each([&](const PackedSpan& span) { spans_.push_back({span}); });
  for (const SpanLog::Kept& kept : snapshot_.kept) {
    kept.spans.for_each(
        [&](const PackedSpan& span) { spans_.push_back({span, kNone, kNone, true, kept.has_samples}); });
  }
  const auto identity = [](const Entry& span) {
    return std::tuple(span.head.tid, span.head.start, ~span.head.end, span.head.serial);
  };
  std::ranges::sort(spans_, [&](const Entry& a, const Entry& b) {
    const auto order = identity(a) <=> identity(b);
    return order != 0 ? order < 0 : a.is_kept > b.is_kept;
  });
  const auto are_same = [&](const Entry& a, const Entry& b) { return identity(a) == identity(b); };
  spans_.erase(std::unique(spans_.begin(), spans_.end(), are_same), spans_.end());
}

PERFHIST_FUNCTION std::vector<std::uint64_t> RequestIndex::nest_spans() {
  for (std::uint32_t at = 0; at < spans_.size(); ++at) {
    while (!open_.empty() && !lies_in(spans_[at].head, spans_[open_.back()].head)) open_.pop_back();
    if (!open_.empty()) spans_[at].parent = open_.back();
    open_.push_back(at);
  }
  std::vector<std::uint64_t> ids(spans_.size());
  const auto include = [](std::uint64_t& known, std::uint64_t id) {
    if (id != 0) known = known == 0 || known == id ? id : UINT64_MAX;
  };
  for (std::size_t at = spans_.size(); at-- > 0;) {
    include(ids[at], spans_[at].head.request);
    if (spans_[at].parent != kNone) include(ids[spans_[at].parent], ids[at]);
  }
  return ids;
}

PERFHIST_FUNCTION void RequestIndex::find_requests() {
  const std::vector<std::uint64_t> inner_ids = nest_spans();
  IdIndex<> by_id;
  const auto add_request = [&](std::uint64_t id) {
    requests_.push_back({id});
    return static_cast<std::uint32_t>(requests_.size() - 1);
  };
  for (std::uint32_t at = 0; at < spans_.size(); ++at) {
    Entry& span = spans_[at];
    const std::uint64_t id =
        span.head.request != 0 || inner_ids[at] == UINT64_MAX ? span.head.request : inner_ids[at];
    if (id != 0) {
      span.request =
          by_id.find(absl::HashOf(id), [&](std::uint32_t known) { return requests_[known].id == id; });
      if (span.request == kNone) span.request = by_id.add(absl::HashOf(id), [&] { return add_request(id); });
    } else {
      span.request = span.parent != kNone ? spans_[span.parent].request : add_request(made_up_id(span.head));
    }
    Request& request = requests_[span.request];
    request.start = std::min(request.start, span.head.start);
    request.end = std::max(request.end, span.head.end);
    ++request.size;
  }
  for (std::uint32_t first = 0; Request & request : requests_)
    request.first = std::exchange(first, first + std::exchange(request.size, 0));
  members_.resize(spans_.size());
  for (std::uint32_t at = 0; at < spans_.size(); ++at) {
    Request& request = requests_[spans_[at].request];
    members_[request.first + request.size++] = at;
  }
  for (Request& request : requests_) {
    std::ranges::sort(std::span(members_).subspan(request.first, request.size), {}, [&](std::uint32_t at) {
      return std::tuple(spans_[at].head.start, ~spans_[at].head.end, at);
    });
    request.is_kept = head_of(request).is_kept;
    request.has_kept_samples =
        std::ranges::any_of(members_of(request),
                            [&](std::uint32_t at) {
                              return spans_[at].has_kept_samples && spans_[at].head.end == request.end;
                            }) &&
        head_of(request).has_kept_samples;
  }
}

PERFHIST_FUNCTION void RequestIndex::mark_slow_requests() {
  struct OfOneName {
    std::vector<std::uint64_t> durations;
    std::uint64_t least = 0;
  };
  std::unordered_map<std::string_view, OfOneName> by_name;
  std::vector<const OfOneName*> names;
  names.reserve(requests_.size());
  for (const Request& request : requests_) {
    OfOneName& own = by_name[head_of(request).name()];
    names.push_back(&own);
    if (request.end >= complete_from_) own.durations.push_back(request.duration());
  }
  for (auto& [name, own] : by_name) {
    std::ranges::sort(own.durations);
    own.least = own.durations.empty() ? 0 : least_slow(own.durations);
  }
  for (std::size_t at = 0; at < requests_.size(); ++at)
    requests_[at].is_slow = requests_[at].duration() >= names[at]->least;
}

PERFHIST_FUNCTION void RequestIndex::tile(std::span<const std::uint32_t> ids,
                                          std::vector<Stretch>& stretches) {
  open_.clear();
  std::uint64_t at = 0;
  const auto advance = [&](std::uint64_t until) {
    while (!open_.empty() && at < until) {
      const std::uint64_t end = spans_[open_.back()].head.end;
      if (end > at)
        stretches.push_back({std::exchange(at, std::min(end, until)), std::min(end, until), open_.back()});
      if (end <= at) open_.pop_back();
    }
    at = until;
  };
  for (const std::uint32_t id : ids) {
    advance(spans_[id].head.start);
    open_.push_back(id);
  }
  advance(UINT64_MAX);
}

PERFHIST_FUNCTION std::span<const RequestIndex::Stretch> RequestIndex::stretches_of(std::int32_t tid) {
  if (const auto found = by_thread_.find(tid); found != by_thread_.end()) return found->second;
  std::vector<std::uint32_t> ids;
  for (auto span = std::ranges::lower_bound(spans_, tid, {}, [](const Entry& each) { return each.head.tid; });
       span != spans_.end() && span->head.tid == tid; ++span) {
    if (!has_expired(requests_[span->request]))
      ids.push_back(static_cast<std::uint32_t>(span - spans_.begin()));
  }
  tile(ids, by_thread_[tid]);
  return by_thread_[tid];
}

}  // namespace PERFHIST_NAMESPACE::detail
