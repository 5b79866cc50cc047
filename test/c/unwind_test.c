/* Unwinding in place and from a copy, and the stack that calls need. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

#include "fixture.h"

static volatile int sink;

__attribute__((noinline)) static void from_the_caller(struct fixture f) {
  uint64_t frames[64];
  RESULT(ph_sample, sample);
  OK(ph_sample__unwind(&sample, NULL, frames, 64));
  CHECK(sample.addresses == frames && sample.flags == PH_SAMPLE_CALL_SITES);
  CHECK_EQ(frames[1], (uintptr_t)__builtin_return_address(0) - 1);
  RESULT(ph_frame, frame);
  OK(ph_evlist__frame_at(f.evlist, NULL, frames[0], 0, &frame));
  CHECK_EQ(strncmp(frame.function, "from_the_caller", 15), 0);
  OK(ph_evlist__frame_at(f.evlist, NULL, frames[sample.depth - 1], 0, &frame));
  CHECK_TEXT(frame.function, "_start");
  CHECK_INVALID(ph_evlist__frame_at(f.evlist, NULL, frames[sample.depth - 1], 1, &frame), "frame");
  OK(ph_evlist__frame_at(f.evlist, NULL, 8, 0, &frame));
  CHECK_TEXT(frame.function, "");

  const size_t depth = sample.depth;
  OK(ph_sample__unwind(&sample, NULL, frames, depth));
  CHECK_EQ(ph_sample__unwind(&sample, NULL, frames, depth - 1), PH_ERR_LIMIT);
  CHECK_EQ(sample.depth, depth - 1);
  CHECK_EQ(ph_sample__unwind(NULL, NULL, frames, 1), PH_ERR_INVALID);
}

__attribute__((noinline, no_sanitize_address)) static void from_a_copy(struct fixture f) {
  ucontext_t context;
  getcontext(&context);
#if defined(__x86_64__)
  const greg_t* all = context.uc_mcontext.gregs;
  const uint64_t mask = 7 << 6, top = (uint64_t)all[REG_RSP];
  const uint64_t registers[] = {(uint64_t)all[REG_RBP], top, (uint64_t)all[REG_RIP]};
#else
  const mcontext_t* all = &context.uc_mcontext;
  const uint64_t mask = 15ULL << 29, top = all->sp,
                 registers[] = {all->regs[29], all->regs[30], top, all->pc};
#endif
  static char copy[1 << 16];
  const size_t size = (uintptr_t)environ - top;
  const volatile char* bytes = (char*)top; /* NOLINT(performance-no-int-to-ptr) */
  for (size_t index = 0; index < size && index < sizeof copy; index++) copy[index] = bytes[index];
  uint64_t frames[64], expected[64];
  RESULT(ph_sample, sample);
  RESULT(ph_sample, in_place);
  SIZED(ph_user_stack, stack, .register_mask = mask, .registers = registers, .bytes = copy,
        .size = sizeof copy);
  OK(ph_evlist__unwind(f.evlist, &sample, &stack, frames, 64));
  OK(ph_sample__unwind(&in_place, &context, expected, 64));
  CHECK(sample.depth == in_place.depth && memcmp(frames, expected, sample.depth * sizeof *frames) == 0);
  CHECK_EQ(frames[1], (uintptr_t)__builtin_return_address(0) - 1);
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));

  CHECK_FAILS(ph_evlist__unwind(f.evlist, &sample, &stack, frames, 2), PH_ERR_LIMIT, "buffer");
  stack.size = 8;
  CHECK_FAILS(ph_evlist__unwind(f.evlist, &sample, &stack, frames, 64), PH_ERR_TRUNCATED, "its end");
  CHECK_EQ(sample.depth, 1);
  stack.register_mask = 1;
  CHECK_INVALID(ph_evlist__unwind(f.evlist, &sample, &stack, frames, 64), "stack pointer");
  stack.elf_machine = 3;
  CHECK_FAILS(ph_evlist__unwind(f.evlist, &sample, &stack, frames, 64), PH_ERR_UNSUPPORTED, "AArch64");
}

static char other_stack[1 << 17];
static const char* handlers_frame;
static uint64_t crossed[64];
static struct ph_sample crossing = {.sz = sizeof crossing};

static void on_signal(int number) {
  handlers_frame = __builtin_frame_address(0);
  sink = number + ph_sample__unwind(&crossing, NULL, crossed, 64); /* NOLINT(bugprone-signal-handler) */
}

__attribute__((noinline)) static void from_a_handlers_own_stack(void) {
  memset(other_stack, 0x5a, sizeof other_stack);
  const stack_t stack = {.ss_sp = other_stack, .ss_size = sizeof other_stack};
  stack_t before;
  const struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_ONSTACK};
  sigaltstack(&stack, &before);
  sigaction(SIGUSR1, &action, NULL);
  raise(SIGUSR1);
  sigaltstack(&before, NULL);
  CHECK_EQ(sink, SIGUSR1);
  int nr_found = 0;
  for (size_t index = 0; index < crossing.depth; index++)
    nr_found += crossed[index] == (uintptr_t)__builtin_return_address(0) - 1;
  CHECK_EQ(nr_found, 1);
#ifndef __SANITIZE_ADDRESS__
  CHECK(handlers_frame - (other_stack + strspn(other_stack, "\x5a")) < 6L * 1024);
#endif
}

static int discard(void* ctx, const void* bytes, size_t size) {
  return ctx != NULL && bytes != NULL && size != 0;
}

static void* write_all(void* evlist) {
  const char* formats[] = {"pprof", "folded", "text", "json", "html"};
  for (int index = 0; index < 5; index++) {
    SIZED(ph_write_opts, opts, .format = formats[index]);
    OK(ph_evlist__write(evlist, discard, NULL, &opts));
  }
  return NULL;
}

/* A name of 900 nested pointers. */
#define TIMES_10(text) text text text text text text text text text text
void deep_name(void) __asm__("_Z1fI" TIMES_10(TIMES_10("PPPPPPPPP")) "iEvv");
void deep_name(void) { sink++; }

static void on_a_small_stack(struct fixture f) {
  uint64_t frames[2000];
  for (size_t index = 0; index < 2000; index++) frames[index] = (uintptr_t)qsort + index;
  frames[0] = (uintptr_t)deep_name;
  SIZED(ph_sample, sample, .addresses = frames, .depth = 2000);
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
#ifndef __SANITIZE_ADDRESS__ /* It makes frames several times as large. */
  pthread_attr_setstacksize(&attributes, (size_t)64 << 10);
#endif
  CHECK_EQ(pthread_create(&thread, &attributes, write_all, f.evlist), 0);
  pthread_join(thread, NULL);
}

int main(void) {
  from_a_handlers_own_stack(); /* It comes first, so that no cache spares it work. */
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  on_a_small_stack(f);
  from_the_caller(f);
  from_a_copy(f);
  ph_evlist__delete(f.evlist);
  return exit_status();
}
