// A header has types and hot paths, and its .ipp file has the other bodies. The header includes that file,
// unless PERFHIST_COMPILED is defined, as the target perfhist::compiled does. The bodies are then in that
// library alone.
#pragma once

#ifdef PERFHIST_COMPILED
#define PERFHIST_FUNCTION
#else
#define PERFHIST_FUNCTION inline
#endif
