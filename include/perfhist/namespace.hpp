// Lets two versions of the core share a process. Define PERFHIST_INLINE_NAMESPACE to a name of your own, in
// every file that includes perfhist, and the linker sees `perfhist::NAME::Evlist`. Source code still says
// `perfhist::Evlist`.
#pragma once

// Every header of the core includes this one. A missing file stops the compiler at once, which #error does
// not.
#if __cplusplus <= 201703L
#include <perfhist needs C++20: compile with -std=c++20>
#endif

#ifdef PERFHIST_INLINE_NAMESPACE
#define PERFHIST_NAMESPACE perfhist::inline PERFHIST_INLINE_NAMESPACE
#else
#define PERFHIST_NAMESPACE perfhist
#endif
