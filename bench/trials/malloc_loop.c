/* Two threads that do nothing but allocate and free, in sizes from 16 to 512 bytes. */
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

enum { NR_LIVE = 64 };

static void* churn(void* count) {
  void* volatile live[NR_LIVE] = {0};
  for (uint32_t turn = 0; turn < *(const uint32_t*)count; turn++) {
    free(live[turn % NR_LIVE]);
    live[turn % NR_LIVE] = malloc(16 + 16 * (turn * 2654435761U >> 27));
  }
  return NULL;
}

int main(int argc, char** argv) {
  uint32_t count = argc > 1 ? (uint32_t)atol(argv[1]) : 0;
  pthread_t other;
  if (pthread_create(&other, NULL, churn, &count) != 0) return 1;
  churn(&count);
  return pthread_join(other, NULL);
}
