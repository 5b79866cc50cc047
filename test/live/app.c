/* Built with -DNAME=function. It prints its pid, and the address and file offset of NAME. With an argument it
 * then spins in NAME for that many milliseconds, under the thread name "NAME:MILLISECONDS". With none it
 * waits for its end. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

#define QUOTED(word) #word
#define TEXT_OF(macro) QUOTED(macro)

extern char __executable_start;

void NAME(void) {
  for (volatile int i = 0; i < 300000; i++) continue;
}

int main(int argc, char** argv) {
  const unsigned long address = (unsigned long)NAME;
  printf("%d %lx %lx\n", getpid(), address, address - (unsigned long)&__executable_start);
  fflush(stdout);
  if (argc < 2) return pause();
  char comm[16];
  snprintf(comm, sizeof comm, "%s:%s", TEXT_OF(NAME), argv[1]);
  prctl(PR_SET_NAME, comm);
  while (clock() < atol(argv[1]) * (CLOCKS_PER_SEC / 1000)) NAME();
  return 0;
}
