// The core is header-only, unless PERFHIST_COMPILED is defined, as the target perfhist::compiled does. The
// functions that take long to compile then have their bodies in that library alone.
#pragma once

#if defined(PERFHIST_COMPILED) && !defined(__clang_analyzer__)  // The linter takes them for ODR violations.
#define PERFHIST_FUNCTION
#else
#define PERFHIST_FUNCTION inline
#define PERFHIST_WITH_BODIES
#endif
