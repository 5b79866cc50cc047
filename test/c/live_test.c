/* Hierarchy, filters, interned ids, decay, reset and merge. */
#include "fixture.h"

static const char* hierarchy(struct ph_evsel* evsel, const char* sort, const char* symbol) {
  SIZED(ph_filter, filter, .kind = PH_FILTER_SYMBOL, .text = symbol);
  SIZED(ph_view_opts, view, .filters = &filter, .nr_filters = symbol != NULL);
  SIZED(ph_hists_opts, opts, .sort = sort, .view = &view, .flags = PH_HISTS_HIERARCHY);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(evsel, &opts, &hists));
  return take_listing(hists);
}

static void a_filter_sorts_every_level_again(void) {
  const struct fixture f = empty_fixture(NULL);
  SIZED(ph_context, a, .comm = "A");
  SIZED(ph_context, b, .comm = "B");
  SIZED(ph_context, c, .comm = "C");
  add_named(f.evsel, &a, "x", 10);
  add_named(f.evsel, &a, "y", 30);
  add_named(f.evsel, &b, "x", 15);
  add_named(f.evsel, &b, "z", 15);
  add_named(f.evsel, &c, "z", 30);
  CHECK_TEXT(hierarchy(f.evsel, "comm,sym", "x"), "B=15 >x=15 A=10 >x=10");
  CHECK_TEXT(hierarchy(f.evsel, "dso,comm", "x"), "[unknown]=25 >B=15 >A=10");
  CHECK_TEXT(hierarchy(f.evsel, "dso,comm", NULL), "[unknown]=100 >A=40 >B=30 >C=30");
  CHECK_TEXT(hierarchy(f.evsel, "{dso,comm},sym", "y"), "A=30 >y=30");
  ph_evlist__delete(f.evlist);
}

static void bad_filters_are_refused(void) {
  SIZED(ph_evlist_opts, opts, .drop = PH_DIM_COMM);
  const struct fixture f = small_fixture(&opts);
  struct ph_evlist_streams* streams;
  SIZED(ph_filter, filter, .kind = 0);
  SIZED(ph_view_opts, view, .filters = &filter, .nr_filters = 1);
  CHECK_INVALID(ph_evlist__create_streams(f.evlist, 1, &view, &streams), "kind");
  filter.kind = PH_FILTER_COMM;
  CHECK_INVALID(ph_evlist__create_streams(f.evlist, 1, &view, &streams), "text");
  filter.text = "app";
  CHECK_FAILS(ph_evlist__create_streams(f.evlist, 1, &view, &streams), PH_ERR_NOT_KEPT, "commands");
  ph_evlist__delete(f.evlist);
}

static void ids_are_pinned_until_released(void) {
  const struct fixture f = small_fixture(NULL), other = small_fixture(NULL);
  SIZED(ph_frame, frame, .function = "pinned");
  SIZED(ph_sample, whole, .frames = &frame, .depth = 1);
  SIZED(ph_context, context, .comm = "worker");
  uint64_t stack, again, foreign, who;
  OK(ph_evlist__intern_stack(f.evlist, &whole, &stack));
  OK(ph_evlist__intern_stack(f.evlist, &whole, &again));
  OK(ph_evlist__intern_stack(other.evlist, &whole, &foreign));
  OK(ph_evlist__intern_context(f.evlist, &context, &who));
  CHECK(stack == again);
  OK(ph_evlist__release(f.evlist, again));

  OK(ph_evlist__reset(f.evlist));
  SIZED(ph_sample, sample, .stack_id = stack, .context_id = who);
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  for (int step = 0; step < 30; ++step) OK(ph_evlist__decay(f.evlist));
  CHECK_EQ(evsel_info(f.evsel).nr_rows, 0);
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  CHECK_EQ(evsel_info(f.evsel).scale, 1024);
  CHECK_TEXT(hierarchy(f.evsel, "comm,sym", NULL), "worker=1024 >pinned=1024");

  OK(ph_evlist__release(f.evlist, stack));
  OK(ph_evlist__intern_stack(f.evlist, &whole, &again));
  const uint64_t bad[] = {stack, foreign, who, 12345};
  for (int index = 0; index < 4; ++index) {
    sample.stack_id = bad[index];
    CHECK_INVALID(ph_evsel__add_samples(f.evsel, &sample, 1, 0), "id");
  }
  CHECK_INVALID(ph_evlist__release(f.evlist, stack), "released");
  CHECK_INVALID(ph_evlist__release(f.evlist, 0), "released");
  ph_evlist__delete(f.evlist);
  ph_evlist__delete(other.evlist);
}

static void a_merge_adds_all_or_nothing(void) {
  SIZED(ph_evlist_opts, opts, .drop = PH_DIM_CALLCHAIN);
  const struct fixture f = small_fixture(NULL), flat = small_fixture(&opts), huge = empty_fixture(NULL);
  OK(ph_evlist__merge(flat.evlist, f.evlist));
  CHECK_TEXT(hierarchy(flat.evsel, "sym", NULL), "parse=120 eval=60 main=20");
  add_named(huge.evsel, NULL, "x", INT64_MAX - 50);
  CHECK_FAILS(ph_evlist__merge(f.evlist, huge.evlist), PH_ERR_OVERFLOW, "63 bits");
  CHECK_FAILS(ph_evlist__decay(huge.evlist), PH_ERR_OVERFLOW, "63 bits");
  CHECK_FAILS(ph_evlist__merge(f.evlist, flat.evlist), PH_ERR_NOT_KEPT, "callchains");
  CHECK_INVALID(ph_evlist__merge(f.evlist, f.evlist), "itself");
  CHECK_INVALID(ph_evlist__merge(f.evlist, NULL), "from");
  CHECK_EQ(evsel_info(f.evsel).period, 100);
  ph_evlist__delete(f.evlist);
  ph_evlist__delete(flat.evlist);
  ph_evlist__delete(huge.evlist);
}

int main(void) {
  a_filter_sorts_every_level_again();
  bad_filters_are_refused();
  ids_are_pinned_until_released();
  a_merge_adds_all_or_nothing();
  return exit_status();
}
