/* The heap profiler's hooks. Each passes its call on to the next allocator, which may be glibc's or another.
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#include "heap.h"

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,bugprone-macro-parentheses,bugprone-assignment-in-if-condition):
 * the names are the C and C++ libraries'. */

/* NULL if there is none, or if it is dlsym that allocates. That copes with a failure. */
static void* find_next(void** found, const char* name) {
  static THREAD_LOCAL int is_searching;
  if (*found != NULL || is_searching) return *found;
  is_searching = 1;
  is_inside++;
  *found = dlsym(RTLD_NEXT, name);
  if (*found == NULL) dlerror(); /* The program must not find our error. */
  is_inside--;
  is_searching = 0;
  return *found;
}

#define NEXT(name) ((__typeof__(&name))(next_##name != NULL ? next_##name : find_next(&next_##name, #name)))

static inline int is_skipped(size_t size) {
  if (__builtin_expect(size >= countdown, 0)) return 0;
  countdown -= size;
  return 1;
}

static inline void* noted(void* pointer, size_t size) {
  return is_skipped(size) ? pointer : note_allocation(pointer, size);
}

static inline void forget(const void* pointer) {
  if (__builtin_expect(heap != NULL, 1)) {
    ph_heap__remove(heap, (uintptr_t)pointer, 0);
  } else {
    note_early_move(pointer, NULL);
  }
}

static inline int move(const void* from, const void* to) {
  return heap != NULL ? ph_heap__move(heap, (uintptr_t)from, (uintptr_t)to) : note_early_move(from, to);
}

static void *next_malloc, *next_calloc, *next_realloc, *next_free;

__attribute__((noinline)) static void* malloc_slowly(size_t size) {
  return NEXT(malloc) != NULL ? note_allocation(NEXT(malloc)(size), size) : NULL;
}

/* Every countdown is 0 until the profiler has started, and by then this has been found. */
void* malloc(size_t size) {
  return is_skipped(size) ? ((__typeof__(&malloc))next_malloc)(size) : malloc_slowly(size);
}

__attribute__((constructor(101))) static void find_malloc(void) { (void)NEXT(malloc); }

__attribute__((noinline)) static void free_slowly(void* pointer) {
  if (pointer == NULL) return;
  forget(pointer);
  if (NEXT(free) != NULL) NEXT(free)(pointer);
}

void free(void* pointer) {
  void (*const next)(void*) = __atomic_load_n(&plain_free, __ATOMIC_ACQUIRE);
  const uint8_t mark = __atomic_load_n(&marks[(uintptr_t)pointer / 16 % PH_HEAP_NR_MARKS], __ATOMIC_RELAXED);
  __builtin_expect(next != NULL && mark == 0, 1) ? next(pointer) : free_slowly(pointer);
}

void* calloc(size_t count, size_t size) {
  void* pointer = NEXT(calloc) != NULL ? NEXT(calloc)(count, size) : NULL;
  return pointer != NULL ? noted(pointer, count * size) : NULL;
}

/* One function of an allocator may call another, whose hook has then seen the allocation. */
#define NOTED_ONCE(call, size)                                                                         \
  __extension__({                                                                                      \
    const uint64_t countdown_before = countdown;                                                       \
    const unsigned noted_before = nr_noted;                                                            \
    void* result = (call);                                                                             \
    result == NULL || countdown != countdown_before || nr_noted != noted_before ? result               \
                                                                                : noted(result, size); \
  })

/* Another thread may get the old address before `call` returns, so meanwhile the block goes by a spare one.
 */
#define REALLOCATED(old, call, size)                                            \
  __extension__({                                                               \
    const char spare = 0;                                                       \
    const int was_sampled = (old) != NULL && move(old, &spare);                 \
    void* moved = (call);                                                       \
    if (was_sampled) move(&spare, moved == NULL && (size) != 0 ? (old) : NULL); \
    moved;                                                                      \
  })

void* realloc(void* old, size_t size) {
  return NEXT(realloc) != NULL ? NOTED_ONCE(REALLOCATED(old, NEXT(realloc)(old, size), size), size) : NULL;
}

void* reallocarray(void* old, size_t count, size_t size) {
  if (!__builtin_mul_overflow(count, size, &size)) return realloc(old, size);
  errno = ENOMEM;
  return NULL;
}

int posix_memalign(void** pointer, size_t alignment, size_t size) {
  static void* next_posix_memalign;
  int error = 0;
  (void)NOTED_ONCE((error = NEXT(posix_memalign)(pointer, alignment, size)) == 0 ? *pointer : NULL, size);
  return error;
}

#define ALLOCATES(name, parameters, arguments)     \
  void* name parameters {                          \
    static void* next_##name;                      \
    return NOTED_ONCE(NEXT(name) arguments, size); \
  }
ALLOCATES(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
ALLOCATES(memalign, (size_t alignment, size_t size), (alignment, size))
ALLOCATES(valloc, (size_t size), (size))
ALLOCATES(pvalloc, (size_t size), (size))

/* Programs test whether these exist, and so find ours even where no allocator has them. */
#define FREES(name, parameters, arguments)                                     \
  void name parameters;                                                        \
  void name parameters {                                                       \
    static void* next_##name;                                                  \
    static int is_missing;                                                     \
    if (is_missing || (is_missing = NEXT(name) == NULL)) return free(pointer); \
    forget(pointer);                                                           \
    NEXT(name) arguments;                                                      \
  }
FREES(free_sized, (void* pointer, size_t size), (pointer, size))
FREES(free_aligned_sized, (void* pointer, size_t alignment, size_t size), (pointer, alignment, size))
FREES(dallocx, (void* pointer, int flags), (pointer, flags))
FREES(sdallocx, (void* pointer, size_t size, int flags), (pointer, size, flags))

/* jemalloc's flags hold the logarithm of the alignment, and a bit for zeroed memory. */
void* mallocx(size_t size, int flags);
void* mallocx(size_t size, int flags) {
  enum { ALIGNMENT = 0x3f, ZEROED = 0x40 };
  static void* next_mallocx;
  if (NEXT(mallocx) != NULL) return NOTED_ONCE(NEXT(mallocx)(size, flags), size);
  void* pointer = memalign((size_t)1 << (flags & ALIGNMENT), size);
  return pointer != NULL && (flags & ZEROED) != 0 ? memset(pointer, 0, size) : pointer;
}

void* rallocx(void* old, size_t size, int flags);
void* rallocx(void* old, size_t size, int flags) {
  static void* next_rallocx;
  if (NEXT(rallocx) != NULL) return NOTED_ONCE(REALLOCATED(old, NEXT(rallocx)(old, size, flags), size), size);
  void* pointer = mallocx(size, flags);
  if (pointer == NULL) return NULL;
  memcpy(pointer, old, size < malloc_usable_size(old) ? size : malloc_usable_size(old));
  free(old);
  return pointer;
}

size_t xallocx(void* old, size_t size, size_t extra, int flags);
size_t xallocx(void* old, size_t size, size_t extra, int flags) {
  static void* next_xallocx;
  const size_t before = malloc_usable_size(old);
  const size_t after = NEXT(xallocx) != NULL ? NEXT(xallocx)(old, size, extra, flags) : before;
  if (after != before) forget(old), noted(old, after < size + extra ? after : size + extra);
  return after;
}

/* A program that has found those expects these too. */
size_t sallocx(const void* pointer, int flags);
size_t sallocx(const void* pointer, int flags) {
  static void* next_sallocx;
  return NEXT(sallocx) != NULL ? NEXT(sallocx)(pointer, flags) : malloc_usable_size((void*)pointer);
}

size_t nallocx(size_t size, int flags);
size_t nallocx(size_t size, int flags) {
  static void* next_nallocx;
  static int is_missing;
  return is_missing || (is_missing = NEXT(nallocx) == NULL) ? size : NEXT(nallocx)(size, flags);
}

/* The C++ library's operators call malloc and free, but those of jemalloc and tcmalloc do not. Any other
 * library's are a pool, whose chunks come from malloc. */
static int is_of_the_allocator(void* function) {
  Dl_info own, of_malloc;
  return dladdr(function, &own) != 0 && dladdr((void*)NEXT(malloc), &of_malloc) != 0 &&
         own.dli_fbase == of_malloc.dli_fbase;
}

#define IS_UNSEEN(name) (kind != 0 ? kind > 0 : (kind = is_of_the_allocator((void*)NEXT(name)) ? 1 : -1) > 0)

#define NEW(name, parameters, arguments)                                                    \
  void* name parameters;                                                                    \
  void* name parameters {                                                                   \
    static void* next_##name;                                                               \
    static int kind;                                                                        \
    return IS_UNSEEN(name) ? NOTED_ONCE(NEXT(name) arguments, size) : NEXT(name) arguments; \
  }
#define DELETE(name, parameters, arguments) \
  void name parameters;                     \
  void name parameters {                    \
    static void* next_##name;               \
    static int kind;                        \
    if (IS_UNSEEN(name)) forget(pointer);   \
    NEXT(name) arguments;                   \
  }

/* For single objects and for arrays. The further parameters are sizes, alignments and `std::nothrow`. */
#define OPERATORS(new, delete)                                                             \
  NEW(new##m, (size_t size), (size))                                                       \
  NEW(new##mRKSt9nothrow_t, (size_t size, void* a), (size, a))                             \
  NEW(new##mSt11align_val_t, (size_t size, size_t a), (size, a))                           \
  NEW(new##mSt11align_val_tRKSt9nothrow_t, (size_t size, size_t a, void* b), (size, a, b)) \
  DELETE(delete##Pv, (void* pointer), (pointer))                                           \
  DELETE(delete##Pvm, (void* pointer, size_t a), (pointer, a))                             \
  DELETE(delete##PvRKSt9nothrow_t, (void* pointer, void* a), (pointer, a))                 \
  DELETE(delete##PvSt11align_val_t, (void* pointer, size_t a), (pointer, a))               \
  DELETE(delete##PvmSt11align_val_t, (void* pointer, size_t a, size_t b), (pointer, a, b)) \
  DELETE(delete##PvSt11align_val_tRKSt9nothrow_t, (void* pointer, size_t a, void* b), (pointer, a, b))
OPERATORS(_Znw, _Zdl)
OPERATORS(_Zna, _Zda)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,bugprone-macro-parentheses,bugprone-assignment-in-if-condition)
 */
