#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <memory>
#include <vector>

#include "perfhist/detail/ingest/budget.hpp"
#include "perfhist/detail/store/retention.hpp"
#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A sample as ids of one store. An id is `kNoId` if the memory cap had no room for its record.
struct InternedSample {
  std::uint64_t time = 0;
  ContextId context = kNoId;
  StackId stack = kNoId;
  Weight weight;  ///< In whole samples, whatever the evlist's scale.
};

/// Figures that are not one sample: a row of another evlist, or what a branch stack adds to its tables.
struct RowSum {
  Weight weight;
  Extras extras = {};
  std::int64_t scale = 1;       ///< The figures are in units of 1/`scale`, which divides the evlist's scale.
  bool has_overflowed = false;  ///< Another evlist has already counted these samples as overflowed.
};

/// Every added sample goes through this class. It owns the memory cap, overflow rows, scale, totals and the
/// time log.
///
/// Writing takes two steps. `reserve` finds or makes the row; it may throw, and leaves at most an empty row.
/// `add` then counts, and does not throw. So a caller can reserve several rows and add to all or none.
class RowWriter {
 public:
  RowWriter(Store& store, const Retention& retention, const EvlistOptions& options);

  /// The rows live as long as the writer.
  EvselRows& add_event();
  std::uint32_t nr_events() const { return static_cast<std::uint32_t>(events_.size()); }

  TimeLog& log() { return log_; }
  const TimeLog& log() const { return log_; }

  /// Null with no time log.
  SpanLog* spans() const { return spans_.get(); }
  bool has_span_log() const { return spans_ && spans_->is_used(); }

  EvselRows& event(std::size_t index) { return events_[index]; }

  /// Every table of every event.
  std::vector<RowTable*> tables();

  /// Interning and `reserve` obey the memory cap only while the result lives.
  Budget::Scope within_cap() { return Budget::Scope(budget_); }
  Budget& budget() { return budget_; }

  /// The row of a context and a stack or, if the cap has no room for it, the table's overflow row.
  RowId reserve(EvselRows& event, Table table, ContextId context, StackId stack) {
    const RowId id = event[table].intern(store_, context, stack);
    return id != kNoId ? id : reserve_overflow(event[table], table);
  }

  /// The same, with room for `more`. Buckets that the cap has no room for send their samples to overflow too.
  RowId reserve(EvselRows& event, Table table, ContextId context, StackId stack, const Extras& more);

  /// `guess` may be any id. If it is the row, that saves a look-up.
  RowId reserve(EvselRows& event, const InternedSample& sample, RowId guess = kNoId) {
    if (keeps_more_than_sums_) [[unlikely]]
      return reserve_with_details(event, sample, guess);
    return reserve(event, Table::samples, sample.context, sample.stack);
  }

  /// Counts a sample in its reserved row. Every sample passes through here, however it was given. Returns
  /// false, and changes nothing, if a total would overflow.
  [[nodiscard, gnu::always_inline]] bool add(EvselRows& event, RowId row, const InternedSample& sample) {
    RowTable& rows = event[Table::samples];
    Weight scaled = sample.weight;
    if (!multiply(scaled, scale_) || !rows.add(row, scaled)) return false;
    if (is_overflow(rows[row])) [[unlikely]]
      count_overflow(sample.weight.count, 1);
    if (keeps_more_than_sums_) [[unlikely]]
      add_details(event, row, sample);
    return true;
  }

  /// Whether figures whose magnitudes sum to `magnitudes`, in units of 1/`scale`, can be added to `rows`.
  bool has_room(const RowTable& rows, Weight magnitudes, std::int64_t scale = 1) const {
    return multiply(magnitudes, scale_ / scale) && rows.has_room(magnitudes);
  }

  /// Adds to a reserved row. The caller has checked `has_room`.
  void add(EvselRows& event, Table table, RowId row, const RowSum& more) {
    RowTable& rows = event[table];
    const std::int64_t factor = more.scale == scale_ ? 1 : scale_ / more.scale;
    rows.set(row, rows[row].weight + Weight{more.weight.count * factor, more.weight.period * factor});
    rows.extras().add(row, kept_of(more.extras, rows[row]), static_cast<double>(factor));
    if (is_overflow(rows[row]) && table == Table::samples && !more.has_overflowed)
      count_overflow(more.weight.count, more.scale);
  }

  /// Rows count in units of 1/`scale()`.
  std::int64_t scale() const { return scale_; }

  /// Changes the unit to 1/`scale`, which is a multiple of the present scale. Changes nothing if it fails.
  Status rescale(std::int64_t scale);

  /// Whether it has the periods of single samples, which cannot be converted to another unit.
  bool keeps_single_periods() const { return keeps_more_than_sums_; }
  /// For a change to a finer unit. Returns false, and changes nothing, if that cannot be done.
  bool multiply_periods(EvselRows& event, std::int64_t factor) const;

  /// Call it only when all rows are gone.
  void reset_scale() { scale_ = 1; }

  std::uint64_t lost_samples() const { return lost_samples_; }
  std::uint64_t overflowed_samples() const { return overflowed_samples_; }
  void add_lost_samples(std::uint64_t count) { lost_samples_ += count; }

  /// Takes over what another evlist lost or had no room for, when its samples are added to this one.
  void add_losses_of(const RowWriter& other) {
    lost_samples_ += other.lost_samples_;
    overflowed_samples_ += other.overflowed_samples_;
  }

  /// Call it when the store has been replaced.
  void forget_ids() {
    budget_.measure_again();
    overflow_context_ = kNoId;
  }

 private:
  bool is_overflow(const RowRecord& row) const { return row.context == overflow_context_; }

  /// An overflow row keeps no sums, as it stands for many histories.
  Extras kept_of(Extras extras, const RowRecord& row) const {
    if (is_overflow(row)) extras.sums = {};
    if (!keeps_distributions_) extras.buckets = {};
    return extras;
  }

  bool is_observed(const InternedSample& sample) const {
    return keeps_distributions_ && sample.weight.count > 0;
  }

  RowId reserve_with_details(EvselRows& event, const InternedSample& sample, RowId guess);
  void add_details(EvselRows& event, RowId row, const InternedSample& sample);

  /// Fractions of a sample, which only a decayed evlist has, are carried over to the next call.
  void count_overflow(std::int64_t count, std::int64_t scale);
  RowId reserve_overflow(RowTable& rows, Table table);

  Store& store_;
  std::deque<EvselRows> events_;
  TimeLog log_;
  bool keeps_distributions_, keeps_log_, keeps_more_than_sums_;
  std::unique_ptr<SpanLog> spans_;  // Apart, as other threads write it.
  Budget budget_;
  std::int64_t scale_ = 1;
  std::uint64_t lost_samples_ = 0;
  std::uint64_t overflowed_samples_ = 0;
  std::uint64_t overflowed_fraction_ = 0;
  ContextId overflow_context_ = kNoId;
  std::array<StackId, kAllTables.size()> overflow_stacks_{};
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/ingest/row_writer.ipp"
#endif
