#pragma once
#include "analysis/base/function_ids.hpp"
#include "write/base/json.hpp"
#include "write/page/scope.hpp"

namespace PERFHIST_NAMESPACE::write {

/// Adds the member "code": the lines and instructions of the last side's hottest functions, as text of at
/// most `max_bytes`. Returns how many it took.
std::size_t write_hot_code(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t max_bytes);

}  // namespace PERFHIST_NAMESPACE::write
