#pragma once
#include <algorithm>
#include <vector>

#include "perfhist/detail/base/compiled.hpp"
#include "perfhist/detail/store/time_windows.hpp"

namespace PERFHIST_NAMESPACE::detail {

PERFHIST_FUNCTION TimeWindows::TimeWindows(std::vector<Window> windows) {
  std::sort(windows.begin(), windows.end());
  for (const auto& [first, last] : windows) {
    if (first > last) continue;
    if (windows_.empty() || (first > 0 && first - 1 > windows_.back().second)) {
      windows_.emplace_back(first, last);
    } else {
      windows_.back().second = std::max(windows_.back().second, last);
    }
  }
}

}  // namespace PERFHIST_NAMESPACE::detail
