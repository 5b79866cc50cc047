#pragma once
#include <absl/hash/hash.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "perfhist/detail/id_index.hpp"
#include "perfhist/detail/paged_vector.hpp"
#include "perfhist/detail/prefetch.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/status.hpp"

namespace perfhist::detail {

/// A row whose weight is zero counts as gone.
struct RowRecord {
  ContextId context;
  ListId stack;
  Weight weight;
};

[[gnu::cold, gnu::noinline]] inline Status total_overflows() {
  return {ErrorCode::overflow, "an event's total count or period passes 63 bits"};
}

/// Returns false, and leaves `weight` spoilt, if that overflows.
[[nodiscard]] inline bool multiply(Weight& weight, std::int64_t factor) {
  return factor == 1 || (!__builtin_mul_overflow(weight.count, factor, &weight.count) &&
                         !__builtin_mul_overflow(weight.period, factor, &weight.period));
}

/// (context, stack) -> weight. Most stacks have one row, which a hint beside the stack finds with no
/// look-up; only further rows are indexed.
class RowTable {
 public:
  /// The row, or `kNone`.
  std::uint32_t find(Store& store, ContextId context, ListId stack) const {
    const auto same = [&](std::uint32_t id) {
      return rows_[id].stack == stack && rows_[id].context == context;
    };
    const std::uint32_t hint = store.row_hint(stack);
    return hint == kNone || (hint < rows_.size() && same(hint)) ? hint
                                                                : index_.find(hash_of(context, stack), same);
  }

  void prefetch(Store& store, ContextId context, ListId stack) const {
    const std::uint32_t hint = store.row_hint(stack);
    if (hint < rows_.size()) fetch_soon(&rows_[hint]);
    if (hint != kNone) index_.prefetch(hash_of(context, stack));
  }

  /// The row, which is made empty if there is none. If the store is frozen, that is `kNone`.
  std::uint32_t intern(Store& store, ContextId context, ListId stack) {
    if (context == kNone || stack == kNone) return kNone;
    const std::uint32_t id = find(store, context, stack);
    if (id != kNone || !store.admit(sizeof(RowRecord))) return id;
    const auto append = [&] { return rows_.push_back({context, stack, {}}); };
    std::uint32_t& hint = store.row_hint(stack);
    return hint == kNone ? hint = append() : index_.add(hash_of(context, stack), append);
  }

  /// Returns false, and changes nothing, if a sum of rows could then overflow.
  [[nodiscard]] bool add(std::uint32_t id, const Weight& more) {
    Weight& old = rows_[id].weight;
    // With no sign to mind, which is the rule, all figures simply grow.
    if ((old.count | old.period | more.period) >= 0 && more.count > 0 && has_room(more)) [[likely]] {
      nr_live_ += old == Weight{};
      old += more;
      total_ += more;
      magnitudes_ += more;
      return true;
    }
    Weight sum;
    if (!fits(old.count, more.count, sum.count, magnitudes_.count) ||
        !fits(old.period, more.period, sum.period, magnitudes_.period)) [[unlikely]] {
      return false;
    }
    set(id, sum);
    return true;
  }

  /// Whether rows of these `magnitudes`, summed, surely fit too.
  bool has_room(const Weight& magnitudes) const {
    return magnitudes.count <= INT64_MAX - magnitudes_.count &&
           magnitudes.period <= INT64_MAX - magnitudes_.period;
  }

  /// The caller makes sure that `magnitudes` will not overflow.
  void set(std::uint32_t id, const Weight& weight) {
    const Weight old = std::exchange(rows_[id].weight, weight);
    total_ = total_ - old + weight;
    magnitudes_ = magnitudes_ - absolute(old) + absolute(weight);
    nr_live_ = nr_live_ + (weight != Weight{}) - (old != Weight{});
  }

  /// Sums that a row carries beside its weight, as a branch history does. They only ever give means, so they
  /// are floating point and cannot overflow.
  std::span<const double> sums(std::uint32_t id) const {
    if (id >= sum_places_.size() || sum_places_[id].size == 0) return {};
    return {sums_[sum_places_[id].start], sum_places_[id].size};
  }

  /// Gives the row `size` sums if it has none yet. Only that can throw.
  std::span<double> sums(std::uint32_t id, std::size_t size) {
    if (size == 0) return {};
    SumPlace& place = sum_places_.extended_to(id, {});
    if (place.size == 0) {
      place = {sums_.allocate(size), static_cast<std::uint32_t>(size)};
      std::fill_n(sums_[place.start], size, 0);
    }
    return {sums_[place.start], size};
  }

  void add_sums(std::uint32_t id, std::span<const double> more, double factor) {
    const std::span<double> own = sums(id, more.size());
    for (std::size_t index = 0; index < own.size(); ++index) own[index] += more[index] * factor;
  }

  void multiply_sums(std::uint32_t id, double factor) {
    for (double& sum : sums(id, sums(id).size())) sum *= factor;
  }

  /// Gone rows included.
  std::uint32_t size() const { return rows_.size(); }
  std::uint32_t nr_live() const { return nr_live_; }
  const RowRecord& operator[](std::uint32_t id) const { return rows_[id]; }
  const Weight& total() const { return total_; }
  /// Summed over the rows. While this is within 63 bits, so is every sum of rows.
  const Weight& magnitudes() const { return magnitudes_; }
  std::size_t bytes() const { return rows_.bytes() + index_.bytes() + sum_places_.bytes() + sums_.bytes(); }
  std::size_t bytes_due() const { return index_.bytes_due(); }

 private:
  struct SumPlace {
    std::uint32_t start = 0;
    std::uint32_t size = 0;
  };

  static std::size_t hash_of(ContextId context, ListId stack) {
    return absl::HashOf(std::uint64_t{context} << 32 | stack);
  }

  static Weight absolute(const Weight& w) {
    return {w.count < 0 ? -w.count : w.count, w.period < 0 ? -w.period : w.period};
  }

  static bool fits(std::int64_t old, std::int64_t more, std::int64_t& sum, std::int64_t magnitudes) {
    return !__builtin_add_overflow(old, more, &sum) &&
           static_cast<std::uint64_t>(magnitudes) - magnitude(old) + magnitude(sum) <= INT64_MAX;
  }

  PagedVector<RowRecord> rows_;
  IdIndex index_;
  PagedVector<SumPlace> sum_places_;
  Arena<double> sums_;
  Weight total_;
  Weight magnitudes_;
  std::uint32_t nr_live_ = 0;
};

/// An event's rows, by `Table`.
using RowTables = std::array<RowTable, 4>;

}  // namespace perfhist::detail
