/* The C library's functions that the profiler stands in front of. */
#ifndef PROFILERS_NEXT_H
#define PROFILERS_NEXT_H
#include <dlfcn.h>
#include <stddef.h>

/* Defines next_NAME(), which gives that function. It is looked up before `main`, as dlsym is not safe in a
 * handler, or at its first use, as another library's constructor may run before ours. */
#define FIND_NEXT(name)                                                    \
  static __typeof__(&(name)) next_##name(void) {                           \
    static void* found;                                                    \
    if (__atomic_load_n(&found, __ATOMIC_RELAXED) == NULL)                 \
      __atomic_store_n(&found, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
    return (__typeof__(&(name)))__atomic_load_n(&found, __ATOMIC_RELAXED); \
  }                                                                        \
  __attribute__((constructor)) static void find_##name(void) { next_##name(); }

#endif
