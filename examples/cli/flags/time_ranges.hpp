#pragma once

#include <perfhist/read.hpp>
#include <string_view>
#include <vector>

#include "base/library.hpp"

namespace cli {

/// Parses perf's `--time`. It takes blank-separated ranges `START,END` in seconds, where either end may be
/// left out; or comma-separated slices `10%/2` and ranges `0%-10%`. Throws UsageError.
std::vector<TimeRange> parse_time_ranges(std::string_view text);

}  // namespace cli
