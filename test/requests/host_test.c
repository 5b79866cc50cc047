/* Spans through the C ABI: their memory, the slowest that are kept, threads and refusals. */
#include <pthread.h>
#include <stdlib.h>

#include "fixture.h"

#define MS UINT64_C(1000000)

static struct ph_evlist* evlist;
static struct ph_evsel* cpu;

static void open_evlist(uint64_t duration, uint64_t max_bytes, uint64_t nr_slowest) {
  SIZED(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG, .max_bytes = max_bytes,
        .time_log_duration = duration, .slowest_requests = nr_slowest);
  SIZED(ph_evsel_opts, event, .name = "cpu", .unit = "nanoseconds");
  OK(ph_evlist__new(&opts, &evlist) || ph_evlist__add_evsel(evlist, &event, &cpu));
}

/* It has a sample each millisecond. Returns its end. */
static uint64_t serve(uint64_t id, uint64_t start, const char* function, uint64_t length) {
  const struct ph_frame frames[] = {{.sz = sizeof *frames, .function = function},
                                    {.sz = sizeof *frames, .function = "main"}};
  for (uint64_t at = 0; at < length; at++) {
    SIZED(ph_sample, sample, .period = MS, .time = start + at * MS, .frames = frames, .depth = 2);
    OK(ph_evsel__add_samples(cpu, &sample, 1, 0));
  }
  SIZED(ph_label, label, .key = "number", .number = (int64_t)id);
  SIZED(ph_span, span, .name = "get", .start = start, .end = start + length * MS, .request = id,
        .labels = &label, .nr_labels = 1);
  OK(ph_evlist__add_spans(evlist, &span, 1, 0));
  return span.end;
}

static const char* functions_of(uint64_t id) {
  SIZED(ph_filter, filter, .kind = PH_FILTER_LABEL, .key = "number", .min = (int64_t)id, .max = (int64_t)id);
  SIZED(ph_view_opts, view, .filters = &filter, .nr_filters = 1);
  SIZED(ph_hists_opts, opts, .sort = "symbol", .view = &view);
  struct ph_hists* hists = NULL;
  OK(ph_evsel__create_hists(cpu, &opts, &hists));
  return take_listing(hists);
}

static void memory_is_flat_and_the_newest_is_there(uint64_t duration, uint64_t max_bytes, uint64_t count) {
  open_evlist(duration, max_bytes, 5);
  uint64_t now = MS, early = 0;
  for (uint64_t id = 1; id <= count; id++) {
    now = serve(id, now, "render", 1 + id % 3);
    if (id % (count / 10) != 0) continue;
    CHECK_TEXT(functions_of(id), id % 3 == 0   ? "render=1000000"
                                 : id % 3 == 1 ? "render=2000000"
                                               : "render=3000000");
    if (id == count / 2) early = heap_bytes();
    CHECK(max_bytes == 0 || evlist_info(evlist).bytes <= max_bytes);
  }
  CHECK(heap_bytes() < early + 50000);
  ph_evlist__delete(evlist);
}

static void the_slowest_outlast_the_log(void) {
  open_evlist(1000 * MS, 0, 2);
  uint64_t now = MS;
  for (uint64_t id = 1; id <= 30000; id++)
    now = id % 5000 == 0 && id <= 15000 ? serve(id, now, "rehash", id / 100) : serve(id, now, "render", 1);
  CHECK_TEXT(functions_of(5000), "");
  CHECK_TEXT(functions_of(10000), "rehash=100000000");
  CHECK_TEXT(functions_of(15000), "rehash=150000000");
  for (int count = 0; count < 100; count++) OK(ph_evlist__decay(evlist));

  struct ph_requests* requests = NULL;
  RESULT(ph_requests_info, info);
  RESULT(ph_request_group, group);
  RESULT(ph_cause, cause);
  RESULT(ph_span, slowest);
  RESULT(ph_frame, frame);
  OK(ph_evlist__create_requests(evlist, NULL, &requests));
  ph_evlist__delete(evlist);
  OK(ph_requests__info(requests, &info) || ph_requests__group(requests, 0, &group) ||
     ph_requests__cause(requests, 0, 0, &cause) || ph_requests__slow(requests, 0, 0, &slowest) ||
     ph_requests__frame(requests, 0, 0, 1, &frame));
  CHECK_EQ(info.nr_groups, 1);
  CHECK_EQ(group.p99, MS);
  CHECK_EQ(group.worst, 150 * MS);
  CHECK_EQ(group.difference, 124 * MS);
  CHECK_TEXT(cause.function, "rehash");
  CHECK_EQ(cause.period, 125 * MS);
  CHECK_EQ(slowest.request, 15000);
  CHECK_TEXT(frame.function, "main");
  CHECK_INVALID(ph_requests__cause(requests, 0, 1, &cause), "cause");
  ph_requests__delete(requests);
}

enum { NR_FROM_A_THREAD = 20000 };

static void* add_spans(void* tid) {
  for (uint64_t at = 1; at <= NR_FROM_A_THREAD; at++) {
    SIZED(ph_span, span, .name = "other", .start = at * MS, .end = (at + 1) * MS, .tid = *(int32_t*)tid);
    if (ph_evlist__add_spans(evlist, &span, 1, 0) != PH_OK) abort();
  }
  return NULL;
}

static void threads_add_while_the_evlist_is_written(void) {
  open_evlist(0, 0, 3);
  uint64_t now = serve(1, MS, "render", 1);
  pthread_t threads[2];
  int32_t tids[] = {1, 0};
  for (int at = 0; at < 2; at++) OK(pthread_create(&threads[at], NULL, add_spans, &tids[at]));
  for (uint64_t id = 2; id <= 5000; id++) {
    now = serve(id, now, "render", 1);
    if (id % 1000 == 0) OK(ph_evlist__decay(evlist)), functions_of(id);
  }
  for (int at = 0; at < 2; at++) pthread_join(threads[at], NULL);
  SIZED(ph_requests_opts, opts, .name = "other");
  struct ph_requests* requests = NULL;
  RESULT(ph_requests_info, info);
  OK(ph_evlist__create_requests(evlist, &opts, &requests) || ph_requests__info(requests, &info));
  uint64_t count = 0;
  for (uint32_t at = 0; at < info.nr_groups; at++) {
    RESULT(ph_request_group, group);
    OK(ph_requests__group(requests, at, &group));
    count += group.count;
  }
  CHECK_EQ(count, 2 * NR_FROM_A_THREAD);
  ph_requests__delete(requests);
  ph_evlist__delete(evlist);
}

static void what_makes_no_sense_is_refused(void) {
  struct ph_span spans[] = {{.sz = sizeof *spans, .start = 1, .end = 2},
                            {.sz = sizeof *spans, .start = 2, .end = 1}};
  OK(ph_evlist__new(NULL, &evlist));
  CHECK_FAILS(ph_evlist__add_spans(evlist, spans, 1, 0), PH_ERR_NOT_KEPT, "time log");
  ph_evlist__delete(evlist);
  SIZED(ph_evlist_opts, no_log, .slowest_requests = 1);
  CHECK_INVALID(ph_evlist__new(&no_log, &evlist), "TIME_LOG");

  open_evlist(0, 0, 0);
  const uint64_t bytes = evlist_info(evlist).bytes;
  CHECK_INVALID(ph_evlist__add_spans(evlist, spans, 2, 0), "span 1: it ends before");
  CHECK_EQ(evlist_info(evlist).bytes, bytes);
  CHECK_FAILS(ph_evlist__read_spans(evlist, "/no/such.json"), PH_ERR_IO, "/no/such.json");
  SIZED(ph_sample, sample, .time = 1000000 * MS);
  struct ph_requests* requests = NULL;
  OK(ph_evlist__add_spans(evlist, spans, 1, 0) || ph_evsel__add_samples(cpu, &sample, 1, 0));
  CHECK_INVALID(ph_evlist__create_requests(evlist, NULL, &requests), "hardly overlap in time");
  ph_evlist__delete(evlist);
}

int main(void) {
  memory_is_flat_and_the_newest_is_there(10000 * MS, 0, getenv("PERFHIST_FULL") != NULL ? 10000000 : 60000);
  memory_is_flat_and_the_newest_is_there(0, 1000000, 100000);
  the_slowest_outlast_the_log();
  threads_add_while_the_evlist_is_written();
  what_makes_no_sense_is_refused();
  return exit_status();
}
