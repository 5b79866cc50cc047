#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "perfhist/detail/store/ids.hpp"
#include "perfhist/detail/store/time_windows.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct LoggedSample {
  std::uint64_t time = 0;
  RowId row{};    ///< In its event's table of samples. The row stays for as long as the log names it.
  Weight weight;  ///< In whole samples, whatever the evlist's scale.
};

/// When each sample was taken, in no order. It is kept in pages of one event, and the page whose samples
/// ended first is the first to go.
///
/// Adding takes two steps, as for rows: `reserve` may throw, and `add` then does not.
class TimeLog {
 public:
  /// With a `duration`, only samples of the last that many nanoseconds are kept. If it
  /// `sets_aside`, a page that is dropped stays as an old one, until `sift_old_pages` frees it.
  explicit TimeLog(std::uint64_t duration = 0, bool sets_aside = false)
      : duration_(duration), sets_aside_(sets_aside) {}

  /// Returns whether the log grew.
  bool reserve(std::uint32_t event) {
    if (event < open_.size() && open_[event] && open_[event]->has_room()) [[likely]]
      return false;
    add_page(event);
    return true;
  }

  void add(std::uint32_t event, const LoggedSample& sample, bool has_spans) {
    if (sample.time == kUntimed) return;
    // A first sample from well before the end of the cleared ones starts a new run, as a second file does.
    if (empty() && last_moment(sample.time, sample.weight, has_spans) <= cleared_middle_) cleared_until_ = 0;
    Page& page = *open_[event];
    page.append(sample);
    page.last = std::max(page.last, last_moment(sample.time, sample.weight, has_spans));
    oldest_ = std::min(oldest_, sample.time);
    newest_ = std::max(newest_, page.last);
  }

  /// Calls `visit(const LoggedSample&)` for the event's samples. Some may be older than `logged_from`.
  template <typename Visit>
  void for_each(std::uint32_t event, const Visit& visit) const {
    for_each_near(event, TimeWindows({{0, kUntimed}}), visit);
  }

  /// The same, but it passes over the pages that lie outside the windows.
  template <typename Visit>
  void for_each_near(std::uint32_t event, const TimeWindows& windows, const Visit& visit) const {
    for (const std::vector<FullPage>* pages : {&old_, &full_}) {
      for (const FullPage& full : *pages) {
        if (full.event == event && windows.overlaps(full.first, full.last)) full.page->for_each(visit);
      }
    }
    if (event < open_.size() && open_[event]) open_[event]->for_each(visit);
  }

  /// The log has every sample from this time on.
  std::uint64_t logged_from() const { return std::max(cleared_until_, undropped_from()); }
  /// The log has every sample from this time on that was added since it was last cleared.
  std::uint64_t undropped_from() const {
    const bool has_expired = duration_ != 0 && !empty() && newest_ - oldest_ > duration_;
    return std::max(dropped_until_, has_expired ? newest_ - duration_ : 0);
  }
  /// The same, but it counts those that have expired and are still in its pages.
  std::uint64_t stored_from() const { return std::max(cleared_until_, dropped_until_); }
  bool empty() const { return oldest_ > newest_; }
  bool has_event(std::uint32_t event) const {
    return event < open_.size() && open_[event] && open_[event]->size > 0;
  }
  std::uint64_t newest() const { return newest_; }

  std::size_t bytes_of_old_pages() const {
    return old_.size() * sizeof(Page) + old_.capacity() * sizeof(FullPage);
  }
  /// Without the old pages.
  std::size_t bytes() const {
    return (full_.size() + nr_open_) * sizeof(Page) + full_.capacity() * sizeof(FullPage) +
           open_.capacity() * sizeof(void*);
  }

  /// Drops pages that are too old for the duration, and then the oldest until no more than `room` bytes are
  /// held.
  void trim(std::size_t room);
  /// Drops the full pages whose samples all end by `time`.
  void drop_until(std::uint64_t time);
  void clear();

  /// Frees the old pages that `is_wanted(first, last, bytes_kept)` refuses, which must not throw. It asks
  /// only about those since the last call, unless it `asks_again`.
  template <typename IsWanted>
  void sift_old_pages(bool asks_again, const IsWanted& is_wanted) {
    if (asks_again) nr_sifted_ = 0;
    for (std::size_t at = nr_sifted_; at < old_.size(); ++at) {
      if (is_wanted(old_[at].first, old_[at].last, nr_sifted_ * sizeof(Page)))
        std::swap(old_[nr_sifted_++], old_[at]);
    }
    old_.erase(old_.begin() + static_cast<std::ptrdiff_t>(nr_sifted_), old_.end());
  }

  /// Gives each sample the row `moved(event, row)`, which must not throw.
  template <typename Moved>
  void move_rows(const Moved& moved) {
    const auto move = [&](Page& page) { page.move_rows([&](RowId row) { return moved(page.event, row); }); };
    for (const FullPage& full : old_) move(*full.page);
    for (const FullPage& full : full_) move(*full.page);
    for (const std::unique_ptr<Page>& page : open_) {
      if (page) move(*page);
    }
  }

  /// Makes room for `take`. `more` is a log that was built to be taken.
  void reserve_for(const TimeLog& more);

  /// Moves in the samples of `more`, which is complete from `complete_from` on.
  void take(TimeLog& more, std::uint64_t complete_from);

 private:
  /// A sample is three words: its row, its period, and its time less that of the one before. If that cannot
  /// hold it, the second word is `kLongForm`, and its time, count and period follow in two words each.
  struct Page {
    static constexpr std::uint32_t kLongForm = UINT32_MAX, kShortSize = 3, kLongSize = 8;

    bool has_room() const { return size + kLongSize <= words.size(); }

    void append(const LoggedSample& sample) {
      const auto step = static_cast<std::int64_t>(sample.time - std::exchange(latest, sample.time));
      first = std::min(first, sample.time);
      words[size++] = to_index(sample.row);
      if (sample.weight.count == 1 && static_cast<std::uint64_t>(sample.weight.period) < kLongForm &&
          step == static_cast<std::int32_t>(step)) [[likely]] {
        words[size++] = static_cast<std::uint32_t>(sample.weight.period);
        words[size++] = static_cast<std::uint32_t>(step);
        return;
      }
      words[size++] = kLongForm;
      for (const std::uint64_t wide : {sample.time, static_cast<std::uint64_t>(sample.weight.count),
                                       static_cast<std::uint64_t>(sample.weight.period)}) {
        words[size++] = static_cast<std::uint32_t>(wide);
        words[size++] = static_cast<std::uint32_t>(wide >> 32);
      }
    }

    template <typename Visit>
    void for_each(const Visit& visit) const {
      const auto wide = [&](std::uint32_t at) { return words[at] | std::uint64_t{words[at + 1]} << 32; };
      std::uint64_t time = 0;
      for (std::uint32_t at = 0; at < size; at = after(at)) {
        Weight weight{1, words[at + 1]};
        if (words[at + 1] != kLongForm) {
          time += static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(words[at + 2])});
        } else {
          time = wide(at + 2);
          weight = {static_cast<std::int64_t>(wide(at + 4)), static_cast<std::int64_t>(wide(at + 6))};
        }
        visit(LoggedSample{time, RowId{words[at]}, weight});
      }
    }

    template <typename Moved>
    void move_rows(const Moved& moved) {
      for (std::uint32_t at = 0; at < size; at = after(at)) words[at] = to_index(moved(RowId{words[at]}));
    }

    std::uint32_t after(std::uint32_t at) const {
      return at + (words[at + 1] == kLongForm ? kLongSize : kShortSize);
    }

    std::uint64_t first = UINT64_MAX;
    std::uint64_t last = 0;    // When the last of its samples ends.
    std::uint64_t latest = 0;  // The time of the sample that was appended last.
    std::uint32_t event = 0;
    std::uint32_t size = 0;
    std::array<std::uint32_t, 1014> words{};
  };

  /// It repeats what a search needs of the page, so that the search does not fetch each.
  struct FullPage {
    std::uint64_t first, last;
    std::uint32_t event;
    std::unique_ptr<Page> page;
  };

  static bool ends_later(const FullPage& a, const FullPage& b) { return a.last > b.last; }
  void drop_oldest_page();
  void close(std::unique_ptr<Page>& page);
  void add_page(std::uint32_t event);

  /// Fills the event's open page first, so that many small merges do not each leave a page that is nearly
  /// empty. What does not fit stays in `page`, which becomes the open one.
  void take_open(std::uint32_t event, std::unique_ptr<Page>& page);

  void reserve_old_pages(std::size_t nr_more);

  std::uint64_t duration_;
  bool sets_aside_;
  std::vector<FullPage> old_;  // It has room for all full pages too, so that dropping does not throw.
  std::size_t nr_sifted_ = 0;
  std::vector<FullPage> full_;               // A heap, with the page that ends first on top.
  std::vector<std::unique_ptr<Page>> open_;  // By event; null until it has a sample.
  std::size_t nr_open_ = 0;
  std::uint64_t oldest_ = UINT64_MAX, newest_ = 0;  // Of all that was added since the last clearing.
  std::uint64_t dropped_until_ = 0;
  std::uint64_t cleared_middle_ = 0, cleared_until_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/time_log.ipp"
#endif
