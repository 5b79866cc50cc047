#pragma once
#include <absl/hash/hash.h>

#include <cstdint>

#include "perfhist/detail/id_index.hpp"
#include "perfhist/detail/paged_vector.hpp"
#include "perfhist/detail/store.hpp"
#include "perfhist/status.hpp"

namespace perfhist::detail {

struct RowRecord {
  ContextId context;
  ListId stack;
  Weight weight;
};

inline Status total_overflows() {
  return {ErrorCode::overflow, "an event's total count or period passes 63 bits"};
}

/// (context, stack) -> weight. Most stacks have one row, which a hint beside the stack finds with no
/// look-up; only further rows are indexed.
class RowTable {
 public:
  /// Changes nothing if it fails or throws.
  Status add(Store& store, ContextId context, ListId stack, const Weight& weight) {
    std::uint32_t& hint = store.row_hint(stack);
    const auto same = [&](std::uint32_t id) {
      return rows_[id].stack == stack && rows_[id].context == context;
    };
    const auto hash = [&] { return absl::HashOf(std::uint64_t{context} << 32 | stack); };
    std::uint32_t id = hint;
    if (id != kNone && (id >= rows_.size() || !same(id))) id = index_.find(hash(), same);

    const Weight old = id != kNone ? rows_[id].weight : Weight{};
    Weight sum, magnitudes = magnitudes_;
    if (!add_checked(old.count, weight.count, sum.count, magnitudes.count) ||
        !add_checked(old.period, weight.period, sum.period, magnitudes.period)) [[unlikely]] {
      return total_overflows();
    }

    const auto append = [&] { return rows_.push_back({context, stack, sum}); };
    if (id != kNone) {
      rows_[id].weight = sum;
    } else if (hint == kNone) {
      hint = append();
    } else {
      index_.add(hash(), append);
    }
    magnitudes_ = magnitudes;
    total_ += weight;
    return {};
  }

  std::uint32_t size() const { return rows_.size(); }
  const RowRecord& operator[](std::uint32_t id) const { return rows_[id]; }
  const Weight& total() const { return total_; }
  std::size_t bytes() const { return rows_.bytes() + index_.bytes(); }

 private:
  /// Keeping the sum of all rows' magnitudes within 63 bits keeps every sum of rows within them.
  static bool add_checked(std::int64_t old, std::int64_t more, std::int64_t& sum, std::int64_t& magnitudes) {
    return !__builtin_add_overflow(old, more, &sum) &&
           !__builtin_add_overflow(static_cast<std::uint64_t>(magnitudes) - magnitude(old), magnitude(sum),
                                   &magnitudes);
  }

  PagedVector<RowRecord> rows_;
  IdIndex index_;
  Weight total_;
  Weight magnitudes_;
};

}  // namespace perfhist::detail
