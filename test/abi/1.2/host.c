/* A host of release 1.2 that uses every C call that it added. It is never edited: it must build and pass with
 * every later release, against that release's header and against its own. */
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) expect((call) == PH_OK, __LINE__)
#define NEW(type, name, ...) struct type name = {.sz = sizeof(name), __VA_ARGS__}
#define OUT(type, name) struct type name = {.sz = sizeof(name)}

static const int64_t MS = 1000000;

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, ph_last_error());
  exit(1);
}

static int is(const char* text, const char* other) { return strcmp(text, other) == 0; }

static struct ph_evlist* new_evlist(void) {
  NEW(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG);
  struct ph_evlist* evlist;
  OK(ph_evlist__new(&opts, &evlist));
  return evlist;
}

static struct ph_evsel* new_event(struct ph_evlist* evlist, const char* name, uint32_t flags) {
  NEW(ph_evsel_opts, opts, .name = name, .unit = "nanoseconds", .flags = flags);
  struct ph_evsel* evsel;
  OK(ph_evlist__add_evsel(evlist, &opts, &evsel));
  return evsel;
}

/* Times are in milliseconds. With a waker, the thread is blocked. */
static void add(struct ph_evsel* evsel, int32_t tid, const char* function, int64_t start, int64_t length,
                int32_t waker) {
  const struct ph_label labels[] = {{.sz = sizeof *labels, .key = "state", .text = "blocked"},
                                    {.sz = sizeof *labels, .key = "waker", .number = waker}};
  const struct ph_frame frames[] = {{.sz = sizeof *frames, .function = function},
                                    {.sz = sizeof *frames, .function = "main"}};
  NEW(ph_context, who, .tid = tid, .labels = labels, .nr_labels = waker != 0 ? 2 : 0);
  NEW(ph_sample, sample, .period = length * MS, .time = (uint64_t)(start * MS), .frames = frames, .depth = 2,
      .context = &who);
  OK(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

static void expect_hottest(struct ph_evsel* evsel, const char* function, int64_t period) {
  NEW(ph_hists_opts, opts, .sort = "sym");
  struct ph_hists* hists;
  struct ph_hist_value value;
  struct ph_hist_key key;
  OK(ph_evsel__create_hists(evsel, &opts, &hists));
  OK(ph_hists__rows(hists, 0, 1, &value, sizeof value, &key, sizeof key));
  EXPECT(is(key.text, function) && value.period == period);
  ph_hists__delete(hists);
}

static void interned_frames_and_errors(void) {
  struct ph_evlist* evlist = new_evlist();
  struct ph_evsel* cpu = new_event(evlist, "cpu", 0);
  NEW(ph_frame, frame, .function = "parser", .function_size = 5);
  uint64_t id;
  OK(ph_evlist__intern_frame(evlist, &frame, &id));
  NEW(ph_sample, sample, .period = 7, .addresses = &id, .depth = 1, .flags = PH_SAMPLE_FRAME_IDS);
  OK(ph_evsel__add_samples(cpu, &sample, 1, 0));
  expect_hottest(cpu, "parse", 7);

  char text[PH_ERROR_SIZE];
  struct ph_runs* runs;
  EXPECT(ph_evlist__read_spans(evlist, "/no/trace.json") == PH_ERR_IO);
  EXPECT(ph_evlist__last_error(evlist, text, sizeof text) == PH_ERR_IO &&
         strstr(text, "/no/trace.json") != NULL);
  OK(ph_runs__new(NULL, &runs));
  EXPECT(ph_runs__add(runs, NULL) == PH_ERR_INVALID);
  EXPECT(ph_runs__last_error(runs, text, sizeof text) == PH_ERR_INVALID);
  ph_runs__delete(runs);
  ph_evlist__delete(evlist);
}

__attribute__((noinline)) static void unwinding(void) {
  struct ph_evlist* evlist = new_evlist();
  uint64_t stack[64];
  OUT(ph_sample, sample);
  OUT(ph_frame, frame);
  OK(ph_evlist__read_mappings(evlist, 0));
  OK(ph_sample__unwind(&sample, NULL, stack, 64));
  OK(ph_evlist__frame_at(evlist, NULL, stack[0], 0, &frame));
  EXPECT(is(frame.function, "unwinding"));

  /* x86-64's stack pointer and program counter, in a file that is missing. */
  const uint64_t registers[] = {0x7000, 0x1010};
  NEW(ph_user_stack, copy, .register_mask = 3 << 7, .registers = registers, .elf_machine = 62);
  NEW(ph_mapping, code, .start = 0x1000, .end = 0x2000, .path = "/no/app", .pid = 7);
  NEW(ph_context, who, .pid = 7);
  OUT(ph_warning, warning);
  sample.context = &who;
  OK(ph_evlist__add_mapping(evlist, &code));
  EXPECT(ph_evlist__unwind(evlist, &sample, &copy, stack, 64) == PH_ERR_TRUNCATED);
  EXPECT(sample.depth == 1 && stack[0] == 0x1010);
  struct ph_evsel* cpu = new_event(evlist, "cpu", 0);
  OK(ph_evsel__add_samples(cpu, &sample, 1, 0));
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(cpu, NULL, &hists));
  OK(ph_evlist__warning_info(evlist, 0, &warning));
  EXPECT(is(warning.path, "/no/app"));
  ph_hists__delete(hists);
  ph_evlist__delete(evlist);
}

/* Of 100 blocks of 10 bytes, one is freed, one moved and freed, and a range of eight freed. */
static void a_heap(void) {
  NEW(ph_heap_opts, opts, .interval = 1, .flags = PH_HEAP_TIME_LOG);
  NEW(ph_mapping, code, .start = 0x1000, .end = 0x2000, .path = "[code]");
  NEW(ph_frame, frame, .function = "leak");
  struct ph_heap* heap;
  uint64_t countdown = 0;
  OK(ph_heap__new(&opts, &heap));
  OK(ph_heap__read_mappings(heap, 0));
  OK(ph_heap__add_mapping(heap, &code));
  for (uint64_t block = 1; block <= 100; ++block) {
    NEW(ph_sample, where, .time = (block < 10 ? 10 : block) * 1000, .frames = &frame, .depth = 1);
    NEW(ph_allocation, allocation, .address = block * 16, .size = 10, .sample = &where);
    EXPECT(ph_heap__should_sample(heap, &countdown, 10) == 1);
    OK(ph_heap__add(heap, &allocation));
    if (block != 10) continue;
    ph_heap__remove(heap, 16, where.time);
    EXPECT(ph_heap__move(heap, 32, 1) == 1);
    ph_heap__remove(heap, 1, where.time);
    ph_heap__remove_range(heap, 48, 128, where.time);
  }
  struct ph_evlist* evlist = new_evlist();
  struct ph_evsel* in_use;
  struct ph_timeline* timeline;
  OUT(ph_growth, growth);
  OK(ph_heap__report(heap, evlist, PH_HEAP_CLEAR_ALLOCATED));
  ph_heap__delete(heap);
  OK(ph_evlist__evsel(evlist, 3, &in_use));
  expect_hottest(in_use, "leak", 900);
  OK(ph_evsel__create_timeline(in_use, NULL, &timeline));
  OK(ph_timeline__growth(timeline, 0, &growth));
  OK(ph_timeline__growth_frame(timeline, 0, 0, &frame));
  EXPECT(growth.last_level == 900 && is(frame.function, "leak"));
  ph_timeline__delete(timeline);
  ph_evlist__delete(evlist);
}

/* Thread 1 runs for 10 ms, and then waits 30 ms for thread 2. */
static void a_critical_path(void) {
  struct ph_evlist *recorded = new_evlist(), *derived = new_evlist();
  struct ph_evsel *wall = new_event(recorded, "wall", PH_EVSEL_SPANS), *path, *latency;
  add(wall, 1, "parse", 100, 10, 0);
  add(wall, 2, "rebuild", 110, 30, 0);
  add(wall, 1, "lock", 110, 30, 2);
  NEW(ph_critical_path_opts, opts, .tid = 1);
  OK(ph_evlist__add_critical_path(derived, wall, &opts, &path));
  OK(ph_evlist__add_latency(derived, wall, &latency));
  expect_hottest(path, "rebuild", 30 * MS);
  expect_hottest(latency, "rebuild", 30 * MS);
  ph_evlist__delete(recorded);
  ph_evlist__delete(derived);
}

/* 200 requests parse for 10 ms. One of them then rehashes for 200 ms. */
static void a_slow_request_and_its_spike(void) {
  struct ph_evlist* evlist = new_evlist();
  struct ph_evsel* cpu = new_event(evlist, "cpu", 0);
  for (int64_t request = 1, now = 1; request <= 200; ++request) {
    NEW(ph_span, span, .name = "get", .start = (uint64_t)(now * MS), .request = (uint64_t)request, .tid = 8);
    for (int tick = 0; tick < (request == 100 ? 210 : 10); ++tick)
      add(cpu, 8, tick < 10 ? "parse" : "rehash", now++, 1, 0);
    span.end = (uint64_t)(now * MS);
    OK(ph_evlist__add_spans(evlist, &span, 1, 0));
  }
  NEW(ph_requests_opts, opts, .slow_above = (uint64_t)(50 * MS));
  struct ph_requests* requests;
  OUT(ph_requests_info, info);
  OUT(ph_request_group, group);
  OUT(ph_span, slowest);
  OUT(ph_cause, cause);
  OUT(ph_frame, frame);
  OK(ph_evlist__create_requests(evlist, &opts, &requests));
  OK(ph_requests__info(requests, &info));
  OK(ph_requests__group(requests, 0, &group));
  OK(ph_requests__slow(requests, 0, 0, &slowest));
  OK(ph_requests__cause(requests, 0, 0, &cause));
  OK(ph_requests__frame(requests, 0, 0, cause.frame, &frame));
  EXPECT(info.nr_groups == 1 && group.count == 200 && group.difference == 200 * MS && slowest.request == 100);
  EXPECT(is(cause.function, "rehash") && is(frame.function, "rehash"));
  ph_requests__delete(requests);

  struct ph_timeline* timeline;
  OUT(ph_spike_thread, thread);
  OK(ph_evsel__create_timeline(cpu, NULL, &timeline));
  OK(ph_timeline__spike_thread(timeline, 0, 0, &thread));
  OK(ph_timeline__spike_thread_frame(timeline, 0, 0, thread.cause, &frame));
  EXPECT(thread.tid == 8 && is(frame.function, "rehash"));
  ph_timeline__delete(timeline);
  ph_evlist__delete(evlist);
}

int main(void) {
  interned_frames_and_errors();
  unwinding();
  a_heap();
  a_critical_path();
  a_slow_request_and_its_spike();
  return 0;
}
