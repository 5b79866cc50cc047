#pragma once
#include <perfhist/perfhist.h>

#include <string_view>
#include <vector>

namespace cli {

/// Parses perf's `--time`. It takes blank-separated ranges `START,END` in seconds, where either end may be
/// left out; or comma-separated slices `10%/2` and ranges `0%-10%`. Throws UsageError.
std::vector<ph_time_range> parse_time_ranges(std::string_view text);

}  // namespace cli
