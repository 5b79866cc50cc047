/* Snapshots side by side. */
#include "fixture.h"

/* Before: parse 50, eval 40, gone 10. After: parse 50, eval 130, fresh 20. All are called by main. */
static struct fixture side(int is_after) {
  const struct fixture f = empty_fixture(NULL);
  add_named(f.evsel, NULL, "parse", 50);
  add_named(f.evsel, NULL, "eval", is_after ? 130 : 40);
  add_named(f.evsel, NULL, is_after ? "fresh" : "gone", is_after ? 20 : 10);
  return f;
}

static struct ph_diff* diff_of_hists(const struct ph_diff_opts* opts, const char* sort, uint32_t flags) {
  struct ph_hists* sides[2];
  struct ph_diff* diff;
  for (int index = 0; index < 2; ++index) {
    const struct fixture f = side(index);
    sides[index] = hists_by(f.evsel, sort, flags);
    ph_evlist__delete(f.evlist);
  }
  OK(ph_hists__create_diff((const struct ph_hists* const*)sides, 2, opts, &diff));
  for (int index = 0; index < 2; ++index) ph_hists__delete(sides[index]);
  return diff;
}

enum { no_result = -9999 };

/* `expected` is in hundredths. Deletes the diff. */
static void check_results(struct ph_diff* diff, const int64_t* expected, uint32_t size) {
  RESULT(ph_diff_info, info);
  OK(ph_diff__info(diff, &info));
  CHECK(info.nr_entries == size && info.nr_sides == 2);
  for (uint32_t entry = 0; entry < size; ++entry) {
    RESULT(ph_diff_value, value);
    OK(ph_diff__value(diff, entry, 1, &value));
    CHECK_EQ(value.flags ? 100 * value.result + (value.result < 0 ? -0.5 : 0.5) : (double)no_result,
             expected[entry]);
  }
  ph_diff__delete(diff);
}

static void each_computation_has_its_results_and_order(void) {
  SIZED(ph_diff_opts, opts, .order = 1);
  check_results(diff_of_hists(&opts, "symbol", 0), (const int64_t[]){-25, 25, -10, 10}, 4);
  opts.compute = PH_DIFF_DELTA;
  check_results(diff_of_hists(&opts, "symbol", 0), (const int64_t[]){25, 10, -10, -25}, 4);
  opts.compute = PH_DIFF_RATIO;
  check_results(diff_of_hists(&opts, "symbol", 0), (const int64_t[]){325, 100, 0, no_result}, 4);
  opts.compute = PH_DIFF_WDIFF;
  opts.baseline_weight = 2;
  opts.flags = PH_DIFF_FLAG_BASELINE_ONLY;
  check_results(diff_of_hists(&opts, "symbol", 0), (const int64_t[]){5000, -5000}, 2);
}

static void a_hierarchy_pairs_level_by_level(void) {
  struct ph_diff* diff = diff_of_hists(NULL, "dso,symbol", PH_HISTS_HIERARCHY);
  RESULT(ph_hist_entry, entry);
  RESULT(ph_diff_side, unpaired);
  OK(ph_diff__entry(diff, 0, &entry));
  CHECK(entry.parent == PH_NONE && entry.nr_children == 4);
  OK(ph_diff__side(diff, 1, &unpaired));
  CHECK(unpaired.only_in_baseline == 0.1 && unpaired.only_here == 0.1);
  CHECK_INVALID(ph_diff__side(diff, 2, &unpaired), "side");
  ph_diff__delete(diff);
}

static void a_tree_of_changes_keeps_the_way_to_each_change(void) {
  struct ph_diff* diff = diff_of_hists(NULL, "", PH_HISTS_CALLCHAINS);
  SIZED(ph_callchain_opts, opts, .min_percent = 20);
  struct ph_callchain* tree;
  RESULT(ph_callchain_node, node);
  RESULT(ph_frame, frame);
  OK(ph_diff__create_callchain(diff, 0, 1, &opts, &tree));
  ph_diff__delete(diff);
  CHECK_EQ(ph_callchain__nr_nodes(tree), 3);
  for (uint32_t index = 1; index < 3; ++index) {
    OK(ph_callchain__node(tree, index, &node));
    OK(ph_callchain__frame(tree, index, 0, &frame));
    CHECK(node.parent == 0 && node.base == 200 && node.baseline_base == 100);
    CHECK_EQ(node.hit - node.baseline_total, frame.function[0] == 'e' ? 90 : 0);
  }
  ph_callchain__delete(tree);
}

static void streams_pair_by_their_whole_path(void) {
  struct ph_evlist_streams* all[2];
  const struct ph_evsel_streams* sides[2];
  struct ph_diff* diff;
  for (int index = 0; index < 2; ++index) {
    const struct fixture f = side(index);
    OK(ph_evlist__create_streams(f.evlist, 5, NULL, &all[index]));
    OK(ph_evlist_streams__entry(all[index], 0, &sides[index]));
    ph_evlist__delete(f.evlist);
  }
  OK(ph_evsel_streams__create_diff(sides, 2, &diff));
  check_results(diff, (const int64_t[]){-25, 25, -10, 10}, 4);
  CHECK_INVALID(ph_evsel_streams__create_diff(sides, 0, &diff), "side");
  for (int index = 0; index < 2; ++index) ph_evlist_streams__delete(all[index]);
}

static void sides_of_other_keys_are_refused(void) {
  const struct fixture f = side(0);
  struct ph_hists* sides[] = {hists_by(f.evsel, "symbol", 0), hists_by(f.evsel, "dso", 0)};
  struct ph_diff* diff;
  CHECK_INVALID(ph_hists__create_diff((const struct ph_hists* const*)sides, 2, NULL, &diff), "same keys");
  for (int index = 0; index < 2; ++index) ph_hists__delete(sides[index]);
  ph_evlist__delete(f.evlist);
}

/* Every 0x100 bytes of any object are a function of one name. */
static int name_work(void* ctx, uint32_t nesting, struct ph_frame* frame) {
  (void)ctx;
  frame->function = nesting == 0 ? "work" : NULL;
  frame->symbol_offset = frame->address % 0x100;
  return 0;
}

static struct fixture run_of(uint64_t load_address, uint64_t offset) {
  SIZED(ph_evlist_opts, opts, .resolve = name_work);
  SIZED(ph_mapping, code, .start = load_address, .end = load_address + 0x1000, .path = "/none/app",
        .build_id = "ab");
  const uint64_t address = load_address + offset;
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1);
  const struct fixture f = empty_fixture(&opts);
  OK(ph_evlist__add_mapping(f.evlist, &code));
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  return f;
}

static void a_merge_goes_by_offset_and_a_diff_by_name(void) {
  const struct fixture runs[] = {run_of(0x10000, 0x110), run_of(0x10000, 0x510), run_of(0x70000, 0x110)};
  for (uint32_t by_name = 0; by_name < 2; ++by_name) {
    SIZED(ph_view_opts, view, .flags = by_name * PH_VIEW_BY_NAME);
    SIZED(ph_hists_opts, opts, .sort = "symbol", .view = &view);
    struct ph_hists* sides[2];
    struct ph_diff* diff;
    RESULT(ph_diff_info, info);
    for (int index = 0; index < 2; ++index)
      OK(ph_evsel__create_hists(runs[index].evsel, &opts, &sides[index]));
    OK(ph_hists__create_diff((const struct ph_hists* const*)sides, 2, NULL, &diff));
    OK(ph_diff__info(diff, &info));
    CHECK_EQ(info.nr_entries, by_name ? 1 : 2);
    ph_diff__delete(diff);
    for (int index = 0; index < 2; ++index) ph_hists__delete(sides[index]);
  }
  for (int index = 1; index < 3; ++index) OK(ph_evlist__merge(runs[0].evlist, runs[index].evlist));
  CHECK_TEXT(take_listing(hists_by(runs[0].evsel, "symbol", 0)), "work=2 work=1");
  for (int index = 0; index < 3; ++index) ph_evlist__delete(runs[index].evlist);
}

int main(void) {
  a_merge_goes_by_offset_and_a_diff_by_name();
  each_computation_has_its_results_and_order();
  a_hierarchy_pairs_level_by_level();
  a_tree_of_changes_keeps_the_way_to_each_change();
  streams_pair_by_their_whole_path();
  sides_of_other_keys_are_refused();
  return exit_status();
}
