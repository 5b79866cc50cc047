/* Unwinds random registers, stacks and rules, from fixed seeds. It must end, and never fault. */
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

#include "fixture.h"

enum { PAGE = 4096, WORDS = 512 };

static uint64_t state = 1;
static uint64_t next(void) { return (state = state * 6364136223846793005ULL + 1442695040888963407ULL) >> 16; }

static uint64_t plugin_code, *stacks[2];

static uint64_t garbage(void) {
  switch (next() % 8) {
    case 0: return next() << next() % 17;
    case 1: return (next() % 3) - 1;
    case 2: return (uintptr_t)qsort + next() % 400000;
    case 3:
    case 4: return plugin_code + next() % 128;
    default:
      return (uintptr_t)stacks[next() % 2] + next() % (WORDS + 8) * 8 + (next() % 16 == 0 ? next() % 8 : 0);
  }
}

/* Overwrites a few bytes of the plugin's unwind rules in memory, and its build id, so that no cache has them.
 */
static int damage(struct dl_phdr_info* info, size_t size, void* unused) {
  (void)size, (void)unused;
  for (int index = 0; strcmp(info->dlpi_name, ALPHA) == 0 && index < info->dlpi_phnum; index++) {
    const ElfW(Phdr)* segment = &info->dlpi_phdr[index];
    const uintptr_t start = info->dlpi_addr + segment->p_vaddr;
    char* bytes = (char*)start; /* NOLINT(performance-no-int-to-ptr) */
    const int is_id = segment->p_type == PT_NOTE && segment->p_memsz >= 36;
    if (segment->p_type != PT_GNU_EH_FRAME && !is_id) continue;
    mprotect(bytes - start % PAGE, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (int count = 0; count < 6; count++) bytes[is_id ? 16 + next() % 20 : next() % 200] = (char)next();
  }
  return 0;
}

/* A thread with no guard page runs a coroutine, whose stack is below its own. What lay between is unmapped.
 */
static void* unwind_past_a_hole(void* below) {
  for (size_t word = 0; word < WORDS; word++) ((uintptr_t*)below)[word] = (uintptr_t)below + 64;
  for (int turn = 0; turn < 2; turn++) {
    ucontext_t context;
    uint64_t registers[36], frames[8];
    for (size_t word = 0; word < 36; word++) registers[word] = (uintptr_t)below + PAGE;
#if defined(__x86_64__)
    memcpy(context.uc_mcontext.gregs, registers, sizeof context.uc_mcontext.gregs);
    context.uc_mcontext.gregs[REG_RSP] -= 64;
#else
    memcpy(&context.uc_mcontext, registers, sizeof registers);
    context.uc_mcontext.sp -= 64;
#endif
    RESULT(ph_sample, sample);
    const int status = ph_sample__unwind(&sample, &context, frames, 8);
    if (turn == 1) CHECK_EQ(status, PH_ERR_TRUNCATED);
    munmap((char*)below + PAGE, PAGE);
  }
  return NULL;
}

int main(void) {
  const size_t size = 1 << 20, gap = (size_t)2 * PAGE;
  char* block = mmap(NULL, gap + size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, block + gap, size);
  CHECK(pthread_create(&thread, &attributes, unwind_past_a_hole, block) == 0 &&
        pthread_join(thread, NULL) == 0);

  char* pages = mmap(NULL, (size_t)3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + PAGE, PAGE, PROT_READ | PROT_WRITE);
  uint64_t own_stack[WORDS], frames[65] = {0};
  stacks[0] = own_stack, stacks[1] = (uint64_t*)(pages + PAGE);
  long nr_frames = 0;
  const long nr_rounds = getenv("PERFHIST_FULL") != NULL ? 20000 : 500;
  for (long round = 0; round < nr_rounds; round++) {
    void* plugin = dlopen(ALPHA, RTLD_NOW);
    plugin_code = (uintptr_t)dlsym(plugin, "alpha");
    dl_iterate_phdr(damage, NULL);
    for (int word = 0; word < 2 * WORDS; word++) stacks[word % 2][word / 2] = garbage();
    for (int turn = 0; turn < 40; turn++) {
      ucontext_t context;
      uint64_t registers[36];
      for (int number = 0; number < 36; number++) registers[number] = garbage();
      memcpy(&context.uc_mcontext, registers,
             sizeof context.uc_mcontext < sizeof registers ? sizeof context.uc_mcontext : sizeof registers);
      RESULT(ph_sample, sample);
      errno = 42;
      const int status = ph_sample__unwind(&sample, &context, frames, 64);
      CHECK(status == PH_OK || status == PH_ERR_TRUNCATED || status == PH_ERR_LIMIT);
      CHECK(errno == 42 && sample.depth >= 1 && sample.depth <= 64 && frames[64] == 0);
      nr_frames += (long)sample.depth;
    }
    dlclose(plugin);
  }
  printf("%ld frames in %ld stacks\n", nr_frames, 40 * nr_rounds);
  CHECK(nr_frames > 44 * nr_rounds); /* Some walks get past their first frame. */
  return exit_status();
}
