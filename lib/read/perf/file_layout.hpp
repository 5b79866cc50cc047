#pragma once
#include "read/base/destination.hpp"
#include "read/base/input.hpp"

namespace PERFHIST_NAMESPACE::read::perf {

void read_file_layout(Input& input, Destination& destination);

}  // namespace PERFHIST_NAMESPACE::read::perf
