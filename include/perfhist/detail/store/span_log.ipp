#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/span_log.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Null if there is none.
inline const char* fault_of(const Span& span, std::size_t size) {
  if (span.start > span.end) return "it ends before it starts";
  if (span.end > INT64_MAX) return "its end passes 63 bits";
  if (span.labels.size() > kMaxLabels) return "it has more than 1,024 labels";
  return size > kMaxNameLength ? "its name and labels take more than 1 MiB" : nullptr;
}

PERFHIST_FUNCTION SpanLog::SpanLog(const EvlistOptions& options)
    : duration_(options.time_log_duration),
      room_(options.max_bytes != 0 ? std::max<std::uint64_t>(options.max_bytes / 8, 1) : 0),
      nr_slowest_(std::min(options.slowest_requests, kMaxSlowestRequests)) {}

PERFHIST_FUNCTION Status SpanLog::add(std::span<const Span> spans) {
  std::size_t size = 0;
  std::uint64_t start = UINT64_MAX, end = 0;
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const std::size_t own = PackedSpan::size_of(spans[index]);
    if (const char* fault = fault_of(spans[index], own)) [[unlikely]] {
      return {spans[index].start > spans[index].end ? ErrorCode::invalid : ErrorCode::limit,
              "span " + std::to_string(index) + ": " + fault};
    }
    size += own;
    start = std::min(start, spans[index].start), end = std::max(end, spans[index].end);
  }
  if (size == 0) return {};
  const std::lock_guard lock(mutex_);
  if (size > kPageSize || is_slow_enough(end - start)) [[unlikely]]
    return add_by_requests(spans, size), Status();
  if (!open_.has_room(size)) [[unlikely]]
    open_page(size, end);
  for (const Span& span : spans) open_.append(span, serial_++);
  return {};
}

[[gnu::noinline]] PERFHIST_FUNCTION void SpanLog::open_page(std::size_t size, std::uint64_t now) {
  SpanPage page(std::max(size, kPageSize));
  if (!open_.empty()) {
    full_.push_back(open_);
    std::ranges::push_heap(full_, ends_later);
  }
  count_bytes(page.bytes(), open_.empty() ? open_.bytes() : 0);
  open_ = std::move(page);
  is_used_.store(true, std::memory_order_relaxed);
  expire(now);
}

PERFHIST_FUNCTION void SpanLog::drop_pages(std::uint64_t until) noexcept {
  while (!full_.empty() && (full_.front().end() < until || (room_ != 0 && bytes() > room_))) {
    complete_from_ = std::max(complete_from_, full_.front().end() + 1);
    count_bytes(0, full_.front().bytes());
    std::ranges::pop_heap(full_, ends_later);
    full_.pop_back();
  }
}

// One with no id goes with the span before it, if the two overlap on one thread.
PERFHIST_FUNCTION std::vector<SpanLog::Request> SpanLog::requests_among(std::span<const Span> spans) {
  std::vector<Request> requests;
  std::unordered_map<std::uint64_t, std::size_t> by_id;
  for (std::size_t index = 0, latest = 0; index < spans.size(); ++index) {
    const Span& span = spans[index];
    const bool joins = index > 0 && (span.request == 0 || spans[index - 1].request == 0) &&
                       span.tid == spans[index - 1].tid && span.start < requests[latest].end &&
                       span.end > requests[latest].start;
    if (!joins) latest = requests.size();
    if (span.request != 0) latest = by_id.try_emplace(span.request, latest).first->second;
    if (latest == requests.size()) requests.push_back({{}, span.start, span.end, 0});
    Request& request = requests[latest];
    request.spans.push_back(static_cast<std::uint32_t>(index));
    request.start = std::min(request.start, span.start), request.end = std::max(request.end, span.end);
    request.size += PackedSpan::size_of(span);
  }
  return requests;
}

PERFHIST_FUNCTION void SpanLog::append(SpanPage& page, const Request& request,
                                       std::span<const Span> spans) const {
  for (const std::uint32_t index : request.spans) page.append(spans[index], serial_ + index);
}

// A request's spans share a page, so that it never loses only its first ones and then seems shorter.
[[gnu::noinline]] PERFHIST_FUNCTION void SpanLog::add_by_requests(std::span<const Span> spans,
                                                                  std::size_t size) {
  std::vector<SpanPage> pages;
  std::vector<Kept> slowest;
  const std::vector<Request> requests = requests_among(spans);
  for (const Request& request : requests) {
    if (is_slow_enough(request.end - request.start)) {
      slowest.push_back({request.start, request.end, SpanPage(request.size), request.start >= samples_from_});
      append(slowest.back().spans, request, spans);
    }
    if (size <= kPageSize) continue;
    if (pages.empty() || !pages.back().has_room(request.size))
      pages.emplace_back(std::max(request.size, kPageSize));
    append(pages.back(), request, spans);
  }
  kept_.reserve(nr_slowest_ + 1);
  kept_times_.reserve(nr_slowest_);
  if (pages.empty() && !open_.has_room(size)) open_page(size, requests.back().end);
  add_pages(pages);
  for (std::size_t index = 0; pages.empty() && index < requests.size(); ++index)
    append(open_, requests[index], spans);
  for (Kept& request : slowest) keep(std::move(request));
  serial_ += static_cast<std::uint32_t>(spans.size());
  expire(requests.back().end);
}

PERFHIST_FUNCTION void SpanLog::keep(Kept request) noexcept {
  const std::size_t bytes_before = kept_bytes_;
  kept_bytes_ += request.spans.bytes();
  kept_.push_back(std::move(request));
  std::ranges::push_heap(kept_, is_slower);
  while (kept_.size() > nr_slowest_ || (room_ != 0 && kept_bytes_ > room_ / 2)) {
    kept_bytes_ -= kept_.front().spans.bytes();
    std::ranges::pop_heap(kept_, is_slower);
    kept_.pop_back();
  }
  count_bytes(kept_bytes_, bytes_before);
  has_kept_changed_ = true;
}

PERFHIST_FUNCTION SpanLog::Snapshot SpanLog::snapshot() const {
  const std::lock_guard lock(mutex_);
  Snapshot copy{full_, kept_, complete_from_};
  if (!open_.empty()) copy.pages.push_back(open_);
  return copy;
}

PERFHIST_FUNCTION bool SpanLog::is_wanted(std::uint64_t first, std::uint64_t last) const {
  const auto later = std::ranges::upper_bound(kept_times_, last, {}, &TimeWindows::Window::first);
  return later != kept_times_.begin() && later[-1].second > first;
}

PERFHIST_FUNCTION void SpanLog::follow(TimeLog& log) noexcept {
  const std::lock_guard lock(mutex_);
  drop_pages(log.undropped_from());
  samples_from_ = log.stored_from();
  const bool has_changed = std::exchange(has_kept_changed_, false);
  if (has_changed) {
    kept_times_.clear();
    for (const Kept& request : kept_) kept_times_.emplace_back(request.start, request.end);
    std::ranges::sort(kept_times_);
    for (std::uint64_t latest = 0; auto& [start, end] : kept_times_) end = latest = std::max(latest, end);
  }
  log.sift_old_pages(has_changed, [&](std::uint64_t first, std::uint64_t last, std::size_t bytes_kept) {
    if (!is_wanted(first, last)) return false;
    if (room_ == 0 || bytes_kept < room_ / 2) return true;
    for (Kept& request : kept_) request.has_samples &= request.start > last || request.end <= first;
    return false;
  });
}

PERFHIST_FUNCTION void SpanLog::clear_until(std::uint64_t time) noexcept {
  const std::lock_guard lock(mutex_);
  drop_pages(time);
  for (SpanPage& page : full_) page.hide_until(time);
  open_.hide_until(time);
  kept_.clear();
  count_bytes(0, std::exchange(kept_bytes_, 0));
  has_kept_changed_ = true;
  complete_from_ = 0;
}

PERFHIST_FUNCTION void SpanLog::add_pages(const std::vector<SpanPage>& pages) {
  if (full_.capacity() < full_.size() + pages.size()) full_.reserve(2 * full_.size() + pages.size());
  for (const SpanPage& page : pages) {
    full_.push_back(page);
    std::ranges::push_heap(full_, ends_later);
    count_bytes(page.bytes(), 0);
    is_used_.store(true, std::memory_order_relaxed);
  }
}

PERFHIST_FUNCTION void SpanLog::include(const Snapshot& other) {
  const std::lock_guard lock(mutex_);
  add_pages(other.pages);
  complete_from_ = std::max(complete_from_, other.complete_from);
}

}  // namespace PERFHIST_NAMESPACE::detail
