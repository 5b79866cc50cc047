// The flags that choose samples, such as --comms and --focus.
#pragma once
#include <perfhist/filter.hpp>
#include <vector>

#include "base/library.hpp"
#include "flags/flag.hpp"

namespace cli {

using Filters = std::vector<Filter>;

Flags filter_flags(Filters& filters);

/// Replaces the filter of --symbol-filter.
void set_symbol_part(Filters& filters, const std::string& text);

/// `pair` is KEY=VALUE, and the label's key is `prefix` and KEY. Throws UsageError.
void add_label_filter(Filters& filters, const std::string& pair, std::string_view prefix = {});

}  // namespace cli
