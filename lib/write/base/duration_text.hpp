#pragma once
#include <fmt/core.h>

#include <string>

#include "perfhist/namespace.hpp"

namespace PERFHIST_NAMESPACE::write {

inline std::string duration_text(double nanoseconds) {
  if (nanoseconds >= 1e9) return fmt::format("{:.2f} s", nanoseconds / 1e9);
  return fmt::format("{:.{}f} ms", nanoseconds / 1e6, nanoseconds < 1e7 ? 1 : 0);
}

}  // namespace PERFHIST_NAMESPACE::write
