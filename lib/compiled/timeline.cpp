#define PERFHIST_WITH_BODIES
#include "perfhist/timeline.hpp"
