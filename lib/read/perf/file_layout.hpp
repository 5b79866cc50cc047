#pragma once
#include "read/destination.hpp"
#include "read/input.hpp"

namespace perfhist::read::perf {

void read_file_layout(Input& input, Destination& destination);

}  // namespace perfhist::read::perf
