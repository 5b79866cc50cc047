#pragma once
#include "flags/flag.hpp"
#include "model/diff_settings.hpp"

namespace cli {

Flags diff_flags(DiffSettings& settings, GivenFlags& given);

/// Applies diff's own defaults, once the command line is parsed. Throws UsageError on flags that conflict.
void settle(DiffSettings& settings, const GivenFlags& given);

}  // namespace cli
