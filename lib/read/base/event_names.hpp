#pragma once
#include <string_view>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::read {

inline constexpr std::string_view kWallEvent = "wall";

/// Whether a user who says `wanted` means this event. Its terms, its modifiers, its PMU and a tracepoint's
/// system may be left out, so `cycles` names `cycles:u`, `cycles/freq=99/` and `cpu_core/cycles/`.
inline bool names_event(std::string_view wanted, std::string_view name) {
  constexpr std::string_view kModifiers = "ukhGHpPISDWeb";
  const auto starts = [&](std::string_view text) {
    if (!text.starts_with(wanted)) return false;
    text.remove_prefix(wanted.size());
    return text.empty() || text[0] == '/' || text[0] == ',' ||
           (text[0] == ':' && text.find_first_not_of(kModifiers, 1) == text.npos);
  };
  const std::string_view after_colon = name.substr(name.find(':') + 1);
  return starts(name) || starts(name.substr(name.find('/') + 1)) ||
         (after_colon.find_first_not_of(kModifiers) != name.npos && starts(after_colon));
}

}  // namespace PERFHIST_NAMESPACE::read
