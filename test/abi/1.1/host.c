/* A host of release 1.1 that uses every C call that it added. It is never edited: it must build and pass with
 * every later release, against that release's header and against its own. */
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) expect((call) == PH_OK, __LINE__)
#define NEW(type, name, ...) struct type name = {.sz = sizeof(name), __VA_ARGS__}
#define OUT(type, name) struct type name = {.sz = sizeof(name)}

enum { MS = 1000000 };

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, ph_last_error());
  exit(1);
}

static int is(const char* text, const char* other) { return strcmp(text, other) == 0; }

static char written[1 << 20];
static size_t nr_written;

static int append(void* ctx, const void* bytes, size_t size) {
  (void)ctx;
  if (size >= sizeof written - nr_written) return 1;
  memcpy(written + nr_written, bytes, size);
  written[nr_written += size] = '\0';
  return 0;
}

static int writes(struct ph_evlist* evlist, const struct ph_write_opts* opts, const char* part) {
  nr_written = 0;
  OK(ph_evlist__write(evlist, append, NULL, opts));
  return strstr(written, part) != NULL;
}

/* Each 0x100 bytes of the process 7 are a function. */
static int resolve_in(void* ctx, const struct ph_object* object, uint32_t nesting, struct ph_frame* frame) {
  static const char* const names[] = {"main", "parse"};
  (void)ctx;
  if (nesting == 0 && object->pid == 7) frame->function = names[frame->address / 0x100];
  return 0;
}

static void through_a_ring(void) {
  NEW(ph_object_cache_opts, limits, .max_symbol_bytes = 1 << 24, .max_descriptors = 4);
  NEW(ph_evlist_opts, opts, .resolve_in = resolve_in, .flags = PH_EVLIST_DISTRIBUTIONS);
  NEW(ph_evsel_opts, bytes, .name = "bytes");
  NEW(ph_mapping, code, .start = 0x1000, .end = 0x1200, .path = "[code]", .pid = 7);
  NEW(ph_ring_opts, size, .bytes = 4096);
  struct ph_evlist* evlist;
  struct ph_evsel *first, *second;
  struct ph_ring* ring;
  OK(ph_object_cache__new(&limits, &opts.cache));
  OK(ph_evlist__new(&opts, &evlist));
  ph_object_cache__delete(opts.cache);
  OK(ph_evlist__add_evsel(evlist, NULL, &first));
  OK(ph_evlist__add_evsel(evlist, &bytes, &second));
  OK(ph_evlist__add_mapping(evlist, &code));
  OK(ph_ring__new(&size, &ring));

  const uint64_t stack[] = {0x1120, 0x1010};
  const int64_t periods[] = {9, 64};
  NEW(ph_context, context, .pid = 7, .tid = 7);
  NEW(ph_sample, sample, .addresses = stack, .depth = 2, .context = &context, .flags = PH_SAMPLE_CALL_SITES);
  OK(ph_ring__push(ring, &sample));
  OK(ph_ring__drain(ring, first));
  ph_ring__delete(ring);
  OK(ph_evlist__add_to_evsels(evlist, &sample, periods, 2));
  OK(ph_evlist__add_lost_samples(evlist, 3));

  NEW(ph_hists_opts, by_symbol, .sort = "symbol", .order = "p99");
  NEW(ph_write_opts, folded, .format = "folded", .event = "bytes");
  NEW(ph_write_opts, text, .format = "text", .sort = "sym", .flags = PH_WRITE_NO_CHILDREN);
  NEW(ph_write_opts, page, .format = "html", .name = "my host");
  OUT(ph_evlist_info, info);
  OUT(ph_hist_value, value);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(first, &by_symbol, &hists));
  OK(ph_hists__value(hists, 0, &value));
  ph_hists__delete(hists);
  OK(ph_evlist__info(evlist, &info));
  EXPECT(value.period == 10 && value.min == 1 && value.max == 9);
  EXPECT(info.lost_samples == 3 && info.nr_descriptors == 0);
  EXPECT(writes(evlist, &folded, "main;parse 64\n"));
  EXPECT(writes(evlist, &text, "100.00%  [.] parse"));
  EXPECT(writes(evlist, &page, "my host"));
  ph_evlist__delete(evlist);
}

/* One sample a millisecond for two seconds: in `parse`, but for `slow` of them from 1 s on in `rehash`. */
static struct ph_evlist* timed_run(uint64_t slow, int64_t period, struct ph_evsel** evsel) {
  NEW(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG);
  NEW(ph_evsel_opts, clock, .name = "cpu-clock", .unit = "nanoseconds");
  NEW(ph_context, context, .comm = "app", .pid = 7, .tid = 8);
  struct ph_evlist* evlist;
  OK(ph_evlist__new(&opts, &evlist));
  OK(ph_evlist__add_evsel(evlist, &clock, evsel));
  for (uint64_t tick = 1; tick <= 2000; ++tick) {
    const int is_slow = tick >= 1000 && tick < 1000 + slow;
    const struct ph_frame frames[] = {
        {.sz = sizeof *frames, .function = is_slow ? "rehash" : "parse", .file = "/no/app.c", .line = 12},
        {.sz = sizeof *frames, .function = "main"}};
    NEW(ph_sample, sample, .period = period, .time = tick * MS, .context = &context, .frames = frames,
        .depth = 2);
    OK(ph_evsel__add_samples(*evsel, &sample, 1, 0));
  }
  return evlist;
}

static void find_the_spike(struct ph_evlist* evlist, struct ph_evsel* evsel) {
  NEW(ph_timeline_opts, opts, .nr_slices = 2, .max_listed = 1, .max_threads = 2);
  OUT(ph_timeline_info, info);
  OUT(ph_timeline_thread, thread);
  OUT(ph_spike, spike);
  OUT(ph_frame, cause);
  struct ph_timeline* timeline;
  OK(ph_evsel__create_timeline(evsel, &opts, &timeline));
  OK(ph_timeline__info(timeline, &info));
  OK(ph_timeline__thread(timeline, 0, &thread));
  uint32_t nr_spikes;
  OK(ph_timeline__find_spikes(timeline, &nr_spikes));
  EXPECT(nr_spikes > 0);
  OK(ph_timeline__spike(timeline, 0, &spike));
  OK(ph_timeline__frame(timeline, 0, spike.cause, &cause));
  EXPECT(info.start == MS && info.nr_slices == 2 && thread.tid == 8 &&
         thread.running[0] == 1000 * (int64_t)MS);
  EXPECT(spike.start == 1000 * (uint64_t)MS && is(cause.function, "rehash"));
  ph_timeline__delete(timeline);

  NEW(ph_filter, window, .kind = PH_FILTER_WINDOW, .min = 1000 * (int64_t)MS, .max = 1001 * (int64_t)MS);
  NEW(ph_view_opts, view, .filters = &window, .nr_filters = 1);
  NEW(ph_write_opts, folded, .format = "folded", .view = &view);
  EXPECT(writes(evlist, &folded, "main;rehash 2000000\n"));
}

static int count_request(void* nr_requests, struct ph_file_request* request) {
  *(int*)nr_requests += request->kind == PH_FILE_SOURCE && is(request->path, "/no/app.c");
  return 0;
}

static void find_the_line(struct ph_evsel* evsel) {
  int nr_requests = 0;
  NEW(ph_annotation_opts, opts, .function = "rehash", .open_source = count_request, .ctx = &nr_requests,
      .flags = PH_ANNOTATION_QUIET);
  OUT(ph_annotation_info, info);
  OUT(ph_annotated_function, function);
  OUT(ph_annotated_line, line);
  OUT(ph_annotated_instruction, instruction);
  struct ph_annotation* annotation;
  OK(ph_evsel__create_annotation(evsel, &opts, &annotation));
  OK(ph_annotation__info(annotation, &info));
  OK(ph_annotation__function(annotation, 0, &function));
  OK(ph_annotation__line(annotation, 0, 0, &line));
  EXPECT(ph_annotation__instruction(annotation, 0, 0, &instruction) == PH_ERR_INVALID);
  EXPECT(info.count == 2000 && function.count == 200 && function.nr_instructions == 0 && nr_requests == 1);
  EXPECT(line.line == 12 && line.count == 200 && is(line.text, "") && line.flags == PH_LINE_IN_FUNCTION);
  ph_annotation__delete(annotation);
}

/* The new build takes twice as long. */
static void judge_runs(void) {
  uint32_t verdict = 0;
  NEW(ph_write_opts, opts, .verdict = &verdict);
  struct ph_runs* runs;
  OK(ph_runs__new(&opts, &runs));
  for (int64_t run = 0; run < 8; ++run) {
    struct ph_evsel* evsel;
    NEW(ph_write_side, side, .evlist = timed_run(0, (1 + run % 2) * MS + run, &evsel),
        .flags = run % 2 != 0 ? PH_SIDE_NEW : 0);
    OK(ph_runs__add(runs, &side));
    ph_evlist__delete(side.evlist);
  }
  nr_written = 0;
  OK(ph_runs__write(runs, append, NULL, &opts));
  EXPECT(verdict == PH_VERDICT_REGRESSION && nr_written > 0);
  ph_runs__delete(runs);
}

int main(void) {
  struct ph_evsel* evsel;
  struct ph_evlist* evlist = timed_run(200, MS, &evsel);
  through_a_ring();
  find_the_spike(evlist, evsel);
  find_the_line(evsel);
  ph_evlist__delete(evlist);
  judge_runs();
  return 0;
}
