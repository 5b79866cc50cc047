#pragma once
#include <string_view>

#include "perfhist/timeline.hpp"
#include "write/base/analysis.hpp"
#include "write/base/core.hpp"

namespace PERFHIST_NAMESPACE::write {

inline std::string_view name_of(ThreadState state) { return kStateNames.at(static_cast<std::size_t>(state)); }

/// The name of the function that explains a spike or a thread's part in one, or what stands in for it.
std::string_view cause_of(const auto& spike) {
  if (spike.cause == kNone) return "[no samples]";
  const std::string_view function = spike.path[spike.cause].function;
  return function.empty() ? "[unknown]" : function;
}

}  // namespace PERFHIST_NAMESPACE::write
