#pragma once
#include <algorithm>
#include <cstddef>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/budget.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::noinline]] PERFHIST_FUNCTION void Budget::trim_log() {
  if (log_ == nullptr) return;
  log_->trim(is_capped() ? max_bytes_ - std::min<std::size_t>(max_bytes_, bytes_promised() + max_bytes_ / 32 +
                                                                              spans_->share_of_cap())
                         : SIZE_MAX);
  spans_->follow(*log_);
}

PERFHIST_FUNCTION std::size_t Budget::bytes_of_rows() const { return store_.bytes() + sum(&RowTable::bytes); }

PERFHIST_FUNCTION std::size_t Budget::sum(std::size_t (RowTable::*figure)() const) const {
  std::size_t total = 0;
  for (const EvselRows& event : events_) {
    for (const RowTable& rows : event.tables) total += (rows.*figure)();
  }
  return total;
}

PERFHIST_FUNCTION std::size_t Budget::bytes_promised() const {
  return bytes_of_rows() + other_bytes_ + store_.bytes_due() + sum(&RowTable::bytes_due);
}

PERFHIST_FUNCTION std::size_t Budget::room_for_rows() const {
  // An arena grows by a 16th of its size, up to a quarter of a MiB, and several may do so between two checks.
  const std::size_t last_growth = std::min<std::size_t>(max_bytes_ / 16, 1 << 20);
  return max_bytes_ - (log_ != nullptr ? max_bytes_ / 4 + max_bytes_ / 32 : last_growth);
}

PERFHIST_FUNCTION double Budget::fullness() const {
  return is_capped() ? static_cast<double>(bytes_promised()) / static_cast<double>(room_for_rows()) : 0;
}

[[gnu::noinline]] PERFHIST_FUNCTION bool Budget::check() {
  next_check_ = store_.growth() + kCheckEvery;
  trim_log();
  return is_spent_ = bytes_promised() > room_for_rows();
}

}  // namespace PERFHIST_NAMESPACE::detail
