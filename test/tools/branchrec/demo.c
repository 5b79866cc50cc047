/*
 * A workload with known differences between two builds, for branchrec.
 * Build with -O1 -g and -DVARIANT=1 (old) or -DVARIANT=2 (new).
 *
 *   scale()       Slower. One multiply becomes a divide of the same length, so
 *                 its blocks keep their offsets and cost 22 more model cycles.
 *   find_linear() Hot in the old build only.
 *   find_hashed() Hot in the new build only.
 *   multiply()    Unchanged: three nested loops.
 *   classify()    Unchanged: a branch on random data, often mispredicted.
 *   checksum()    Unchanged: a loop that calls fold(), which divides. Both
 *                 follow the find_*() code, so their addresses differ between
 *                 the builds while their names, offsets and lines do not.
 *
 * The hot loops are much longer than the 32-entry branch stack, so that most of
 * their samples share one history and stand out in "perf diff --stream".
 */
#include <stdint.h>

#if VARIANT == 1
#define SCALE_INSN "mulq"
#define find find_linear
#elif VARIANT == 2
#define SCALE_INSN "divq"
#define find find_hashed
#else
#error "build with -DVARIANT=1 or -DVARIANT=2"
#endif

#define NOINLINE __attribute__((noinline))

enum { ROUNDS = 4, COUNT = 1024, DIM = 6 };

uint64_t values[COUNT], scaled[COUNT];
uint32_t left[DIM][DIM], right[DIM][DIM], product[DIM][DIM];
volatile uint64_t odd, even, result;

NOINLINE void fill(uint64_t state) {
  for (int i = 0; i < COUNT; i++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    values[i] = state >> 32;
  }
}

NOINLINE void scale(uint64_t factor) {
  for (int i = 0; i < COUNT; i++) {
    uint64_t low = values[i], high = 0;
    __asm__(SCALE_INSN " %2" : "+a"(low), "+d"(high) : "r"(factor) : "cc");
    scaled[i] = low;
  }
}

NOINLINE void multiply(void) {
  for (int row = 0; row < DIM; row++) {
    for (int column = 0; column < DIM; column++) {
      uint32_t sum = 0;
      for (int k = 0; k < DIM; k++) sum += left[row][k] * right[k][column];
      product[row][column] = sum;
    }
  }
}

NOINLINE void classify(const uint64_t* data, int count) {
  for (int i = 0; i < count; i++) {
    if (data[i] & 1)
      odd++;
    else
      even += data[i];
  }
}

/* Both versions count the values that seem equal to key. */
#if VARIANT == 1
NOINLINE uint64_t find_linear(uint64_t key) {
  uint64_t matches = 0;
  for (int i = 0; i < COUNT; i++) matches += values[i] == key;
  return matches;
}
#else
NOINLINE uint64_t find_hashed(uint64_t key) {
  uint64_t matches = 0;
  for (int i = 0; i < COUNT; i++) matches += ((values[i] ^ key) * 0x9e3779b97f4a7c15u) >> 48 == 0;
  return matches;
}
#endif

NOINLINE uint64_t fold(uint64_t sum, uint64_t value, uint64_t modulus) { return (sum + value) % modulus; }

NOINLINE uint64_t checksum(int count, uint64_t modulus) {
  uint64_t sum = 0;
  for (int i = 0; i < count; i++) sum = fold(sum, values[i], modulus);
  return sum;
}

int main(void) {
  fill(1);
  for (int round = 0; round < ROUNDS; round++) {
    scale((uint64_t)round + 3);
    multiply();
    classify(values + (long)round * (COUNT / ROUNDS), COUNT / ROUNDS);
    result += find(values[round]);
    result += checksum(COUNT / 2, 65521);
  }
  return 0;
}
