#pragma once
#include <perfhist/perfhist.h>

#include <string_view>
#include <vector>

namespace cli {

/// perf's `--time`: ranges `START,END` in seconds with blanks between, either end open; or, with commas
/// between, slices `10%/2` and ranges `0%-10%`. Throws UsageError.
std::vector<ph_time_range> parse_time_ranges(std::string_view text);

}  // namespace cli
