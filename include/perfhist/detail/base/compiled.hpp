// The core is header-only, unless PERFHIST_COMPILED is defined, as the target perfhist::compiled does. The
// functions that take long to compile then have their bodies in that library alone.
#pragma once

#ifdef PERFHIST_COMPILED
#define PERFHIST_FUNCTION
#else
#define PERFHIST_FUNCTION inline
#define PERFHIST_WITH_BODIES
#endif
