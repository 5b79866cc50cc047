// The bodies that a host of perfhist::compiled does not compile itself.
#define PERFHIST_WITH_BODIES
#include "perfhist/perfhist.hpp"
