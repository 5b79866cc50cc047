#pragma once
#include "model/profile_file.hpp"

namespace cli {

/// For a command that was given no profile: that is `perf.data`, or if there is none, what is piped in. If
/// there are both, this warns.
void choose_default_input(InputSettings& input);

}  // namespace cli
