#pragma once
#include <optional>
#include <string_view>

#include "read/base/core.hpp"

namespace PERFHIST_NAMESPACE::read {

/// A line of /proc/PID/maps, if it is one and maps code. The path points into it.
std::optional<Mapping> parse_code_mapping(std::string_view line);

}  // namespace PERFHIST_NAMESPACE::read
