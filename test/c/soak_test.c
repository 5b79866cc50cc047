/* Memory stays bounded while every refresh brings stacks, addresses, names and threads never seen before.
 * Usage: c_soak_test [REFRESHES STACKS-PER-REFRESH] */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "fixture.h"

enum { SETTLED = 200, REFRESHES_PER_SNAPSHOT = 10, TEXT_START = 0x400000 };

/* Even serials are named frames, and odd ones addresses. Names have one length, so that they cost the same.
 */
static void add_new_stack(struct ph_evsel* evsel, uint64_t serial) {
  char name[32];
  snprintf(name, sizeof name, "jit_%016" PRIx64, serial);
  const struct ph_frame frames[] = {{.sz = sizeof *frames, .function = name},
                                    {.sz = sizeof *frames, .function = "main"}};
  const uint64_t addresses[] = {TEXT_START + 16 * serial, TEXT_START};
  SIZED(ph_label, label, .key = "request", .text = name);
  SIZED(ph_context, context, .comm = name, .tid = (int32_t)serial, .labels = &label, .nr_labels = 1);
  SIZED(ph_sample, sample, .addresses = serial % 2 ? addresses : NULL, .frames = serial % 2 ? NULL : frames,
        .depth = 2, .context = serial % 10 == 0 ? &context : NULL);
  OK(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

int main(int argc, char** argv) {
  const uint64_t nr_refreshes = argc == 3 ? strtoull(argv[1], NULL, 10) : 600;
  const uint64_t nr_stacks = argc == 3 ? strtoull(argv[2], NULL, 10) : 200;
  const struct fixture f = empty_fixture(NULL);
  SIZED(ph_mapping, mapping, .start = TEXT_START, .end = UINT64_C(1) << 40, .path = "/nonexistent/app");
  OK(ph_evlist__add_mapping(f.evlist, &mapping));

  uint64_t serial = 0, settled_bytes = 0, settled_heap = 0;
  for (uint64_t refresh = 1; refresh <= nr_refreshes; ++refresh) {
    OK(ph_evlist__decay(f.evlist));
    for (uint64_t i = 0; i < nr_stacks; ++i) add_new_stack(f.evsel, ++serial);
    if (refresh % REFRESHES_PER_SNAPSHOT == 0)
      ph_hists__delete(hists_by(f.evsel, NULL, PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS));
    if (refresh == SETTLED) {
      settled_bytes = evlist_info(f.evlist).bytes;
      settled_heap = heap_bytes();
    }
  }
  const uint64_t bytes = evlist_info(f.evlist).bytes, heap = heap_bytes();
  printf("refresh %d: %" PRIu64 " bytes, heap %" PRIu64 "; refresh %" PRIu64 ": %" PRIu64
         " bytes, heap %" PRIu64 "\n",
         SETTLED, settled_bytes, settled_heap, nr_refreshes, bytes, heap);
  CHECK(bytes > 0 && bytes * 10 <= settled_bytes * 11);
  CHECK(heap * 10 <= settled_heap * 11);
  /* One sample is over 1/16 for 20 steps. */
  CHECK_EQ(evsel_info(f.evsel).nr_rows, 21 * nr_stacks);
  ph_evlist__delete(f.evlist);
  return exit_status();
}
