#pragma once
#include <functional>
#include <vector>

#include "write/page/scope.hpp"
#include "write/page/top_rows.hpp"

namespace PERFHIST_NAMESPACE::write {

struct WrittenSamples {
  std::size_t bytes = 0;                   ///< About how many they took.
  std::vector<FunctionPeriods> functions;  ///< By id.
};

/// Writes an event's members "paths", "periodStep", "totals", "contexts", "unresolved" and "time", in about
/// `max_bytes` or fewer. `meanwhile` may write other members while the paths are sorted.
WrittenSamples write_samples(Json& json, const PageEvent& event, FunctionIds& ids, std::size_t max_bytes,
                             const std::function<void()>& meanwhile);

}  // namespace PERFHIST_NAMESPACE::write
