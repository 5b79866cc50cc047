#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <span>
#include <string>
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
  for (std::size_t index = 0; index < spans.size(); ++index) {
    const std::size_t own = PackedSpan::size_of(spans[index]);
    if (const char* fault = fault_of(spans[index], own)) [[unlikely]] {
      return {spans[index].start > spans[index].end ? ErrorCode::invalid : ErrorCode::limit,
              "span " + std::to_string(index) + ": " + fault};
    }
    size += own;
  }
  if (size == 0) return {};
  const std::lock_guard lock(mutex_);
  // They share a page, so that a request never loses only its first spans and then seems shorter.
  if (!open_.has_room(size)) [[unlikely]]
    open_page(size, spans.back().end);
  if (nr_slowest_ != 0) {
    for (Kept& request : slowest_among(spans)) keep(std::move(request));
  }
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
  drop_pages(duration_ != 0 && now > duration_ ? now - duration_ : 0);
}

PERFHIST_FUNCTION void SpanLog::drop_pages(std::uint64_t until) noexcept {
  while (!full_.empty() && (full_.front().end() < until || (room_ != 0 && bytes() > room_))) {
    complete_from_ = std::max(complete_from_, full_.front().end() + 1);
    count_bytes(0, full_.front().bytes());
    std::ranges::pop_heap(full_, ends_later);
    full_.pop_back();
  }
}

PERFHIST_FUNCTION std::vector<SpanLog::Kept> SpanLog::slowest_among(std::span<const Span> spans) {
  std::vector<Kept> found;
  for (std::size_t first = 0, next = 0; first < spans.size(); first = next) {
    Kept request{spans[first].start, spans[first].end, {}, true};
    std::uint64_t id = spans[first].request;
    for (next = first + 1; next < spans.size(); ++next) {
      const Span& span = spans[next];
      const bool overlaps =
          span.tid == spans[next - 1].tid && span.start < request.end && span.end > request.start;
      if (span.request != 0 && id != 0 ? span.request != id : !overlaps) break;
      id = std::max(id, span.request);
      request.start = std::min(request.start, span.start);
      request.end = std::max(request.end, span.end);
    }
    if (kept_.size() == nr_slowest_ && !is_slower(request, kept_.front())) continue;
    std::size_t size = 0;
    for (std::size_t index = first; index < next; ++index) size += PackedSpan::size_of(spans[index]);
    request.spans = SpanPage(size);
    for (std::size_t index = first; index < next; ++index)
      request.spans.append(spans[index], serial_ + static_cast<std::uint32_t>(index));
    request.has_samples = request.start >= samples_from_;
    found.push_back(std::move(request));
    kept_.reserve(nr_slowest_ + 1);
    kept_times_.reserve(nr_slowest_);
  }
  return found;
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

PERFHIST_FUNCTION void SpanLog::include(const Snapshot& other) {
  const std::lock_guard lock(mutex_);
  if (full_.capacity() < full_.size() + other.pages.size())
    full_.reserve(2 * full_.size() + other.pages.size());
  for (const SpanPage& page : other.pages) {
    full_.push_back(page);
    std::ranges::push_heap(full_, ends_later);
    count_bytes(page.bytes(), 0);
    is_used_.store(true, std::memory_order_relaxed);
  }
  complete_from_ = std::max(complete_from_, other.complete_from);
}

}  // namespace PERFHIST_NAMESPACE::detail
