// perf's -g and -G.
#pragma once
#include <string_view>

#include "base/library.hpp"
#include "flags/flag.hpp"
#include "report/model/callchain_settings.hpp"

namespace cli {

Flags callchain_flags(CallchainSettings& settings);

/// Whether `text` is a valid value of -g.
bool are_callchain_words(std::string_view text);

}  // namespace cli
