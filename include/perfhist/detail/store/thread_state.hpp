// A thread's state and its waker are labels of its samples, so they are filtered, merged and stored as
// labels are.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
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

inline constexpr std::string_view kWakerLabel = "waker";
/// Marks a waker that no record shows, and that only exited just before the wait ended.
inline constexpr Label kGuessLabel{"waker_evidence", "exit"};
/// By `Waker`.
inline constexpr std::array<std::string_view, 6> kWakerNames = {"unknown", "thread",    "timer",
                                                                "device",  "interrupt", "none"};

struct WakerId {
  Label label() const {
    if (kind == Waker::thread) return {kWakerLabel, std::nullopt, tid};
    return {kWakerLabel, kWakerNames[static_cast<std::size_t>(kind)]};
  }

  Waker kind = Waker::unknown;
  std::int32_t tid = -1;
  bool is_guess = false;
};

/// Nothing if the context has no such label.
inline std::optional<WakerId> waker_of(const Tables& tables, ContextId context) {
  std::optional<WakerId> found;
  bool is_guess = false;
  for (const LabelId id : tables.label_set(tables.contexts[context].labels)) {
    const Label label = tables.label(id);
    is_guess |= label.key == kGuessLabel.key;
    if (label.key != kWakerLabel) continue;
    const auto* name = std::find(kWakerNames.begin(), kWakerNames.end(), label.text);
    const auto kind = static_cast<Waker>(name - kWakerNames.begin());
    found = name == kWakerNames.end() || kind == Waker::thread ? WakerId{} : WakerId{kind};
    if (!label.text && label.number >= 0 && label.number <= INT32_MAX)
      found = WakerId{Waker::thread, static_cast<std::int32_t>(label.number)};
  }
  if (found) found->is_guess = is_guess;
  return found;
}

}  // namespace PERFHIST_NAMESPACE::detail
