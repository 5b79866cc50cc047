/* Events, samples, mappings and their limits. */
#include <string.h>

#include "fixture.h"

static void every_code_has_its_own_text(void) {
  for (int code = PH_OK; code >= PH_ERR_INTERNAL; --code) {
    for (int other = code - 1; other >= PH_ERR_INTERNAL - 1; --other) {
      CHECK(strcmp(ph_strerror(code), ph_strerror(other)) != 0);
    }
  }
  CHECK(*ph_strerror(12345) != '\0');
  CHECK_TEXT(ph_last_error(), "");
  CHECK_TEXT(ph_version(), EXPECTED_VERSION);
}

static void events_keep_their_order_and_handles(void) {
  const struct fixture f = small_fixture(NULL);
  struct ph_evsel *added, *found;
  for (int i = 0; i < 100; ++i) OK(ph_evlist__add_evsel(f.evlist, NULL, &added));
  OK(ph_evlist__evsel(f.evlist, 100, &found));
  CHECK(found == added);
  CHECK_TEXT(evsel_info(added).name, "samples");
  CHECK_EQ(evsel_info(added).flags, 0);
  OK(ph_evlist__evsel(f.evlist, 0, &found));
  CHECK(found == f.evsel);

  const struct ph_evsel_info info = evsel_info(f.evsel);
  CHECK_TEXT(info.name, "cycles");
  CHECK_TEXT(info.unit, "ticks");
  CHECK_EQ(info.count, 3);
  CHECK_EQ(info.period, 100);
  CHECK_EQ(info.nr_rows, 3);
  CHECK_EQ(info.flags, PH_EVSEL_CALLCHAINS);
  ph_evlist__delete(f.evlist);
}

static void check_counted_as(struct ph_sample sample, int64_t count, int64_t period) {
  const struct fixture f = empty_fixture(NULL);
  sample.sz = sizeof sample;
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  CHECK_EQ(evsel_info(f.evsel).count, count);
  CHECK_EQ(evsel_info(f.evsel).period, period);
  ph_evlist__delete(f.evlist);
}

static void zero_is_a_default_unless_exact(void) {
  check_counted_as((struct ph_sample){.count = 0}, 1, 1);
  check_counted_as((struct ph_sample){.count = -4}, -4, -4);
  check_counted_as((struct ph_sample){.count = 4, .period = 9}, 4, 9);
  check_counted_as((struct ph_sample){.period = 9, .flags = PH_SAMPLE_EXACT}, 0, 9);
  check_counted_as((struct ph_sample){.count = 4, .flags = PH_SAMPLE_EXACT}, 4, 0);
}

static void a_batch_stops_at_its_first_failure(void) {
  const struct fixture f = empty_fixture(NULL);
  const struct ph_sample samples[] = {{.sz = sizeof *samples, .period = 1},
                                      {.sz = sizeof *samples, .period = 10, .depth = 1},
                                      {.sz = sizeof *samples, .period = 100}};
  OK(ph_evsel__add_samples(f.evsel, NULL, 0, 0));
  CHECK_INVALID(ph_evsel__add_samples(f.evsel, samples, 3, 0), "");
  CHECK_EQ(evsel_info(f.evsel).period, 1);
  ph_evlist__delete(f.evlist);
}

static uint64_t bytes_held(const struct ph_evlist* evlist) {
  RESULT(ph_evlist_info, info);
  OK(ph_evlist__info(evlist, &info));
  return info.bytes;
}

static void only_new_samples_take_memory(void) {
  const struct fixture f = empty_fixture(NULL);
  uint64_t address = 1;
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1);
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  const uint64_t before = bytes_held(f.evlist);
  for (int i = 0; i < 10000; ++i) OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  CHECK_EQ(bytes_held(f.evlist), before);
  CHECK_EQ(evsel_info(f.evsel).nr_rows, 1);
  for (; address <= 10000; ++address) OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  CHECK(bytes_held(f.evlist) > before);
  CHECK_EQ(evsel_info(f.evsel).nr_rows, 10000);
  ph_evlist__delete(f.evlist);
}

/* Adds two samples at different places. The second must be refused whole. */
static void check_overflow(int64_t count, int64_t period, int64_t second_period) {
  const struct fixture f = empty_fixture(NULL);
  const uint64_t address = 1;
  SIZED(ph_sample, first, .count = count, .period = period);
  SIZED(ph_sample, second, .period = second_period, .addresses = &address, .depth = 1);
  OK(ph_evsel__add_samples(f.evsel, &first, 1, 0));
  CHECK_FAILS(ph_evsel__add_samples(f.evsel, &second, 1, 0), PH_ERR_OVERFLOW, "");
  struct ph_hists* hists = hists_by(f.evsel, "", 0);
  CHECK_EQ(value_at(hists, 0).count, count);
  CHECK_EQ(value_at(hists, 0).period, period);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

static void totals_stop_at_63_bits(void) {
  check_overflow(1, INT64_MAX, 1);
  check_overflow(INT64_MAX, 1, 1);
  check_overflow(1, -INT64_MAX, -2);
  check_overflow(1, 1, INT64_MIN);
  /* The sum is small, but the base adds magnitudes. */
  check_overflow(1, INT64_MAX, -2);
}

static void the_deepest_stack_is_kept_whole(void) {
  enum { max_depth = 65535 };
  static uint64_t addresses[max_depth + 1];
  for (uint64_t i = 0; i <= max_depth; ++i) addresses[i] = 0x1000 + i;
  const struct fixture f = empty_fixture(NULL);
  SIZED(ph_sample, sample, .addresses = addresses, .depth = max_depth + 1);
  CHECK_FAILS(ph_evsel__add_samples(f.evsel, &sample, 1, 0), PH_ERR_LIMIT, "535");
  sample.depth = max_depth;
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));

  struct ph_hists* hists = hists_by(f.evsel, "symbol", PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS);
  struct ph_callchain* callchain;
  RESULT(ph_callchain_node, node);
  CHECK_EQ(nr_entries(hists), max_depth);
  OK(ph_hists__create_callchain(hists, 0, NULL, &callchain));
  OK(ph_callchain__node(callchain, 0, &node));
  CHECK_EQ(node.nr_frames, max_depth);
  ph_callchain__delete(callchain);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

static void a_mapping_applies_to_later_samples(void) {
  const struct fixture f = empty_fixture(NULL);
  const uint64_t address = 0x5010;
  char path[] = "/nonexistent/a.so";
  SIZED(ph_mapping, mapping, .start = 0x5000, .end = 0x6000, .file_offset = 0x200, .path = path);
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1);
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  for (int i = 0; i < 2; ++i) {
    OK(ph_evlist__add_mapping(f.evlist, &mapping));
    ++strrchr(path, '/')[1];
    OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  struct ph_hists* hists = hists_by(f.evsel, "dso,symbol", 0);
  CHECK_TEXT(key_at(hists, 0, 0).text, "a.so");
  CHECK_TEXT(key_at(hists, 1, 0).text, "b.so");
  CHECK_EQ(key_at(hists, 1, 1).number, 0x210);
  CHECK_TEXT(key_at(hists, 2, 0).text, "[unknown]");
  CHECK_EQ(key_at(hists, 2, 1).number, 0x5010);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

static void check_not_kept(uint32_t drop, const char* sort, uint32_t flags) {
  SIZED(ph_evlist_opts, evlist_opts, .drop = drop);
  SIZED(ph_hists_opts, opts, .sort = sort, .flags = flags);
  const struct fixture f = small_fixture(&evlist_opts);
  struct ph_hists* hists;
  CHECK_FAILS(ph_evsel__create_hists(f.evsel, &opts, &hists), PH_ERR_NOT_KEPT, sort);
  hists = hists_by(f.evsel, "symbol", 0);
  CHECK_TEXT(key_at(hists, 0, 0).text, "parse");
  CHECK_EQ(value_at(hists, 0).period, 60);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

static void what_was_dropped_cannot_be_asked_for(void) {
  check_not_kept(PH_DIM_COMM, "comm", 0);
  check_not_kept(PH_DIM_THREAD, "pid", 0);
  check_not_kept(PH_DIM_THREAD, "tgid", 0);
  check_not_kept(PH_DIM_CPU, "cpu", 0);
  check_not_kept(PH_DIM_LABELS, "label:route", 0);
  check_not_kept(0, "time", 0);
  check_not_kept(PH_DIM_CALLCHAIN, "parent", 0);
  check_not_kept(PH_DIM_CALLCHAIN, "", PH_HISTS_CHILDREN);
  check_not_kept(PH_DIM_CALLCHAIN, "", PH_HISTS_CALLCHAINS);

  SIZED(ph_evlist_opts, opts, .drop = PH_DIM_CALLCHAIN);
  const struct fixture f = small_fixture(&opts);
  struct ph_evlist_streams* streams;
  CHECK_FAILS(ph_evlist__create_streams(f.evlist, 1, NULL, &streams), PH_ERR_NOT_KEPT, "");
  CHECK_EQ(evsel_info(f.evsel).flags, PH_EVSEL_CALLCHAINS);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  every_code_has_its_own_text();
  events_keep_their_order_and_handles();
  zero_is_a_default_unless_exact();
  a_batch_stops_at_its_first_failure();
  only_new_samples_take_memory();
  totals_stop_at_63_bits();
  the_deepest_stack_is_kept_whole();
  a_mapping_applies_to_later_samples();
  what_was_dropped_cannot_be_asked_for();
  return exit_status();
}
