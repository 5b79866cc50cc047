// The list of loaded objects that the dynamic loader keeps for debuggers.
#pragma once
#include <link.h>

#include "perfhist/namespace.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming): the linker and the loader name
// these.
#ifndef __GLIBC__
extern "C" {
extern ElfW(Dyn) _DYNAMIC[];
extern const ElfW(Ehdr) __ehdr_start;
[[gnu::weak]] extern r_debug* _dl_debug_addr;
}
#endif
#pragma weak _DYNAMIC  // A static program has none.
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace PERFHIST_NAMESPACE::self {

#ifdef __GLIBC__

inline const r_debug& loader_list() { return _r_debug; }

#else

// With musl a static program has no list, so it gets one of itself alone.
inline link_map static_program{
    .l_addr = __ehdr_start.e_type == ET_DYN ? reinterpret_cast<ElfW(Addr)>(&__ehdr_start) : 0,
    .l_ld = _DYNAMIC};
inline constinit r_debug static_list{.r_version = 1, .r_map = &static_program};

inline const r_debug& loader_list() { return &_dl_debug_addr != nullptr ? *_dl_debug_addr : static_list; }

#endif

}  // namespace PERFHIST_NAMESPACE::self
