#pragma once
#include <memory>

#include "read/wall/wall_time.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

/// Chooses the way to wall time. Null if the recording has none and the options allow for that.
std::unique_ptr<WallTime> open_wall_time(WallSource source);

}  // namespace PERFHIST_NAMESPACE::read::perf
