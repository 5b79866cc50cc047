#pragma once
#include <array>
#include <cstdint>
#include <deque>
#include <span>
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
  RowWriter(Store& store, const Retention& retention, const EvlistOptions& options)
      : store_(store),
        log_(options.time_log_duration),
        keeps_distributions_(retention.keeps(dimension::distributions)),
        keeps_log_(retention.keeps(dimension::time_log)),
        keeps_more_than_sums_(keeps_distributions_ || keeps_log_),
        budget_(store, events_, keeps_log_ ? &log_ : nullptr, options.max_bytes) {}

  /// The rows live as long as the writer.
  EvselRows& add_event() {
    const std::uint32_t index = nr_events();
    EvselRows& event = events_.emplace_back();
    event.index = index;
    return event;
  }
  std::uint32_t nr_events() const { return static_cast<std::uint32_t>(events_.size()); }

  TimeLog& log() { return log_; }
  const TimeLog& log() const { return log_; }

  EvselRows& event(std::size_t index) { return events_[index]; }

  /// Every table of every event.
  std::vector<RowTable*> tables() {
    std::vector<RowTable*> all;
    for (EvselRows& event : events_) {
      for (RowTable& rows : event.tables) all.push_back(&rows);
    }
    return all;
  }

  /// Interning and `reserve` obey the memory cap only while the result lives.
  Budget::Scope within_cap() { return Budget::Scope(budget_); }
  Budget& budget() { return budget_; }

  /// The row of a context and a stack or, if the cap has no room for it, the table's overflow row.
  RowId reserve(EvselRows& event, Table table, ContextId context, StackId stack) {
    const RowId id = event[table].intern(store_, context, stack);
    return id != kNoId ? id : reserve_overflow(event[table], table);
  }

  /// The same, with room for `more`. Buckets that the cap has no room for send their samples to overflow too.
  [[gnu::noinline]] RowId reserve(EvselRows& event, Table table, ContextId context, StackId stack,
                                  const Extras& more) {
    RowTable& rows = event[table];
    RowId row = reserve(event, table, context, stack);
    const std::size_t nr_missing = keeps_distributions_ ? rows.extras().nr_missing(row, more.buckets) : 0;
    if (nr_missing != 0 && !store_.admit_to_rows(2 * nr_missing * sizeof(Bucket)))
      row = reserve_overflow(rows, table);
    rows.extras().reserve(row, kept_of(more, rows[row]));
    return row;
  }

  RowId reserve(EvselRows& event, const InternedSample& sample) {
    if (keeps_more_than_sums_) [[unlikely]]
      return reserve_with_details(event, sample);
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
  Status rescale(std::int64_t scale) {
    const std::int64_t factor = scale / scale_;
    if (factor == 1) return {};
    const std::vector<RowTable*> all = tables();
    for (const RowTable* rows : all) {
      if (Weight magnitudes = rows->magnitudes(); !multiply(magnitudes, factor)) return total_overflows();
    }
    for (RowTable* rows : all) {
      for (const RowId id : rows->ids()) {
        rows->set(id, {(*rows)[id].weight.count * factor, (*rows)[id].weight.period * factor});
        rows->extras().multiply_sums(id, static_cast<double>(factor));
      }
    }
    scale_ = scale;
    return {};
  }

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

  [[gnu::noinline]] RowId reserve_with_details(EvselRows& event, const InternedSample& sample) {
    if (keeps_log_ && log_.reserve(event.index)) budget_.trim_log();
    if (!is_observed(sample)) return reserve(event, Table::samples, sample.context, sample.stack);
    const Bucket bucket = bucket_of(sample.weight);
    return reserve(event, Table::samples, sample.context, sample.stack, {.buckets = {&bucket, 1}});
  }

  [[gnu::noinline]] void add_details(EvselRows& event, RowId row, const InternedSample& sample) {
    if (keeps_log_) log_.add(event.index, {sample.time, row, sample.weight}, event.traits.has_spans);
    if (!is_observed(sample)) return;
    const Bucket bucket = bucket_of(sample.weight);
    event[Table::samples].extras().add(row, {.buckets = {&bucket, 1}});
  }

  /// Fractions of a sample, which only a decayed evlist has, are carried over to the next call.
  [[gnu::noinline]] void count_overflow(std::int64_t count, std::int64_t scale) {
    const auto unit = static_cast<std::uint64_t>(scale);
    const std::uint64_t amount = magnitude(count) + (unit > 1 ? std::exchange(overflowed_fraction_, 0) : 0);
    overflowed_samples_ += amount / unit;
    overflowed_fraction_ += amount % unit;
  }

  [[gnu::noinline]] RowId reserve_overflow(RowTable& rows, Table table) {
    store_.set_frozen(false);
    if (overflow_context_ == kNoId) {
      const StringId name = store_.intern("[overflow]");
      const LocationId place =
          store_.intern(Location(kUnknownDso, 0, Mode::user, store_.intern(Source{.function = name})));
      const std::array branch{place, place, plain_word(0), plain_word(0)};
      const std::array history{place, plain_word(0)};
      overflow_stacks_ = {store_.intern(Stack{StackKind::chain, {&place, 1}}),
                          store_.intern(Stack{StackKind::branch, branch}),
                          store_.intern(Stack{StackKind::history, history}),
                          store_.intern(Stack{StackKind::block, {&place, 1}})};
      overflow_context_ = store_.intern(ContextRecord{.comm = name, .is_overflow = true});
    }
    const RowId id =
        rows.intern(store_, overflow_context_, overflow_stacks_[static_cast<std::size_t>(table)]);
    store_.set_frozen(true);
    return id;
  }

  Store& store_;
  std::deque<EvselRows> events_;
  TimeLog log_;
  bool keeps_distributions_, keeps_log_, keeps_more_than_sums_;
  Budget budget_;
  std::int64_t scale_ = 1;
  std::uint64_t lost_samples_ = 0;
  std::uint64_t overflowed_samples_ = 0;
  std::uint64_t overflowed_fraction_ = 0;
  ContextId overflow_context_ = kNoId;
  std::array<StackId, kAllTables.size()> overflow_stacks_{};
};

}  // namespace PERFHIST_NAMESPACE::detail
