/* Exits with 0 if this user may sample its own code, or with an argument, a whole CPU. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(int argc, char** argv) {
  (void)argv;
  struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .size = sizeof attr, .exclude_kernel = 1};
  return syscall(SYS_perf_event_open, &attr, argc > 1 ? -1 : 0, 0, -1, 0) < 0;
}
