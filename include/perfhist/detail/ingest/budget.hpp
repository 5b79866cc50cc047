// The memory cap.
#pragma once
#include <cstddef>
#include <cstdint>
#include <deque>

#include "perfhist/detail/store/row_table.hpp"
#include "perfhist/detail/store/span_log.hpp"
#include "perfhist/detail/store/time_log.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// Measures an evlist, and freezes its store once the evlist holds as much as it may.
class Budget {
 public:
  /// While a scope lasts, the store is frozen if the budget is spent. Samples are interned inside a scope.
  /// Snapshots are made outside, because the names that they look up must be stored.
  class [[nodiscard]] Scope {
   public:
    explicit Scope(Budget& budget) : store_(budget.store_) {
      if (budget.is_capped()) [[unlikely]]
        store_.set_frozen(budget.is_spent());
    }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { store_.set_frozen(false); }

   private:
    Store& store_;
  };

  /// A `max_bytes` of 0 is no cap. `log` and `spans` are null if the evlist keeps no log.
  Budget(Store& store, const std::deque<EvselRows>& events, TimeLog* log, SpanLog* spans,
         std::uint64_t max_bytes)
      : store_(store), events_(events), log_(log), spans_(spans), max_bytes_(max_bytes) {}

  bool is_capped() const { return max_bytes_ != 0; }
  bool is_full() { return is_capped() && is_spent(); }
  /// Of the store, the rows, the log and the spans.
  std::size_t bytes() const {
    return bytes_of_rows() +
           (log_ != nullptr ? log_->bytes() + log_->bytes_of_old_pages() + spans_->bytes() : 0);
  }
  /// Tells what else the evlist holds, which counts against the cap too.
  void set_other_bytes(std::size_t bytes) { other_bytes_ = bytes; }

  /// Call it when the store has been replaced, which may have freed memory.
  void measure_again() {
    is_spent_ = false;
    next_check_ = 0;
  }

  /// Call it when the log has grown. It may fill what the rest leaves of the cap, less a 32nd for buffers.
  void trim_log();

  /// How much the store and the rows hold of what they may: past 1 they are frozen. 0 with no cap.
  double fullness() const;

 private:
  static constexpr std::size_t kCheckEvery = 4096;

  std::size_t bytes_of_rows() const;
  std::size_t sum(std::size_t (RowTable::*figure)() const) const;

  bool is_spent() { return is_spent_ || store_.growth() < next_check_ ? is_spent_ : check(); }

  /// An index that is about to double counts as if it had.
  std::size_t bytes_promised() const;
  std::size_t room_for_rows() const;
  bool check();

  Store& store_;
  const std::deque<EvselRows>& events_;
  TimeLog* log_;
  SpanLog* spans_;
  std::uint64_t max_bytes_;
  std::size_t other_bytes_ = 0;
  std::size_t next_check_ = 0;
  bool is_spent_ = false;
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/budget.ipp"
#endif
