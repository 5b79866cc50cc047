/* Unwinds itself through two calls, with nothing but the C ABI, so that it suits any C library. It exits with
 * 0 if the stack has their call sites. */
#include <perfhist/perfhist.h>

__attribute__((noinline)) static int inner(uint64_t in_main) {
  uint64_t frames[16] = {0};
  struct ph_sample sample = {.sz = sizeof sample};
  ph_sample__unwind(&sample, NULL, frames, 16);
  return frames[1] + 1 == (uintptr_t)__builtin_return_address(0) && frames[2] + 1 == in_main;
}

__attribute__((noinline)) static int outer(void) { return 2 * inner((uintptr_t)__builtin_return_address(0)); }

int main(void) { return outer() == 2 ? 0 : 1; }
