// A thread's state is a label of its samples, so it is filtered, merged and stored as labels are.
#pragma once
#include <algorithm>
#include <array>
#include <string_view>

#include "perfhist/detail/store/tables.hpp"

namespace PERFHIST_NAMESPACE::detail {

inline constexpr std::string_view kStateLabel = "state";
/// By `ThreadState`.
inline constexpr std::array<std::string_view, 4> kStateNames = {"running", "blocked", "preempted", "unknown"};

/// A sample with no such label was taken while its thread ran.
inline ThreadState state_of(const Tables& tables, ContextId context) {
  for (const LabelId id : tables.label_set(tables.contexts[context].labels)) {
    const Label label = tables.label(id);
    const auto* name = std::find(kStateNames.begin(), kStateNames.end(), label.text);
    if (label.key == kStateLabel && name != kStateNames.end())
      return static_cast<ThreadState>(name - kStateNames.begin());
  }
  return ThreadState::running;
}

}  // namespace PERFHIST_NAMESPACE::detail
