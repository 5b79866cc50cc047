/* Entry ops keep what perfhist does not: here, the set of CPUs that each function ran on.
 *
 *   cc cpus_of_entries.c $(pkg-config --cflags --libs perfhist) -o cpus_of_entries
 *   perf record --sample-cpu program && ./cpus_of_entries perf.data */
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_CPUS = 1024 };

struct cpu_set {
  uint8_t bits[MAX_CPUS / 8];
};

static void check(int status) {
  if (status == PH_OK) return;
  fprintf(stderr, "cpus_of_entries: %s\n", ph_last_error());
  exit(1);
}

static int add_cpu(void* ctx, void* ext, const struct ph_row* row) {
  (void)ctx;
  struct cpu_set* cpus = ext;
  const int32_t cpu = row->context->cpu;
  if (cpu >= 0 && cpu < MAX_CPUS) cpus->bits[cpu / 8] |= (uint8_t)(1 << cpu % 8);
  return 0;
}

int main(int argc, char** argv) {
  const struct ph_hist_entry_ops ops = {.sz = sizeof ops, .size = sizeof(struct cpu_set), .add_row = add_cpu};
  const struct ph_hists_opts opts = {.sz = sizeof opts, .sort = "symbol", .ops = &ops};
  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
  struct ph_hists* hists;
  check(ph_evlist__new(NULL, &evlist));
  check(ph_evlist__read(evlist, argc > 1 ? argv[1] : "perf.data", NULL));
  check(ph_evlist__evsel(evlist, 0, &evsel));
  check(ph_evsel__create_hists(evsel, &opts, &hists));
  ph_evlist__delete(evlist); /* The hists outlives it. */

  struct ph_hists_info info = {.sz = sizeof info};
  check(ph_hists__info(hists, &info));
  for (uint32_t entry = 0; entry < info.nr_entries; entry++) {
    struct ph_hist_key symbol = {.sz = sizeof symbol};
    const void* ext;
    check(ph_hists__key(hists, entry, 0, &symbol));
    check(ph_hists__ext(hists, entry, &ext));
    const struct cpu_set* cpus = ext;
    for (const char* c = symbol.text; *c; c++)
      putchar((unsigned char)*c < ' ' ? '?' : *c); /* It is untrusted. */
    putchar(':');
    for (int cpu = 0; cpu < MAX_CPUS; cpu++) {
      if (cpus->bits[cpu / 8] >> cpu % 8 & 1) printf(" %d", cpu);
    }
    putchar('\n');
  }
  ph_hists__delete(hists);
  return 0;
}
