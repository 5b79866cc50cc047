/* Named frames in, hottest streams out. */
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>

static void check(int status) {
  if (status == PH_OK) return;
  fprintf(stderr, "%s\n", ph_last_error());
  exit(1);
}

static void add(struct ph_evsel* evsel, const char* caller, const char* leaf, int64_t count) {
  struct ph_frame frames[] = {{.sz = sizeof *frames, .function = leaf}, /* Leaf first. */
                              {.sz = sizeof *frames, .function = caller},
                              {.sz = sizeof *frames, .function = "main"}};
  struct ph_sample sample = {.sz = sizeof sample, .count = count, .frames = frames, .depth = 3};
  check(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

int main(void) {
  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
  check(ph_evlist__new(NULL, &evlist));
  check(ph_evlist__add_evsel(evlist, NULL, &evsel));
  add(evsel, "parse", "read", 25);
  add(evsel, "render", "draw", 30);
  add(evsel, "render", "read", 10);
  add(evsel, "parse", "read", 35);

  struct ph_evlist_streams* all;
  const struct ph_evsel_streams* hottest;
  check(ph_evlist__create_streams(evlist, 2, NULL, &all));
  check(ph_evlist_streams__entry(all, 0, &hottest));
  for (uint32_t i = 0; i < ph_evsel_streams__nr_streams(hottest); i++) {
    struct ph_stream stream = {.sz = sizeof stream};
    check(ph_evsel_streams__stream(hottest, i, &stream));
    printf("%.0f%% ", 100 * stream.share);
    for (uint32_t depth = stream.nr_frames; depth-- > 0;) {
      struct ph_frame frame = {.sz = sizeof frame};
      check(ph_evsel_streams__frame(hottest, i, depth, &frame));
      printf("%s%s", frame.function, depth ? " > " : "\n");
    }
  }
  ph_evlist_streams__delete(all);
  ph_evlist__delete(evlist);
  return 0;
}
