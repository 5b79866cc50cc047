// A recording for a user who has chosen none of perf's options.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "live/workload.hpp"

namespace cli::live {

/// Runs `command` on the user's terminal or, if that is empty, records `pid` until it ends, the user
/// interrupts or `seconds` have passed. An earlier file at `path` becomes PATH.old. Returns how the command
/// failed, if it did.
std::optional<std::string> record_to(const std::string& path, const std::vector<std::string>& command,
                                     Streams streams, int pid, std::optional<std::uint32_t> seconds);

}  // namespace cli::live
