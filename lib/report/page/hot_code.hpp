#pragma once
#include "report/base/json.hpp"
#include "report/model/function_ids.hpp"
#include "report/page/scope.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Adds the member "code": the lines and instructions of the last side's hottest functions, as text of at
/// most `room` bytes. Returns how many it took.
std::size_t write_hot_code(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room);

}  // namespace PERFHIST_NAMESPACE::report
