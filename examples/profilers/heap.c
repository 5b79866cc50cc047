/* A heap profiler for unmodified programs. allocators.c has its hooks, and collector.c writes the profile.
 *
 *   PERFHIST_OUT=app.%p.pb.gz LD_PRELOAD=/usr/lib/perfhist/heap.so app */
#define _GNU_SOURCE
#include "heap.h"

#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "collector.h"
#include "own_threads.h"
#include "profiler.h"

enum { MAX_DEPTH = 512 };

struct ph_heap* heap;
uint8_t marks[PH_HEAP_NR_MARKS];
void (*plain_free)(void*);
THREAD_LOCAL uint64_t countdown;
THREAD_LOCAL unsigned nr_noted;
THREAD_LOCAL int is_inside;
static struct ph_object_cache* cache;
static struct ph_context context = {.sz = sizeof context, .tid = -1, .cpu = -1};
static int64_t nr_samples;
static int has_mappings, keeps_times;

static int64_t progress(void) { return __atomic_load_n(&nr_samples, __ATOMIC_ACQUIRE); }

/* The constructors of the program's libraries run before ours, so what they do waits here. */
static struct early {
  uint64_t from, to, size, depth; /* An allocation has no `from`, and its stack follows. */
}* early;
static size_t early_size, early_room;
static int is_early = 1;
static pthread_mutex_t early_lock = PTHREAD_MUTEX_INITIALIZER;

/* Returns 0 if it is too late for that. */
static int keep_early(struct early event, const uint64_t* stack) {
  if (!__atomic_load_n(&is_early, __ATOMIC_ACQUIRE)) return 0;
  pthread_mutex_lock(&early_lock);
  const size_t size = sizeof event + event.depth * sizeof *stack, room = 2 * early_room + (1 << 20);
  const int is_kept = is_early;
  if (is_kept && early_size + size > early_room) {
    void* larger = early != NULL
                       ? mremap(early, early_room, room, MREMAP_MAYMOVE)
                       : mmap(NULL, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (larger != MAP_FAILED) early = larger, early_room = room;
  }
  if (is_kept && early != NULL && early_size + size <= early_room) {
    struct early* next = (struct early*)((char*)early + early_size);
    *next = event;
    if (stack != NULL) memcpy(next + 1, stack, size - sizeof event);
    early_size += size;
  }
  pthread_mutex_unlock(&early_lock);
  return is_kept;
}

int note_early_move(const void* from, const void* to) {
  if (from == NULL || is_inside) return 0;
  return keep_early((struct early){(uintptr_t)from, (uintptr_t)to, 0, 0}, NULL) ||
         ph_heap__move(heap, (uintptr_t)from, (uintptr_t)to);
}

/* A profiler must not end its program, so an error only costs a sample. */
static void add(struct ph_heap* into, uint64_t address, uint64_t size, const uint64_t* stack, size_t depth) {
  __atomic_add_fetch(&nr_samples, 1, __ATOMIC_RELAXED);
  if (!__atomic_load_n(&has_mappings, __ATOMIC_ACQUIRE)) wake_collector();
  const struct ph_sample where = {.sz = sizeof where,
                                  .addresses = stack,
                                  .depth = depth,
                                  .context = &context,
                                  .flags = PH_SAMPLE_CALL_SITES};
  ph_heap__add(into, &(struct ph_allocation){sizeof(struct ph_allocation), address, size, 0, &where});
}

__attribute__((noinline)) static void take_sample(void* pointer, size_t size) {
  extern const char __ehdr_start[] __attribute__((visibility("hidden"))),
      __etext[] __attribute__((visibility("hidden"))); /* NOLINT */
  uint64_t frames[MAX_DEPTH];
  struct ph_sample sample = {.sz = sizeof sample};
  ph_sample__unwind(&sample, NULL, frames, MAX_DEPTH);
  size_t nr_own = 0;
  while (nr_own < sample.depth && frames[nr_own] >= (uintptr_t)__ehdr_start &&
         frames[nr_own] < (uintptr_t)__etext)
    nr_own++;
  const size_t depth = sample.depth - nr_own;
  if (!keep_early((struct early){0, (uintptr_t)pointer, size, depth}, frames + nr_own) && heap != NULL)
    add(heap, (uintptr_t)pointer, size, frames + nr_own, depth);
}

void* note_allocation(void* pointer, size_t size) {
  nr_noted++;
  if (is_inside) return pointer;
  const int is_sampled = heap != NULL ? ph_heap__should_sample(heap, &countdown, size)
                                      : __atomic_load_n(&is_early, __ATOMIC_ACQUIRE);
  if (!is_sampled || pointer == NULL) return pointer;
  const int programs_errno = errno;
  const uint64_t programs_countdown = countdown;
  is_inside = 1;
  take_sample(pointer, size);
  is_inside = 0;
  countdown = programs_countdown;
  errno = programs_errno;
  return pointer;
}

static void keep_up(void) {
  is_inside = 1;
  if (has_mappings || progress() == 0) return;
  if (ph_heap__read_mappings(heap, context.pid) != PH_OK) note_failure("its mappings", ph_last_error());
  __atomic_store_n(&has_mappings, 1, __ATOMIC_RELEASE);
}

/* Of the program before an exec, only what it allocated is still true. */
static struct ph_evlist* profile(const char* part, struct ph_write_opts* opts) {
  static struct ph_evlist* evlist;
  const struct ph_evlist_opts same = {
      .sz = sizeof same, .flags = keeps_times ? PH_EVLIST_TIME_LOG : 0, .cache = cache};
  const struct ph_read_opts allocated = {.sz = sizeof allocated,
                                         .events = (const char*[]){"alloc_objects", "alloc_space", NULL}};
  struct ph_evlist* earlier = evlist; /* Until the new one is made, it keeps the symbols loaded. */
  const int has_failed = ph_evlist__new(&same, &evlist) != PH_OK || ph_heap__report(heap, evlist, 0) != PH_OK;
  ph_evlist__delete(earlier);
  if (!has_failed && part != NULL && ph_evlist__read(evlist, part, &allocated) != PH_OK)
    note_failure(part, ph_last_error());
  if (keeps_times && strcmp(opts->format, "otlp") == 0) opts->flags |= PH_WRITE_TIMES;
  return has_failed ? NULL : evlist;
}

/* A child has its parent's memory, but has allocated nothing yet. */
static void start_child(void) {
  context.pid = getpid();
  nr_samples = has_mappings = 0;
  ph_heap__report(heap, NULL, PH_HEAP_CLEAR_ALLOCATED | PH_HEAP_CLEAR_PEAK);
}

const struct profiler profiler = {.name = "heap",
                                  .name_variable = "PERFHIST_HEAP_NAME",
                                  .path_variable = "PERFHIST_HEAP_PATH",
                                  .progress = progress,
                                  .keep_up = keep_up,
                                  .profile = profile,
                                  .start_child = start_child};

/* Around a fork the collector is held, and could not give the mappings. */
static void before_fork(void) { is_inside++; }
static void after_fork(void) { is_inside--; }

static int start_heap(void) {
  Dl_info own, found;
  const ElfW(Sym)* symbol = NULL;
  if (dladdr(marks, &own) == 0 ||
      dladdr1(dlsym(RTLD_DEFAULT, "malloc"), &found, (void**)&symbol, RTLD_DL_SYMENT) == 0)
    return 0;
  /* In a program that is not position-independent, the address may be that of a stub for ours. */
  if (found.dli_fbase != own.dli_fbase && symbol != NULL && symbol->st_shndx != SHN_UNDEF)
    return tell(found.dli_fname, "it has a malloc of its own that comes first, so nothing is profiled"), 0;

  struct ph_heap_opts opts = {.sz = sizeof opts, .marks = marks};
  if (!take_number("PERFHIST_HEAP_INTERVAL", &opts.interval)) return 0;
  keeps_times = profile_name_ends_in(".otlp");
  opts.flags = keeps_times ? PH_HEAP_TIME_LOG : 0;
  context.comm = program_invocation_short_name;
  context.pid = getpid();
  struct ph_heap* made = NULL;
  if (ph_object_cache__new(NULL, &opts.cache) != PH_OK || ph_heap__new(&opts, &made) != PH_OK)
    return tell("PERFHIST_HEAP_INTERVAL", ph_last_error()), 0;
  cache = opts.cache;
  heap = made;
  return start_profiling() && pthread_atfork(before_fork, after_fork, after_fork) == 0;
}

static int needs(const struct link_map* object, const struct link_map* library) {
  const char* strings = NULL;
  for (const ElfW(Dyn)* entry = object->l_ld; entry != NULL && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_STRTAB) /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
      strings = (const char*)(entry->d_un.d_ptr + (entry->d_un.d_ptr < object->l_addr ? object->l_addr : 0));
  }
  for (const ElfW(Dyn)* entry = object->l_ld; strings != NULL && entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_NEEDED && strcmp(strings + entry->d_un.d_val, basename(library->l_name)) == 0)
      return 1;
  }
  return 0;
}

static struct link_map* object_at(const void* address) {
  Dl_info info;
  struct link_map* object = NULL;
  return dladdr1(address, &info, (void**)&object, RTLD_DL_LINKMAP) != 0 ? object : NULL;
}

/* The C++ library sets memory aside as it starts. In a C program, that is only there because of us. */
static int is_ours(const struct early* event) {
  if (event->depth == 0) return 0;
  const struct link_map* library = object_at(ph_version());
  const struct link_map* caller = object_at(*(void* const*)(event + 1));
  if (library == NULL || caller == NULL || !needs(library, caller)) return 0;
  for (const struct link_map* each = library->l_prev; each != NULL; each = each->l_prev) {
    if (each == caller || needs(each, caller)) return 0;
  }
  return 1;
}

__attribute__((constructor)) static void start(void) {
  const int programs_errno = errno;
  is_inside = 1;
  pthread_mutex_lock(&early_lock);
  if (!start_heap()) heap = NULL;
  uint64_t early_countdown = 0;
  for (size_t at = 0; heap != NULL && at < early_size;) {
    const struct early* event = (const struct early*)((const char*)early + at);
    if (event->from != 0) {
      ph_heap__move(heap, event->from, event->to);
    } else if (ph_heap__should_sample(heap, &early_countdown, event->size) && !is_ours(event)) {
      add(heap, event->to, event->size, (const uint64_t*)(event + 1), event->depth);
    }
    at += sizeof *event + event->depth * sizeof(uint64_t);
  }
  if (early != NULL) munmap(early, early_room);
  __atomic_store_n(&is_early, 0, __ATOMIC_RELEASE);
  __atomic_store_n(&plain_free, (void (*)(void*))dlsym(RTLD_NEXT, "free"), __ATOMIC_RELEASE);
  pthread_mutex_unlock(&early_lock);
  is_inside = 0;
  errno = programs_errno;
}
