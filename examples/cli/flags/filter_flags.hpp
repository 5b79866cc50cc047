// The flags that choose samples, such as --comms and --focus.
#pragma once
#include "base/library.hpp"
#include "flags/flag.hpp"
#include "report/model/filter_settings.hpp"

namespace cli {

Flags filter_flags(FilterSettings& settings);

}  // namespace cli
