/* A heap profiler for any program on glibc. It has two events: all that was allocated, and what is still in
 * use, to which each free adds a negative sample on the stack of its allocation.
 *
 *   cc -shared -fPIC heap_profiler.c $(pkg-config --cflags --libs perfhist) -o heap_profiler.so
 *   HEAP_PROFILE=heap.pb.gz LD_PRELOAD=./heap_profiler.so program && perfhist report -i heap.pb.gz
 *
 * It follows malloc, calloc, realloc and free. A program that ends in
 * _exit() or by a signal leaves no profile. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <perfhist/perfhist.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* pointer, size_t size);
void __libc_free(void* pointer);

enum { MAX_DEPTH = 64, OWN_FRAMES = 2, NR_BUCKETS = 1 << 16 };

struct block {
  struct block* next;
  void* pointer;
  int64_t size;
  uint64_t stack_id;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block* buckets[NR_BUCKETS];
static struct ph_evlist* evlist;
static struct ph_evsel *allocated, *in_use;
static pid_t owner;
static int first_folder; /* The program may leave it. */
/* perfhist allocates too, and that must pass through. */
static __thread __attribute__((tls_model("initial-exec"))) int is_inside;

/* Returns whether to record. If so, leave() must follow. */
static int enter(void) {
  if (is_inside) return 0;
  pthread_mutex_lock(&lock);
  is_inside = evlist != NULL;
  if (!is_inside) pthread_mutex_unlock(&lock);
  return is_inside;
}

static void leave(void) {
  is_inside = 0;
  pthread_mutex_unlock(&lock);
}

static struct block** bucket_of(const void* pointer) {
  return &buckets[(uintptr_t)pointer / 16 % NR_BUCKETS];
}

/* A profiler must not end its program, so here an error only costs a sample. */
static void add(struct ph_evsel* evsel, const struct block* block, int sign) {
  const struct ph_sample sample = {.sz = sizeof sample,
                                   .count = sign,
                                   .period = sign * block->size,
                                   .stack_id = block->stack_id,
                                   .flags = PH_SAMPLE_EXACT};
  ph_evsel__add_samples(evsel, &sample, 1, 0);
}

__attribute__((noinline)) static void remember(void* pointer, size_t size) {
  if (pointer == NULL || !enter()) return;
  uint64_t addresses[MAX_DEPTH];
  struct ph_sample stack = {.sz = sizeof stack};
  ph_sample__unwind(&stack, NULL, addresses, MAX_DEPTH);
  if (stack.depth > OWN_FRAMES) stack.addresses += OWN_FRAMES, stack.depth -= OWN_FRAMES;
  struct block* block = __libc_malloc(sizeof *block);
  if (block != NULL) {
    *block = (struct block){*bucket_of(pointer), pointer, (int64_t)size, 0};
    *bucket_of(pointer) = block;
    ph_evlist__intern_stack(evlist, &stack, &block->stack_id);
    add(allocated, block, 1);
    add(in_use, block, 1);
  }
  leave();
}

static void forget(const void* pointer) {
  if (pointer == NULL || !enter()) return;
  struct block** link = bucket_of(pointer);
  while (*link != NULL && (*link)->pointer != pointer) link = &(*link)->next;
  struct block* block = *link;
  if (block != NULL) {
    add(in_use, block, -1);
    ph_evlist__release(evlist, block->stack_id);
    *link = block->next;
    __libc_free(block);
  }
  leave();
}

void* malloc(size_t size) {
  void* pointer = __libc_malloc(size);
  remember(pointer, size);
  return pointer;
}

void* calloc(size_t nmemb, size_t size) {
  void* pointer = __libc_calloc(nmemb, size);
  remember(pointer, nmemb * size);
  return pointer;
}

void* realloc(void* ptr, size_t size) {
  forget(ptr);
  void* pointer = __libc_realloc(ptr, size);
  remember(pointer, size);
  return pointer;
}

void free(void* ptr) {
  forget(ptr);
  __libc_free(ptr);
}

/* An evlist that is idle at a fork works in the child. */
static void before_fork(void) { pthread_mutex_lock(&lock); }
static void after_fork(void) { pthread_mutex_unlock(&lock); }

__attribute__((constructor)) static void start(void) {
  const struct ph_evsel_opts events[] = {{sizeof *events, "alloc_space", "bytes"},
                                         {sizeof *events, "inuse_space", "bytes"}};
  struct ph_evlist* made;
  if (ph_evlist__new(NULL, &made) || ph_evlist__add_evsel(made, &events[0], &allocated) ||
      ph_evlist__add_evsel(made, &events[1], &in_use) || ph_evlist__read_mappings(made, 0)) {
    fprintf(stderr, "heap_profiler: %s\n", ph_last_error());
    return;
  }
  pthread_atfork(before_fork, after_fork, after_fork);
  owner = getpid();
  first_folder = open(".", O_RDONLY | O_CLOEXEC);
  evlist = made;
}

static int write_to_file(void* file, const void* bytes, size_t size) {
  return fwrite(bytes, 1, size, file) != size;
}

__attribute__((destructor)) static void stop(void) {
  if (getpid() != owner || !enter()) return;
  const char* path = getenv("HEAP_PROFILE");
  FILE* file =
      fdopen(openat(first_folder, path ? path : "heap.pb.gz", O_WRONLY | O_CREAT | O_TRUNC, 0666), "wb");
  if (file == NULL || ph_evlist__write(evlist, write_to_file, file, NULL) != PH_OK || fclose(file) != 0)
    perror("heap_profiler");
  ph_evlist__delete(evlist);
  evlist = NULL;
  leave();
}
