#pragma once
#include <absl/hash/hash.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "perfhist/detail/base/id_index.hpp"
#include "perfhist/detail/base/paged_vector.hpp"
#include "perfhist/detail/base/prefetch.hpp"
#include "perfhist/detail/store/row_extras.hpp"
#include "perfhist/detail/store/store.hpp"
#include "perfhist/status.hpp"
#include "perfhist/view.hpp"

namespace PERFHIST_NAMESPACE::detail {

/// A row whose weight is zero counts as gone.
struct RowRecord {
  ContextId context;
  StackId stack;
  Weight weight;
};

[[gnu::cold]] Status total_overflows();

/// Returns false on overflow, after which `weight` is meaningless.
[[nodiscard]] inline bool multiply(Weight& weight, std::int64_t factor) {
  return factor == 1 || (!__builtin_mul_overflow(weight.count, factor, &weight.count) &&
                         !__builtin_mul_overflow(weight.period, factor, &weight.period));
}

/// (context, stack) -> weight. Most stacks have one row, which the stack's row hint finds with no hashing.
/// Only a stack's further rows are in the index.
class RowTable {
 public:
  /// The row, or `kNoId`.
  RowId find(const Store& store, ContextId context, StackId stack) const {
    const RowId hint = store.row_hint(stack);
    if (hint == kNoId || is_row_of(hint, context, stack)) return hint;
    return index_.find(hash_of(context, stack), [&](RowId id) { return is_row_of(id, context, stack); });
  }

  /// Checks a guess, which may be any id.
  [[gnu::always_inline]] bool is_row_of(RowId id, ContextId context, StackId stack) const {
    return rows_.contains(id) && rows_[id].stack == stack && rows_[id].context == context;
  }

  void prefetch(RowId guess) const {
    if (rows_.contains(guess)) prefetch_line(&rows_[guess].weight);
  }

  void prefetch(const Store& store, ContextId context, StackId stack) const {
    const RowId hint = store.row_hint(stack);
    if (rows_.contains(hint)) prefetch_line(&rows_[hint]);
    if (hint != kNoId) index_.prefetch(hash_of(context, stack));
  }

  /// The row, which starts empty if it is new. A frozen store refuses a new row with `kNoId`.
  RowId intern(Store& store, ContextId context, StackId stack) {
    if (context == kNoId || stack == kNoId) return kNoId;
    RowId id = find(store, context, stack);
    if (id != kNoId || !store.admit_to_rows(sizeof(RowRecord))) return id;
    const auto append = [&] { return rows_.push_back({context, stack, {}}); };
    if (store.row_hint(stack) != kNoId) return index_.add(hash_of(context, stack), append);
    store.set_row_hint(stack, id = append());
    return id;
  }

  /// For a table that has the same rows as another, and so is never searched.
  void append(ContextId context, StackId stack) { rows_.push_back({context, stack, {}}); }

  /// Returns false, and changes nothing, if a sum of rows could then overflow.
  [[nodiscard, gnu::always_inline]] bool add(RowId id, const Weight& more) {
    Weight& old = rows_[id].weight;
    // Usually nothing is negative, and then every figure simply grows.
    if ((old.count | old.period | more.period) >= 0 && more.count > 0 && has_room(more)) [[likely]] {
      nr_live_ += old == Weight{};
      old += more;
      total_ += more;
      magnitudes_ += more;
      return true;
    }
    return add_signed(id, more);
  }

  /// `add`, for figures of any sign.
  [[nodiscard]] bool add_signed(RowId id, Weight more);

  /// Whether more rows, whose magnitudes sum to `magnitudes`, can be added without overflow.
  bool has_room(const Weight& magnitudes) const {
    return magnitudes.count <= INT64_MAX - magnitudes_.count &&
           magnitudes.period <= INT64_MAX - magnitudes_.period;
  }

  /// The caller makes sure that `magnitudes` will not overflow.
  void set(RowId id, const Weight& weight) {
    const Weight old = std::exchange(rows_[id].weight, weight);
    total_ = total_ - old + weight;
    magnitudes_ = magnitudes_ - absolute(old) + absolute(weight);
    nr_live_ = nr_live_ + (weight != Weight{}) - (old != Weight{});
  }

  RowExtras& extras() { return extras_; }
  const RowExtras& extras() const { return extras_; }

  /// Gone rows included.
  std::uint32_t size() const { return rows_.size(); }
  IdRange<RowId> ids() const { return rows_.ids(); }
  std::uint32_t nr_live() const { return nr_live_; }
  const RowRecord& operator[](RowId id) const { return rows_[id]; }
  const Weight& total() const { return total_; }
  /// The sum of the rows' magnitudes. While it is within 63 bits, so is every sum of rows.
  const Weight& magnitudes() const { return magnitudes_; }
  std::size_t bytes() const { return rows_.bytes() + index_.bytes() + extras_.bytes(); }
  std::size_t bytes_due() const { return index_.bytes_due(); }

 private:
  static std::size_t hash_of(ContextId context, StackId stack) {
    return absl::HashOf(std::uint64_t{to_index(context)} << 32 | to_index(stack));
  }

  static Weight absolute(const Weight& w) {
    return {w.count < 0 ? -w.count : w.count, w.period < 0 ? -w.period : w.period};
  }

  static bool fits(std::int64_t old, std::int64_t more, std::int64_t& sum, std::int64_t magnitudes) {
    return !__builtin_add_overflow(old, more, &sum) &&
           static_cast<std::uint64_t>(magnitudes) - magnitude(old) + magnitude(sum) <= INT64_MAX;
  }

  PagedVector<RowRecord, RowId> rows_;
  IdIndex<RowId> index_;
  RowExtras extras_;
  Weight total_;
  Weight magnitudes_;
  std::uint32_t nr_live_ = 0;
};

/// What an event's samples came with, whether the evlist keeps it or not.
struct EvselTraits {
  bool has_callchains = false;
  bool has_branches = false;
  bool has_cycles = false;
  bool is_unwound = false;
  bool is_default = false;
  bool has_spans = false;
  bool is_from_perf = false;       ///< Its stacks are those of a perf.data file.
  bool has_moved_callers = false;  ///< Callers' addresses are one less than recorded, even interrupted ones.
  bool is_user_only = false;       ///< The kernel was not sampled.
  bool has_perf_clock = false;     ///< It was recorded without `-k`, on a clock that programs cannot read.
  bool has_free_unit = false;      ///< A read or a merge made it, so no host counts on its unit.
  bool has_wakeups = false;        ///< They were recorded, even if no thread waited.
  bool is_estimate = false;        ///< Its figures were scaled up from sampled allocations.
  bool is_of_heap = false;         ///< Its name says so, as for the next.
  bool is_level = false;           ///< Its samples are changes to an amount.
  std::int32_t program_tid = -1;   ///< The first thread of the program that was recorded, if that is known.

  void include(const EvselTraits& other) {
    has_callchains |= other.has_callchains;
    has_branches |= other.has_branches;
    has_cycles |= other.has_cycles;
    is_unwound |= other.is_unwound;
    is_default |= other.is_default;
    has_spans |= other.has_spans;
    is_from_perf |= other.is_from_perf;
    has_moved_callers |= other.has_moved_callers;
    is_user_only |= other.is_user_only;
    has_perf_clock |= other.has_perf_clock;
    has_wakeups |= other.has_wakeups;
    is_estimate |= other.is_estimate;
    if (program_tid < 0 || (other.program_tid >= 0 && other.program_tid < program_tid))
      program_tid = other.program_tid;
  }
};

inline constexpr std::array kAllTables{Table::samples, Table::branches, Table::histories, Table::blocks};

/// All that was added to one event.
struct EvselRows {
  RowTable& operator[](Table table) { return tables[static_cast<std::size_t>(table)]; }
  const RowTable& operator[](Table table) const { return tables[static_cast<std::size_t>(table)]; }

  std::array<RowTable, kAllTables.size()> tables;
  EvselTraits traits;
  std::uint32_t index = 0;  ///< Among the events of its evlist.
};

}  // namespace PERFHIST_NAMESPACE::detail

#ifndef PERFHIST_COMPILED
#include "perfhist/detail/store/row_table.ipp"
#endif
