#pragma once
#include <cstdint>
#include <span>
#include <string>

#include "analysis/base/function_ids.hpp"
#include "write/base/analysis.hpp"

namespace PERFHIST_NAMESPACE::write {

/// The periods of one function. On a page of one profile, that is the last side.
struct FunctionPeriods {
  std::int64_t first_self = 0, last_self = 0, last_total = 0;
};

/// The head and the top rows of the table of functions, which are readable without the script. `functions`
/// goes by id, and `bases` by side.
std::string top_rows_html(std::span<const FunctionPeriods> functions, const FunctionIds& ids,
                          std::span<const double> bases);

}  // namespace PERFHIST_NAMESPACE::write
