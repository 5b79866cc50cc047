#pragma once
#include "flags/flag.hpp"
#include "model/top_settings.hpp"

namespace cli {

Flags top_flags(TopSettings& settings, GivenFlags& given);

/// Applies top's own defaults, once the command line is parsed. Throws UsageError on flags that conflict.
void settle(TopSettings& settings, const GivenFlags& given);

}  // namespace cli
