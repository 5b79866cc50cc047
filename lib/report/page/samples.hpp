#pragma once
#include <functional>

#include "report/page/scope.hpp"

namespace PERFHIST_NAMESPACE::report {

/// Writes an event's members "paths", "periodStep", "totals", "contexts" and "time", in about `room` bytes or
/// fewer. Returns about how many it took. `meanwhile` may write other members while the paths are sorted.
std::size_t write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t room,
                          const std::function<void()>& meanwhile);

}  // namespace PERFHIST_NAMESPACE::report
