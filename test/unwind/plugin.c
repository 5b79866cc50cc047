/* Built with -DNAME=function. The builds have one size, so each takes the other's addresses, but other
 * frames. */
#include <stdlib.h>

long NAME(long (*inner)(long), long rounds) {
  volatile char frame[FRAME];
  frame[0] = 1;
  for (long round = 0; round < rounds; round++) frame[1] = frame[0];
  return inner(strtol("7", NULL, 10)) + frame[0];
}
