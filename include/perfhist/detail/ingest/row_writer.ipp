#pragma once
#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/ingest/row_writer.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION RowWriter::RowWriter(Store& store, const Retention& retention, const EvlistOptions& options)
    : store_(store),
      log_(options.time_log_duration, options.slowest_requests != 0),
      keeps_distributions_(retention.keeps(dimension::distributions)),
      keeps_log_(retention.keeps(dimension::time_log)),
      keeps_more_than_sums_(keeps_distributions_ || keeps_log_),
      spans_(keeps_log_ ? std::make_unique<SpanLog>(options) : nullptr),
      budget_(store, events_, keeps_log_ ? &log_ : nullptr, spans_.get(), options.max_bytes) {}

PERFHIST_FUNCTION EvselRows& RowWriter::add_event() {
  const std::uint32_t index = nr_events();
  EvselRows& event = events_.emplace_back();
  event.index = index;
  return event;
}

PERFHIST_FUNCTION std::vector<RowTable*> RowWriter::tables() {
  std::vector<RowTable*> all;
  for (EvselRows& event : events_) {
    for (RowTable& rows : event.tables) all.push_back(&rows);
  }
  return all;
}

[[gnu::noinline]] PERFHIST_FUNCTION RowId RowWriter::reserve(EvselRows& event, Table table, ContextId context,
                                                             StackId stack, const Extras& more) {
  RowTable& rows = event[table];
  RowId row = reserve(event, table, context, stack);
  const std::size_t nr_missing = keeps_distributions_ ? rows.extras().nr_missing(row, more.buckets) : 0;
  if (nr_missing != 0 && !store_.admit_to_rows(2 * nr_missing * sizeof(Bucket)))
    row = reserve_overflow(rows, table);
  rows.extras().reserve(row, kept_of(more, rows[row]));
  return row;
}

PERFHIST_FUNCTION bool RowWriter::multiply_periods(EvselRows& event, std::int64_t factor) const {
  RowTable& rows = event[Table::samples];
  if ((keeps_single_periods() && rows.size() != 0) || rows.magnitudes().period > INT64_MAX / factor)
    return false;
  for (const RowId id : rows.ids()) rows.set(id, {rows[id].weight.count, rows[id].weight.period * factor});
  return true;
}

PERFHIST_FUNCTION Status RowWriter::rescale(std::int64_t scale) {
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

[[gnu::noinline]] PERFHIST_FUNCTION RowId RowWriter::reserve_with_details(EvselRows& event,
                                                                          const InternedSample& sample,
                                                                          RowId guess) {
  if (keeps_log_ && log_.reserve(event.index)) budget_.trim_log();
  if (!is_observed(sample) && event[Table::samples].is_row_of(guess, sample.context, sample.stack))
    return guess;
  if (!is_observed(sample)) return reserve(event, Table::samples, sample.context, sample.stack);
  const Bucket bucket = bucket_of(sample.weight);
  return reserve(event, Table::samples, sample.context, sample.stack, {.buckets = {&bucket, 1}});
}

[[gnu::noinline]] PERFHIST_FUNCTION void RowWriter::add_details(EvselRows& event, RowId row,
                                                                const InternedSample& sample) {
  if (keeps_log_) log_.add(event.index, {sample.time, row, sample.weight}, event.traits.has_spans);
  if (!is_observed(sample)) return;
  const Bucket bucket = bucket_of(sample.weight);
  event[Table::samples].extras().add(row, {.buckets = {&bucket, 1}});
}

[[gnu::noinline]] PERFHIST_FUNCTION void RowWriter::count_overflow(std::int64_t count, std::int64_t scale) {
  const auto unit = static_cast<std::uint64_t>(scale);
  const std::uint64_t amount = magnitude(count) + (unit > 1 ? std::exchange(overflowed_fraction_, 0) : 0);
  overflowed_samples_ += amount / unit;
  overflowed_fraction_ += amount % unit;
}

[[gnu::noinline]] PERFHIST_FUNCTION RowId RowWriter::reserve_overflow(RowTable& rows, Table table) {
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
  const RowId id = rows.intern(store_, overflow_context_, overflow_stacks_[static_cast<std::size_t>(table)]);
  store_.set_frozen(true);
  return id;
}

}  // namespace PERFHIST_NAMESPACE::detail
