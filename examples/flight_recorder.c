/* Keeps the last two seconds of samples, and prints the streams of a request that turns out to be slow.
 * The clock and the samples are made up, so that the output is always the same. */
#include <perfhist/perfhist.h>
#include <stdio.h>

#define MILLISECOND UINT64_C(1000000)

static uint64_t now;

/* Stands for a profiler that takes a sample each millisecond while `function` runs. */
static int run(struct ph_evsel* evsel, const char* function, int milliseconds) {
  const struct ph_frame frames[] = {{.sz = sizeof *frames, .function = function},
                                    {.sz = sizeof *frames, .function = "serve"}};
  int failed = 0;
  while (!failed && milliseconds-- > 0) {
    const struct ph_sample sample = {
        .sz = sizeof sample, .time = now += MILLISECOND, .frames = frames, .depth = 2};
    failed = ph_evsel__add_samples(evsel, &sample, 1, 0);
  }
  return failed;
}

static int to_stdout(void* unused, const void* bytes, size_t size) {
  (void)unused;
  return fwrite(bytes, 1, size, stdout) != size;
}

static int explain(struct ph_evlist* evlist, uint64_t start, uint64_t end) {
  const struct ph_filter window = {
      .sz = sizeof window, .min = (int64_t)start, .max = (int64_t)end, .kind = PH_FILTER_WINDOW};
  const struct ph_view_opts view = {.sz = sizeof view, .filters = &window, .nr_filters = 1};
  const struct ph_write_opts opts = {.sz = sizeof opts,
                                     .format = "text",
                                     .view = &view,
                                     .subject = PH_SUBJECT_STREAMS,
                                     .call_graph = "folded"};
  return ph_evlist__write(evlist, to_stdout, NULL, &opts);
}

int main(void) {
  struct ph_evlist* evlist = NULL;
  struct ph_evsel* evsel;
  const struct ph_evlist_opts opts = {
      .sz = sizeof opts, .flags = PH_EVLIST_TIME_LOG, .time_log_duration = 2000 * MILLISECOND};
  int failed = ph_evlist__new(&opts, &evlist) || ph_evlist__add_evsel(evlist, NULL, &evsel);
  for (int request = 1; !failed && request <= 1000; request++) {
    const uint64_t start = now + 1;
    failed =
        run(evsel, "parse", 2) || run(evsel, "rehash", request == 900 ? 80 : 0) || run(evsel, "reply", 3);
    if (!failed && now - start > 50 * MILLISECOND) failed = explain(evlist, start, now);
    /* Decay frees the stacks that have faded and that the log no longer has. */
    if (!failed && request % 100 == 0) failed = ph_evlist__decay(evlist);
  }
  if (failed) fprintf(stderr, "%s\n", ph_last_error());
  ph_evlist__delete(evlist);
  return failed != 0;
}
