#pragma once
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "perfhist/detail/base/adaptive_mutex.hpp"
#include "perfhist/detail/store/span_page.hpp"
#include "perfhist/detail/store/time_log.hpp"
#include "perfhist/evlist_options.hpp"
#include "perfhist/status.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// The spans of an evlist, and a copy of its slowest requests. It has a lock of its own, so any thread may
/// add while another writes the evlist. The page whose spans ended first is the first to go.
class SpanLog {
 public:
  /// One of the slowest requests.
  struct Kept {
    std::uint64_t start, end;
    SpanPage spans;
    bool has_samples;  ///< The time log has dropped none of its time.
  };

  struct Snapshot {
    std::vector<SpanPage> pages;
    std::vector<Kept> kept;
    std::uint64_t complete_from = 0;  ///< It has every span that ends at this time or later.
  };

  explicit SpanLog(const EvlistOptions& options);

  /// Adds nothing if it fails or throws.
  Status add(std::span<const Span> spans);

  bool is_used() const { return is_used_.load(std::memory_order_relaxed); }
  std::size_t bytes() const { return bytes_.load(std::memory_order_relaxed); }
  /// What it and the samples that it keeps may take of the cap.
  std::size_t share_of_cap() const { return is_used() ? room_ + (nr_slowest_ != 0 ? room_ / 2 : 0) : 0; }

  Snapshot snapshot() const;

  // The rest are for the evlist's writer.

  /// Ends the spans with the log, and frees the log's old pages unless they have samples of a kept request.
  void follow(TimeLog& log) noexcept;
  /// Drops the spans that end before `time`, and the kept requests.
  void clear_until(std::uint64_t time) noexcept;
  /// Adds the pages of another. Adds nothing if it throws.
  void include(const Snapshot& other);

 private:
  static constexpr std::size_t kPageSize = 4096;
  static bool ends_later(const SpanPage& a, const SpanPage& b) { return a.end() > b.end(); }
  static bool is_slower(const Kept& a, const Kept& b) { return a.end - a.start > b.end - b.start; }

  void open_page(std::size_t size, std::uint64_t now);
  void add_pages(const std::vector<SpanPage>& pages);
  void drop_pages(std::uint64_t until) noexcept;
  void expire(std::uint64_t now) noexcept {
    drop_pages(duration_ != 0 && now > duration_ ? now - duration_ : 0);
  }

  /// The spans of one call that are of one request.
  struct Request {
    std::vector<std::uint32_t> spans;
    std::uint64_t start, end;
    std::size_t size;
  };
  static std::vector<Request> requests_among(std::span<const Span> spans);
  void append(SpanPage& page, const Request& request, std::span<const Span> spans) const;
  void add_by_requests(std::span<const Span> spans, std::size_t size);
  bool is_slow_enough(std::uint64_t duration) const {
    return nr_slowest_ != 0 &&
           (kept_.size() < nr_slowest_ || duration > kept_.front().end - kept_.front().start);
  }
  void keep(Kept request) noexcept;
  bool is_wanted(std::uint64_t first, std::uint64_t last) const;
  void count_bytes(std::size_t more, std::size_t less) {
    bytes_.store(bytes() + more - less, std::memory_order_relaxed);
  }

  const std::uint64_t duration_;
  const std::size_t room_;  // 0 with no cap.
  const std::uint32_t nr_slowest_;
  std::atomic<bool> is_used_ = false;
  std::atomic<std::size_t> bytes_ = 0;

  mutable AdaptiveMutex mutex_;  // It guards the rest.
  SpanPage open_;
  std::vector<SpanPage> full_;  // A heap, with the page that ends first on top.
  std::uint32_t serial_ = 0;
  std::uint64_t complete_from_ = 0, samples_from_ = 0;
  std::vector<Kept> kept_;  // A heap, with the fastest on top.
  std::size_t kept_bytes_ = 0;
  /// The times of `kept_` by their starts, each with the latest end so far. It has room for all of them.
  std::vector<TimeWindows::Window> kept_times_;
  bool has_kept_changed_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/span_log.ipp"
#endif
