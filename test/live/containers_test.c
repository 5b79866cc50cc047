/* A process in other namespaces is named from its own files and its own JIT map, even after it has ended. */
#include <stdlib.h>

#include "processes.h"

static void own_binaries(void) {
  const struct fixture f = empty_fixture(NULL);
  shell("cp gamma app");
  const struct app first = start("exec unshare -rm sh -c 'mount --bind alpha app && exec ./app'"),
                   second = start("exec unshare -rm sh -c 'mount --bind omega app && exec ./app'");
  sample(f, first, 3);
  sample(f, second, 2);
  stop(first);
  stop(second);
  CHECK_TEXT(symbols(f), "alpha=3 omega=2");
  ph_evlist__delete(f.evlist);
}

/* The shell is pid 1 in its namespace, and reads its outer pid from the outer /proc. */
static void own_jit_map(void) {
  const struct app jit = start(
      "exec unshare -rmpf sh -c 'mount -t tmpfs none /tmp && echo 1000 10 inside >/tmp/perf-1.map && "
      "read pid rest </proc/self/stat && echo $pid && exec sleep 100' 2>/dev/null");
  const struct fixture f = empty_fixture(NULL);
  SIZED(ph_mapping, mapping, .start = 0x1000, .end = 0x2000, .path = "//anon", .pid = jit.pid);
  OK(ph_evlist__add_mapping(f.evlist, &mapping));
  add_address(f, jit.pid, 0x1004, 1);
  stop(jit);
  CHECK_TEXT(symbols(f), "inside=1");
  ph_evlist__delete(f.evlist);
}

int main(void) {
  if (system("unshare -rmpf mount -t tmpfs none /tmp") != 0) return SKIPPED;
  enter_temporary_folder();
  for (int has_id = 0; has_id < 2; ++has_id) {
    fetch_builds(has_id ? "sha1" : "none");
    own_binaries();
  }
  own_jit_map();
  return exit_status();
}
