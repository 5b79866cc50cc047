/* What the hooks of allocators.c tell the heap profiler. */
#ifndef PROFILERS_HEAP_H
#define PROFILERS_HEAP_H
#include <perfhist/perfhist.h>

#pragma GCC visibility push(hidden)

/* Other models may allocate at a thread's first use. */
#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

extern struct ph_heap* heap; /* NULL until the profiler has started. */
extern uint8_t marks[PH_HEAP_NR_MARKS];
extern void (*plain_free)(void*); /* The allocator's. NULL until the profiler has started. */
extern THREAD_LOCAL uint64_t countdown;
extern THREAD_LOCAL int is_inside;     /* What the profiler allocates is not the program's. */
extern THREAD_LOCAL unsigned nr_noted; /* Counts the thread's calls of note_allocation(). */

/* For one that is no smaller than the countdown. Returns `pointer`, which may be NULL. */
void* note_allocation(void* pointer, size_t size);

/* These stand for ph_heap__move(), and with a `to` of NULL for ph_heap__remove(), while there is no heap. */
int note_early_move(const void* from, const void* to);

#pragma GCC visibility pop

#endif
