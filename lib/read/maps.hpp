// The core's address spaces, which readers keep their own of.
#pragma once
#include "perfhist/detail/maps.hpp"

namespace perfhist::read {

using detail::Map;
using detail::Maps;
using detail::SharedDso;

}  // namespace perfhist::read
