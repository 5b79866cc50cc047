#pragma once
#include <string>

#include "browser/viewport.hpp"

namespace cli {

/// Writes the open lines to the first perf.hist.N that does not exist. Returns a message that says how it
/// went.
std::string save_view(Viewport& viewport, const std::string& title);

}  // namespace cli
