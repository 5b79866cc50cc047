#include "fixture.h"

#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int nr_failures;

void check_number(const char* file, int line, const char* expression, int64_t actual, int64_t expected) {
  if (actual == expected) return;
  fprintf(stderr, "%s:%d: %s is %" PRId64 ", not %" PRId64 "\n", file, line, expression, actual, expected);
  ++nr_failures;
}

void check_text(const char* file, int line, const char* expression, const char* actual,
                const char* expected) {
  if (actual && strcmp(actual, expected) == 0) return;
  fprintf(stderr, "%s:%d: %s is \"%s\", not \"%s\"\n", file, line, expression, actual ? actual : "(NULL)",
          expected);
  ++nr_failures;
}

void check_failure(const char* file, int line, const char* call, int actual, int expected, const char* word) {
  if (actual == expected && *ph_last_error() && strstr(ph_last_error(), word)) return;
  fprintf(stderr, "%s:%d: %s gave %d \"%s\", not %d with \"%s\"\n", file, line, call, actual,
          actual == PH_OK ? "" : ph_last_error(), expected, word);
  ++nr_failures;
}

void require_ok(const char* file, int line, const char* call, int code) {
  if (code == PH_OK) return;
  fprintf(stderr, "%s:%d: %s gave %d \"%s\"\n", file, line, call, code, ph_last_error());
  exit(EXIT_FAILURE);
}

int exit_status(void) { return nr_failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE; }

int append_to_buffer(void* ctx, const void* bytes, size_t size) {
  struct buffer* buffer = ctx;
  if (size >= sizeof buffer->bytes - buffer->size) return 1;
  memcpy(buffer->bytes + buffer->size, bytes, size);
  buffer->size += size;
  return 0;
}

struct fixture empty_fixture(const struct ph_evlist_opts* opts) {
  SIZED(ph_evsel_opts, event, .name = "cycles", .unit = "ticks");
  struct fixture fixture;
  OK(ph_evlist__new(opts, &fixture.evlist));
  OK(ph_evlist__add_evsel(fixture.evlist, &event, &fixture.evsel));
  return fixture;
}

static void add_under_main(struct ph_evsel* evsel, const char* callee, int64_t period) {
  SIZED(ph_label, label, .key = "route", .text = "/home");
  SIZED(ph_context, context, .comm = "app", .pid = 7, .tid = 8, .cpu = 2, .labels = &label, .nr_labels = 1);
  const struct ph_frame frames[] = {{.sz = sizeof *frames, .function = callee, .dso = "/opt/app"},
                                    {.sz = sizeof *frames, .function = "main", .dso = "/opt/app"}};
  SIZED(ph_sample, sample, .period = period, .time = 1234, .frames = callee ? frames : frames + 1,
        .depth = callee ? 2 : 1, .context = &context);
  OK(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

struct fixture small_fixture(const struct ph_evlist_opts* opts) {
  const struct fixture fixture = empty_fixture(opts);
  add_under_main(fixture.evsel, "eval", 30);
  add_under_main(fixture.evsel, NULL, 10);
  add_under_main(fixture.evsel, "parse", 60);
  return fixture;
}

void add_named(struct ph_evsel* evsel, const struct ph_context* context, const char* leaf, int64_t count) {
  const struct ph_frame frames[] = {{.sz = sizeof *frames, .function = leaf},
                                    {.sz = sizeof *frames, .function = "main"}};
  SIZED(ph_sample, sample, .count = count, .frames = frames, .depth = 2, .context = context);
  OK(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

struct ph_evlist_info evlist_info(const struct ph_evlist* evlist) {
  RESULT(ph_evlist_info, info);
  OK(ph_evlist__info(evlist, &info));
  return info;
}

struct ph_evsel* evsel_at(struct ph_evlist* evlist, uint32_t index) {
  struct ph_evsel* evsel;
  OK(ph_evlist__evsel(evlist, index, &evsel));
  return evsel;
}

struct ph_evsel_info evsel_info(const struct ph_evsel* evsel) {
  RESULT(ph_evsel_info, info);
  OK(ph_evsel__info(evsel, &info));
  return info;
}

struct ph_hists* hists_by(struct ph_evsel* evsel, const char* sort, uint32_t flags) {
  SIZED(ph_hists_opts, opts, .sort = sort, .flags = flags);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(evsel, &opts, &hists));
  return hists;
}

uint32_t nr_entries(const struct ph_hists* hists) {
  RESULT(ph_hists_info, info);
  OK(ph_hists__info(hists, &info));
  return info.nr_entries;
}

struct ph_hist_key key_at(const struct ph_hists* hists, uint32_t entry, uint32_t key) {
  RESULT(ph_hist_key, value);
  OK(ph_hists__key(hists, entry, key, &value));
  return value;
}

struct ph_hist_value value_at(const struct ph_hists* hists, uint32_t entry) {
  RESULT(ph_hist_value, value);
  OK(ph_hists__value(hists, entry, &value));
  return value;
}

const char* take_listing(struct ph_hists* hists) {
  static char listing[1024];
  RESULT(ph_hists_info, info);
  OK(ph_hists__info(hists, &info));
  listing[0] = 0;
  for (uint32_t index = 0; index < info.nr_entries; ++index) {
    RESULT(ph_hist_entry, entry);
    RESULT(ph_sort_key, described);
    OK(ph_hists__entry(hists, index, &entry));
    uint32_t key = info.nr_keys;
    do {
      OK(ph_hists__sort_key(hists, --key, &described));
    } while (described.level > entry.level);
    const size_t used = strlen(listing);
    snprintf(listing + used, sizeof listing - used, "%s%.*s%s=%" PRId64, index ? " " : "", (int)entry.level,
             ">>>>", key_at(hists, index, key).text, value_at(hists, index).period);
  }
  ph_hists__delete(hists);
  return listing;
}

struct handles open_handles(void) {
  const struct fixture fixture = small_fixture(NULL);
  struct handles handles = {.evlist = fixture.evlist, .evsel = fixture.evsel};
  handles.hists = hists_by(fixture.evsel, "symbol", PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS);
  OK(ph_hists__create_callchain(handles.hists, 0, NULL, &handles.callchain));
  OK(ph_evlist__create_streams(fixture.evlist, 2, NULL, &handles.all_streams));
  OK(ph_evlist_streams__entry(handles.all_streams, 0, &handles.streams));
  return handles;
}

void close_handles(const struct handles* handles) {
  ph_evlist_streams__delete(handles->all_streams);
  ph_callchain__delete(handles->callchain);
  ph_hists__delete(handles->hists);
  ph_evlist__delete(handles->evlist);
}

/* Only a sanitizer's runtime defines it, and malloc's own counts do not see that allocator. */
size_t __sanitizer_get_current_allocated_bytes(void) __attribute__((weak));

uint64_t heap_bytes(void) {
  if (__sanitizer_get_current_allocated_bytes) return __sanitizer_get_current_allocated_bytes();
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}
