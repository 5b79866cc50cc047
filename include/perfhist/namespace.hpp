// Lets two versions of the core share a process. Define PERFHIST_INLINE_NAMESPACE to a name of your own, in
// every file that includes perfhist, and the linker sees `perfhist::NAME::Evlist`. Source code still says
// `perfhist::Evlist`.
#pragma once

#ifdef PERFHIST_INLINE_NAMESPACE
#define PERFHIST_NAMESPACE perfhist::inline PERFHIST_INLINE_NAMESPACE
#else
#define PERFHIST_NAMESPACE perfhist
#endif
