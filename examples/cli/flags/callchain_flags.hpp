// perf's -g and -G.
#pragma once
#include <string_view>

#include "flags/flag.hpp"
#include "model/callchain_settings.hpp"

namespace cli {

Flags callchain_flags(CallchainSettings& settings);

/// Applies the value of one -g, such as `graph,0.5,caller`. Throws UsageError on a bad word.
void apply_callchain_words(CallchainSettings& settings, std::string_view words);
/// Whether `text` is a valid value of -g.
bool are_callchain_words(std::string_view text);

}  // namespace cli
