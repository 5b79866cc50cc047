// The flags that choose samples, such as --comms and --focus.
#pragma once
#include "base/library.hpp"
#include "flags/flag.hpp"
#include "report/model/filter_settings.hpp"

namespace cli {

Flags filter_flags(FilterSettings& settings);

/// `pair` is KEY=VALUE, and the label's key is `prefix` and KEY. Throws UsageError.
void add_label_filter(FilterSettings& settings, const std::string& pair, std::string_view prefix = {});

}  // namespace cli
