// Headers with neither a time nor an event. Only the widths that perf pads their columns to tell them apart.
#pragma once
#include "read/script/line.hpp"

namespace PERFHIST_NAMESPACE::read::script {

/// A line of nothing but ids, a CPU, a period and a data address, as comes before a callchain.
std::optional<HeaderLine> parse_numbers_before_chain(std::string_view raw);

/// A line that has a command or some of those numbers, and then the sample's own frame.
std::optional<HeaderLine> parse_bare_sample(std::string_view raw);

}  // namespace PERFHIST_NAMESPACE::read::script
