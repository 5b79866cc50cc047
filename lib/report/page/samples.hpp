#pragma once
#include "report/page/scope.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Writes an event's members "paths", "periodStep", "totals", "contexts" and "time", in about `room` bytes or
/// fewer. Returns about how many it took.
std::size_t write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room);

}  // namespace PERFHIST_NAMESPACE::report
