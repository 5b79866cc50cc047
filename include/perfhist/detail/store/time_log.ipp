#pragma once
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/time_log.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION void TimeLog::trim(std::size_t room) {
  while (!full_.empty() && (bytes() > room || full_.front().last < undropped_from())) drop_oldest_page();
}

PERFHIST_FUNCTION void TimeLog::drop_until(std::uint64_t time) {
  while (!full_.empty() && full_.front().last <= time) drop_oldest_page();
}

PERFHIST_FUNCTION void TimeLog::drop_oldest_page() {
  dropped_until_ = std::max(dropped_until_, full_.front().last + 1);
  std::pop_heap(full_.begin(), full_.end(), ends_later);
  if (sets_aside_) old_.push_back(std::move(full_.back()));
  full_.pop_back();
}

PERFHIST_FUNCTION void TimeLog::clear() {
  TimeLog cleared(duration_, sets_aside_);
  cleared.cleared_middle_ = empty() ? cleared_middle_ : oldest_ + (newest_ - oldest_) / 2;
  cleared.cleared_until_ = empty() ? cleared_until_ : newest_ + 1;
  *this = std::move(cleared);
}

PERFHIST_FUNCTION void TimeLog::reserve_old_pages(std::size_t nr_more) {
  const std::size_t most = old_.size() + full_.size() + nr_more;
  if (sets_aside_ && old_.capacity() < most) old_.reserve(2 * most);
}

PERFHIST_FUNCTION void TimeLog::reserve_for(const TimeLog& more) {
  reserve_old_pages(more.full_.size() + more.nr_open_);
  full_.reserve(full_.size() + more.full_.size() + more.nr_open_);
  open_.resize(std::max(open_.size(), more.open_.size()));
}

PERFHIST_FUNCTION void TimeLog::take(TimeLog& more, std::uint64_t complete_from) {
  for (FullPage& full : more.full_) close(full.page);
  for (std::uint32_t event = 0; event < more.open_.size(); ++event) {
    if (more.open_[event]) take_open(event, more.open_[event]);
  }
  if (empty() && more.oldest_ <= cleared_middle_) cleared_until_ = 0;
  oldest_ = std::min(oldest_, more.oldest_);
  newest_ = std::max(newest_, more.newest_);
  dropped_until_ = std::max(dropped_until_, complete_from);
}

PERFHIST_FUNCTION void TimeLog::close(std::unique_ptr<Page>& page) {
  FullPage& full = full_.emplace_back();  // If that throws, the page stays where it is.
  full = {page->first, page->last, page->event, std::move(page)};
  std::push_heap(full_.begin(), full_.end(), ends_later);
}

[[gnu::noinline]] PERFHIST_FUNCTION void TimeLog::add_page(std::uint32_t event) {
  if (event >= open_.size()) open_.resize(event + std::size_t{1});
  reserve_old_pages(1);
  auto page = std::make_unique<Page>();
  page->event = event;
  open_[event] ? close(open_[event]) : static_cast<void>(++nr_open_);
  open_[event] = std::move(page);
}

PERFHIST_FUNCTION void TimeLog::take_open(std::uint32_t event, std::unique_ptr<Page>& page) {
  Page* const own = open_[event].get();
  if (own != nullptr && own->size + page->size + 2 * Page::kLongSize <= own->words.size()) {
    page->for_each([&](const LoggedSample& sample) { own->append(sample); });
    own->last = std::max(own->last, page->last);
    return;
  }
  own != nullptr ? close(open_[event]) : static_cast<void>(++nr_open_);
  open_[event] = std::move(page);
}

}  // namespace PERFHIST_NAMESPACE::detail
