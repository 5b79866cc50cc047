#pragma once
#include <fmt/core.h>

#include <cmath>
#include <string>

#include "perfhist/text.hpp"

namespace PERFHIST_NAMESPACE::write {

inline std::string duration_text(double nanoseconds) {
  if (nanoseconds >= 1e9) return fmt::format("{:.2f} s", nanoseconds / 1e9);
  return fmt::format("{:.{}f} ms", nanoseconds / 1e6, nanoseconds < 1e7 ? 1 : 0);
}

/// The same for a time that may be far shorter, or negative.
std::string time_text(const auto& nanoseconds) {
  const double size = std::abs(static_cast<double>(nanoseconds));
  const std::string text =
      size >= 1e6 ? duration_text(size) : fmt::format("{:.{}f} us", size / 1e3, size < 1e4 ? 1 : 0);
  return static_cast<double>(nanoseconds) < 0 ? "-" + text : text;
}

}  // namespace PERFHIST_NAMESPACE::write
