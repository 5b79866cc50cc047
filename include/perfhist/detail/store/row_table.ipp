#pragma once
#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/row_table.hpp"

namespace PERFHIST_NAMESPACE::detail {

[[gnu::noinline]] PERFHIST_FUNCTION Status total_overflows() {
  return {ErrorCode::overflow, "an event's total count or period passes 63 bits"};
}

[[gnu::noinline]] PERFHIST_FUNCTION bool RowTable::add_signed(RowId id, Weight more) {
  const Weight& old = rows_[id].weight;
  Weight sum;
  if (!fits(old.count, more.count, sum.count, magnitudes_.count) ||
      !fits(old.period, more.period, sum.period, magnitudes_.period)) [[unlikely]] {
    return false;
  }
  set(id, sum);
  return true;
}

}  // namespace PERFHIST_NAMESPACE::detail
