#pragma once
#include <absl/hash/hash.h>

#include <cstdint>

#include "perfhist/detail/id_index.hpp"
#include "perfhist/detail/paged_vector.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/status.hpp"

namespace perfhist::detail {

/// A row whose weight is zero counts as gone.
struct RowRecord {
  ContextId context;
  ListId stack;
  Weight weight;
};

inline Status total_overflows() {
  return {ErrorCode::overflow, "an event's total count or period passes 63 bits"};
}

/// Returns false, and leaves `weight` spoilt, if that overflows.
[[nodiscard]] inline bool multiply(Weight& weight, std::int64_t factor) {
  return !__builtin_mul_overflow(weight.count, factor, &weight.count) &&
         !__builtin_mul_overflow(weight.period, factor, &weight.period);
}

/// (context, stack) -> weight. Most stacks have one row, which a hint beside the stack finds with no
/// look-up; only further rows are indexed.
class RowTable {
 public:
  /// The row, which is made empty if there is none.
  std::uint32_t intern(Store& store, ContextId context, ListId stack) {
    const auto append = [&] { return rows_.push_back({context, stack, {}}); };
    const auto same = [&](std::uint32_t id) {
      return rows_[id].stack == stack && rows_[id].context == context;
    };
    std::uint32_t& hint = store.row_hint(stack);
    if (hint == kNone) return hint = append();
    if (hint < rows_.size() && same(hint)) return hint;
    return index_.intern(absl::HashOf(std::uint64_t{context} << 32 | stack), same, append);
  }

  /// Returns false, and changes nothing, if a sum of rows could then overflow.
  [[nodiscard]] bool add(std::uint32_t id, const Weight& more) {
    const Weight& old = rows_[id].weight;
    Weight sum;
    if (!fits(old.count, more.count, sum.count, magnitudes_.count) ||
        !fits(old.period, more.period, sum.period, magnitudes_.period)) [[unlikely]] {
      return false;
    }
    set(id, sum);
    return true;
  }

  /// The caller makes sure that `magnitudes` will not overflow.
  void set(std::uint32_t id, const Weight& weight) {
    const Weight old = std::exchange(rows_[id].weight, weight);
    total_ = total_ - old + weight;
    magnitudes_ = magnitudes_ - absolute(old) + absolute(weight);
    nr_live_ = nr_live_ + (weight != Weight{}) - (old != Weight{});
  }

  /// Gone rows included.
  std::uint32_t size() const { return rows_.size(); }
  std::uint32_t nr_live() const { return nr_live_; }
  const RowRecord& operator[](std::uint32_t id) const { return rows_[id]; }
  const Weight& total() const { return total_; }
  /// Summed over the rows. While this is within 63 bits, so is every sum of rows.
  const Weight& magnitudes() const { return magnitudes_; }
  std::size_t bytes() const { return rows_.bytes() + index_.bytes(); }

 private:
  static Weight absolute(const Weight& w) {
    return {w.count < 0 ? -w.count : w.count, w.period < 0 ? -w.period : w.period};
  }

  static bool fits(std::int64_t old, std::int64_t more, std::int64_t& sum, std::int64_t magnitudes) {
    return !__builtin_add_overflow(old, more, &sum) &&
           static_cast<std::uint64_t>(magnitudes) - magnitude(old) + magnitude(sum) <= INT64_MAX;
  }

  PagedVector<RowRecord> rows_;
  IdIndex index_;
  Weight total_;
  Weight magnitudes_;
  std::uint32_t nr_live_ = 0;
};

}  // namespace perfhist::detail
