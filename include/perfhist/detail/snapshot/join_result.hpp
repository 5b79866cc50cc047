#pragma once
#include <vector>

#include "perfhist/diff_value.hpp"
#include "perfhist/hist_entry.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct JoinedRow {
  std::vector<DiffValue> values;  ///< By side.
  HistPlace place;
};

struct JoinResult {
  std::vector<JoinedRow> rows = {};  ///< In output order.
  std::vector<Unpaired> unpaired;    ///< By side.
};

}  // namespace PERFHIST_NAMESPACE::detail
