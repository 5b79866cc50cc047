/* What a host relies on: its own names, the memory cap, and fork. `contract_test STACKS MIB` sizes the cap's
 * test. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "fixture.h"

/* Addresses from 0x100 are in "outer", at line 7 of which "inner" is inlined. */
static int resolve(void* nr_calls, uint32_t depth, struct ph_frame* frame) {
  ++*(int*)nr_calls;
  if (frame->address == 0xbad) return 1;
  if (*frame->dso || frame->address >> 8 != 1 || depth > 1) return 0;
  frame->function = depth == 0 ? "outer" : "inner";
  frame->file = "/src/a.c";
  frame->line = depth == 0 ? 7 : 21;
  frame->symbol_offset = frame->address - 0x100;
  return 0;
}

static void add_address(struct ph_evsel* evsel, uint64_t address, int64_t count) {
  SIZED(ph_sample, sample, .count = count, .addresses = &address, .depth = 1);
  OK(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

static void the_host_names_a_place_once_and_the_library_the_rest(void) {
  int nr_calls = 0;
  SIZED(ph_evlist_opts, evlist_opts, .ctx = &nr_calls, .resolve = resolve);
  const struct fixture f = empty_fixture(&evlist_opts);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  add_address(f.evsel, 0x110, 3);
  add_address(f.evsel, 0x120, 2);
  add_address(f.evsel, (uintptr_t)add_address, 4);
  CHECK_EQ(nr_calls, 0);
  for (int i = 0; i < 2; ++i)
    CHECK_TEXT(take_listing(hists_by(f.evsel, "symbol", 0)), "outer=5 add_address=4");
  CHECK_EQ(nr_calls, 3);

  SIZED(ph_filter, filter, .kind = PH_FILTER_DSO, .text = "[unknown]");
  SIZED(ph_view_opts, view, .flags = PH_VIEW_INLINES, .filters = &filter, .nr_filters = 1);
  SIZED(ph_hists_opts, opts, .sort = "srcline", .view = &view, .flags = PH_HISTS_CHILDREN);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(f.evsel, &opts, &hists));
  CHECK_TEXT(take_listing(hists), "a.c:21=5 a.c:7=0");

  OK(ph_evlist__remove_mappings(f.evlist, 0));
  add_address(f.evsel, (uintptr_t)add_address, 1);
  CHECK_TEXT(take_listing(hists_by(f.evsel, "symbol", 0)), "outer=5 add_address=4 [unknown]=1");
  add_address(f.evsel, 0xbad, 1);
  CHECK_FAILS(ph_evsel__create_hists(f.evsel, NULL, &hists), PH_ERR_CANCELED, "resolve");
  CHECK_FAILS(ph_evlist__read_mappings(f.evlist, -5), PH_ERR_IO, "/proc/-5/maps");
  ph_evlist__delete(f.evlist);
}

static int name_by_object(void* nr_calls, uint32_t nesting, struct ph_frame* frame) {
  ++*(int*)nr_calls;
  frame->function = nesting < 2 ? frame->dso : NULL;
  return 0;
}

static void generated_code_is_told_apart_by_its_mapping(void) {
  int nr_calls = 0;
  SIZED(ph_evlist_opts, opts, .ctx = &nr_calls, .resolve = name_by_object);
  const struct fixture f = empty_fixture(&opts);
  for (int64_t generation = 1; generation <= 2; ++generation) {
    SIZED(ph_mapping, code, .start = 0x1000, .end = 0x2000, .path = generation == 1 ? "[jit 1]" : "[jit 2]");
    OK(ph_evlist__add_mapping(f.evlist, &code));
    add_address(f.evsel, 0x1010, generation);
  }
  SIZED(ph_view_opts, view, .flags = PH_VIEW_INLINES, .frame_key = PH_BY_SRCLINE);
  struct ph_evlist_streams* streams;
  OK(ph_evlist__create_streams(f.evlist, 2, &view, &streams));
  ph_evlist_streams__delete(streams);
  CHECK_EQ(nr_calls, 2 * 3);
  CHECK_TEXT(take_listing(hists_by(f.evsel, "symbol", 0)), "[jit 2]=2 [jit 1]=1");
  ph_evlist__delete(f.evlist);
}

static void a_failed_batch_tells_where_and_a_reset_ends_the_scale(void) {
  const struct fixture f = empty_fixture(NULL);
  const struct ph_sample batch[] = {
      {.sz = sizeof *batch}, {.sz = sizeof *batch}, {.sz = sizeof *batch, .stack_id = 7}};
  CHECK_FAILS(ph_evsel__add_samples(f.evsel, batch, 3, 0), PH_ERR_INVALID, "sample 2");
  CHECK_EQ(evsel_info(f.evsel).nr_added, 2);
  OK(ph_evlist__decay(f.evlist));
  OK(ph_evlist__reset(f.evlist));
  add_address(f.evsel, 1, 5);
  CHECK_EQ(evsel_info(f.evsel).count, 5);
  ph_evlist__delete(f.evlist);
}

enum novelty { new_stacks, new_addresses, new_names, new_labels, new_branches, nr_novelties };

static void add_novel(struct ph_evsel* evsel, enum novelty novelty, uint64_t number) {
  char name[32];
  uint64_t addresses[24];
  for (int bit = 0; bit < 24; ++bit) addresses[bit] = 0x1000 + (number >> bit & 1);
  if (novelty >= new_names) snprintf(name, sizeof name, "name %llu", (unsigned long long)number);
  SIZED(ph_frame, frame, .function = name);
  SIZED(ph_label, label, .key = "request", .text = name);
  SIZED(ph_context, context, .labels = &label, .nr_labels = 1);
  SIZED(ph_branch, branch, .from = number + 1, .to = 1, .cycles = 2);
  SIZED(ph_sample, sample, .period = 3, .depth = novelty == new_stacks ? 24 : novelty < new_labels);
  if (novelty == new_addresses) addresses[0] = number;
  if (novelty <= new_addresses) sample.addresses = addresses;
  if (novelty == new_names) sample.frames = &frame;
  if (novelty == new_labels) sample.context = &context;
  sample.branches = &branch;
  sample.nr_branches = novelty == new_branches;
  OK(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

static void the_cap_holds_and_totals_stay_exact(enum novelty novelty, uint64_t nr_stacks, uint64_t cap) {
  const size_t heap_before = heap_bytes();
  SIZED(ph_evlist_opts, opts, .max_bytes = cap);
  const struct fixture f = empty_fixture(&opts);
  for (uint64_t number = 0; number < nr_stacks; ++number) add_novel(f.evsel, novelty, number);
  const struct ph_evlist_info full = evlist_info(f.evlist);
  const size_t heap = heap_bytes() - heap_before;
  printf("kind %d: %.1f%% of the cap by its count, %.1f%% by malloc's\n", novelty,
         100 * (double)full.bytes / (double)cap, 100 * (double)heap / (double)cap);
  CHECK(full.bytes <= cap && heap <= cap + cap / 20 &&
        full.bytes >= (novelty == new_stacks ? cap - cap / 10 : cap / 2));
  CHECK_EQ(evsel_info(f.evsel).count, nr_stacks);
  CHECK_EQ(evsel_info(f.evsel).period, 3 * nr_stacks);

  SIZED(ph_view_opts, view, .table = novelty == new_branches ? PH_TABLE_BRANCHES : PH_TABLE_SAMPLES);
  SIZED(ph_hists_opts, hists_opts, .sort = "comm", .view = &view);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(f.evsel, &hists_opts, &hists));
  CHECK_TEXT(key_at(hists, 0, 0).text, "[overflow]");
  CHECK_EQ(value_at(hists, 0).count + value_at(hists, 1).count, nr_stacks);
  if (novelty != new_branches) CHECK_EQ(value_at(hists, 0).count, full.overflowed_samples);
  ph_hists__delete(hists);

  /* A row that it has still counts, and after a reset there is room again. */
  add_novel(f.evsel, novelty, 0);
  OK(ph_evlist__reset(f.evlist));
  add_novel(f.evsel, novelty, nr_stacks);
  CHECK_EQ(evlist_info(f.evlist).overflowed_samples, full.overflowed_samples);
  ph_evlist__delete(f.evlist);
}

static void merging_reading_and_interning_obey_the_cap(void) {
  SIZED(ph_evlist_opts, opts, .max_bytes = 1);
  const struct fixture tiny = empty_fixture(&opts), other = small_fixture(NULL);
  const uint64_t address = 5;
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1);
  uint64_t id;
  OK(ph_evlist__merge(tiny.evlist, other.evlist));
  OK(ph_evlist__read_bytes(tiny.evlist, "a;b 5\n", 6, NULL));
  CHECK_TEXT(take_listing(hists_by(tiny.evsel, "symbol", 0)), "[overflow]=100");
  CHECK_TEXT(take_listing(hists_by(evsel_at(tiny.evlist, 1), "symbol", 0)), "[overflow]=5");
  CHECK_EQ(evlist_info(tiny.evlist).overflowed_samples, 4);
  CHECK_FAILS(ph_evlist__intern_stack(tiny.evlist, &sample, &id), PH_ERR_LIMIT, "cap");
  ph_evlist__delete(tiny.evlist);
  ph_evlist__delete(other.evlist);
}

static void a_capped_merge_keeps_the_hottest_rows(void) {
  SIZED(ph_evlist_opts, opts, .max_bytes = 1 << 18);
  const struct fixture capped = empty_fixture(&opts), shard = empty_fixture(NULL);
  for (uint64_t address = 1; address <= 20000; ++address)
    add_address(shard.evsel, address, address == 20000 ? 99999 : 1);
  OK(ph_evlist__merge(capped.evlist, shard.evlist));
  const uint64_t overflowed = evlist_info(capped.evlist).overflowed_samples;
  CHECK(overflowed > 0 && overflowed < 20000);
  ph_evlist__delete(capped.evlist);
  ph_evlist__delete(shard.evlist);
}

static void an_idle_evlist_works_on_both_sides_of_a_fork(void) {
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  add_address(f.evsel, (uintptr_t)add_address, 5);
  ph_hists__delete(hists_by(f.evsel, "srcline", 0));
  fflush(stdout);
  const pid_t child = fork();
  add_address(f.evsel, (uintptr_t)add_novel, child == 0 ? 1 : 2);
  ph_hists__delete(hists_by(f.evsel, "srcline", 0));
  CHECK_TEXT(take_listing(hists_by(f.evsel, "symbol", 0)),
             child == 0 ? "add_address=5 add_novel=1" : "add_address=5 add_novel=2");
  ph_evlist__delete(f.evlist);
  if (child == 0) _exit(exit_status());
  int status = -1;
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char** argv) {
  the_host_names_a_place_once_and_the_library_the_rest();
  for (int novelty = 0; novelty < nr_novelties; ++novelty) {
    the_cap_holds_and_totals_stay_exact((enum novelty)novelty,
                                        argc > 2 ? strtoull(argv[1], NULL, 10) : 200000,
                                        (argc > 2 ? strtoull(argv[2], NULL, 10) : 4) << 20);
  }
  merging_reading_and_interning_obey_the_cap();
  a_capped_merge_keeps_the_hottest_rows();
  generated_code_is_told_apart_by_its_mapping();
  a_failed_batch_tells_where_and_a_reset_ends_the_scale();
  an_idle_evlist_works_on_both_sides_of_a_fork();
  return exit_status();
}
