/* Branch stacks, and the three tables that are made from them. */
#include <string.h>

#include "fixture.h"

#define BRANCH(source, target, ...) \
  {.sz = sizeof(struct ph_branch), .from = (source), .to = (target), __VA_ARGS__}

/* Code at 0x1000 runs to 0x1010, and jumps to a loop from 0x1100 to 0x1120, which it leaves for 0x1200 after
 * three trips. */
static const struct ph_branch kBranches[] = {
    BRANCH(0x1130, 0x1200, .cycles = 4, .flags = PH_BRANCH_MISPREDICTED),
    BRANCH(0x1120, 0x1100, .cycles = 12, .flags = PH_BRANCH_PREDICTED, .type = 1),
    BRANCH(0x1120, 0x1100, .cycles = 10, .flags = PH_BRANCH_PREDICTED, .type = 1),
    BRANCH(0x1120, 0x1100, .cycles = 9, .flags = PH_BRANCH_PREDICTED, .type = 1),
    BRANCH(0x1010, 0x1100, .cycles = 5),
    BRANCH(0, 0, .cycles = 0),
};

static struct fixture with_branches(int64_t count, uint32_t flags) {
  const struct fixture f = empty_fixture(NULL);
  const uint64_t address = 0x1204;
  SIZED(ph_mapping, mapping, .start = 0x1000, .end = 0x2000, .path = "/nonexistent/app");
  SIZED(ph_sample, sample, .count = count, .addresses = &address, .depth = 1, .branches = kBranches,
        .nr_branches = sizeof kBranches / sizeof *kBranches, .flags = flags);
  OK(ph_evlist__add_mapping(f.evlist, &mapping));
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  return f;
}

static struct ph_hists* table_by(struct ph_evsel* evsel, uint32_t table, const char* sort, uint32_t flags) {
  SIZED(ph_view_opts, view, .table = table, .frame_key = PH_BY_ADDRESS);
  SIZED(ph_hists_opts, opts, .sort = sort, .view = &view, .flags = flags);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(evsel, &opts, &hists));
  return hists;
}

static void each_branch_counts_once_with_its_own_values(void) {
  const struct fixture f = with_branches(2, 0);
  CHECK_EQ(evsel_info(f.evsel).flags, PH_EVSEL_BRANCHES | PH_EVSEL_CYCLES);
  CHECK_TEXT(take_listing(table_by(f.evsel, PH_TABLE_BRANCHES, "mispredict", 0)), "N=6 N/A=2 Y=2");
  CHECK_TEXT(take_listing(table_by(f.evsel, PH_TABLE_BRANCHES, "cycles", 0)), "12=2 10=2 9=2 5=2 4=2");

  const struct fixture merged = empty_fixture(NULL);
  OK(ph_evlist__merge(merged.evlist, f.evlist));
  OK(ph_evlist__merge(merged.evlist, f.evlist));
  CHECK_TEXT(take_listing(table_by(merged.evsel, PH_TABLE_BRANCHES, "dso_to", 0)), "app=20");
  OK(ph_evlist__decay(merged.evlist));
  CHECK_TEXT(take_listing(table_by(merged.evsel, PH_TABLE_BRANCHES, "dso_to", 0)), "app=17920");
  ph_evlist__delete(merged.evlist);
  ph_evlist__delete(f.evlist);
}

static void a_loop_stands_once_with_its_trips(int nr_decays) {
  const struct fixture f = with_branches(1, 0);
  const uint64_t newest_first[] = {0x200, 0x130, 0x100, 0x120, 0x100, 0x010};
  SIZED(ph_view_opts, view, .table = PH_TABLE_HISTORIES, .frame_key = PH_BY_ADDRESS);
  for (int step = 0; step < nr_decays; ++step) OK(ph_evlist__decay(f.evlist));
  struct ph_evlist_streams* all;
  const struct ph_evsel_streams* streams;
  RESULT(ph_stream, stream);
  RESULT(ph_frame, frame);
  RESULT(ph_branch_stats, stats);
  OK(ph_evlist__create_streams(f.evlist, 5, &view, &all));
  OK(ph_evlist_streams__entry(all, 0, &streams));
  OK(ph_evsel_streams__stream(streams, 0, &stream));
  CHECK_EQ(stream.nr_frames, 6);
  CHECK_EQ(stream.cycles, 4 + 31 / 3 + 5);
  for (uint32_t index = 0; index < 6; ++index) {
    OK(ph_evsel_streams__frame(streams, 0, index, &frame));
    CHECK_EQ(frame.address, newest_first[index]);
  }
  OK(ph_evsel_streams__branch(streams, 0, 3, &stats));
  CHECK(stats.flags == PH_STATS_SOURCE && stats.iterations == 3);
  CHECK_EQ(3 * stats.iteration_cycles + 0.5, 31);
  ph_evlist_streams__delete(all);

  /* In caller order the same frames run as they were executed. */
  struct ph_hists* hists = table_by(f.evsel, PH_TABLE_HISTORIES, "dso", PH_HISTS_CALLCHAINS);
  struct ph_callchain* callchain;
  OK(ph_hists__create_callchain(hists, 0, NULL, &callchain));
  for (uint32_t index = 0; index < 6; ++index) {
    OK(ph_callchain__frame(callchain, 0, 1 + index, &frame));
    CHECK_EQ(frame.address, newest_first[5 - index]);
  }
  OK(ph_callchain__branch(callchain, 0, 4, &stats));
  CHECK(stats.flags == (PH_STATS_TARGET | PH_STATS_BACKWARD) && stats.predicted == 1 && stats.types == 2);
  OK(ph_callchain__branch(callchain, 0, 6, &stats));
  CHECK(stats.flags == PH_STATS_TARGET && stats.predicted == 0);
  ph_callchain__delete(callchain);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

/* A host's own table of blocks: each function's entry has a list of those that end in it. */
struct own_block {
  uint64_t start, end;
  int64_t count, cycles;
};

struct own_blocks {
  struct own_block blocks[4];
  size_t size;
};

static int add_run(void* ctx, void* ext, const struct ph_row* row) {
  (void)ctx;
  struct own_blocks* function = ext;
  const struct ph_frame* start = (const void*)((const char*)row->frames + row->frame_stride);
  size_t index = 0;
  while (index < function->size && function->blocks[index].end != row->frames->address) ++index;
  if (index == 4) return 1;
  struct own_block* block = &function->blocks[index];
  if (index == function->size) {
    ++function->size;
    block->start = UINT64_MAX;
    block->end = row->frames->address;
  }
  if (row->depth > 1 && start->address < block->start) block->start = start->address;
  block->count += row->count;
  block->cycles += row->period;
  return 0;
}

static void entry_ops_rebuild_the_blocks(uint32_t flags) {
  const struct own_block expected[] = {
      {0x100, 0x120, 6, 62}, {UINT64_MAX, 0x010, 2, 10}, {0x100, 0x130, 2, 8}};
  const struct fixture f = with_branches(2, flags);
  SIZED(ph_view_opts, view, .table = PH_TABLE_BLOCKS, .frame_key = PH_BY_ADDRESS, .flags = PH_VIEW_BY_NAME);
  SIZED(ph_hist_entry_ops, ops, .size = sizeof(struct own_blocks), .add_row = add_run);
  SIZED(ph_hists_opts, opts, .sort = "dso,symbol", .view = &view, .ops = &ops);
  struct ph_hists* hists;
  struct ph_block_hists* blocks;
  const void* ext;
  OK(ph_evsel__create_hists(f.evsel, &opts, &hists));
  OK(ph_evsel__create_block_hists(f.evsel, NULL, &blocks));
  ph_evlist__delete(f.evlist);
  OK(ph_hists__ext(hists, 0, &ext));
  const struct own_blocks* own = ext;

  RESULT(ph_block_hists_info, info);
  OK(ph_block_hists__info(blocks, &info));
  CHECK(info.nr_blocks == 3 && own->size == 3 && info.cycles == 80 && info.average_cycles == 10 + 5 + 4);
  for (uint32_t index = 0; index < 3; ++index) {
    RESULT(ph_block, block);
    RESULT(ph_frame, start);
    RESULT(ph_frame, end);
    OK(ph_block_hists__block(blocks, index, &block));
    OK(ph_block_hists__range(blocks, index, &start, &end));
    const struct own_block found = {block.flags & PH_BLOCK_HAS_START ? start.address : UINT64_MAX,
                                    end.address, block.count, block.cycles};
    struct own_block wanted = expected[index];
    if (flags & PH_SAMPLE_SOME_BRANCHES) wanted.start = UINT64_MAX;
    CHECK(memcmp(&found, &wanted, sizeof found) == 0);
    int nr_same = 0;
    for (size_t other = 0; other < own->size; ++other)
      nr_same += !memcmp(&found, own->blocks + other, sizeof found);
    CHECK_EQ(nr_same, 1);
  }
  ph_block_hists__delete(blocks);
  ph_hists__delete(hists);
}

static void blocks_pair_and_give_the_change_of_their_average(void) {
  const struct fixture before = with_branches(1, 0), after = with_branches(1, 0);
  const struct ph_branch slow[] = {BRANCH(0x1120, 0x1100, .cycles = 49), BRANCH(0x1500, 0x1100, .cycles = 7)};
  SIZED(ph_sample, sample, .branches = slow, .nr_branches = 2);
  OK(ph_evsel__add_samples(after.evsel, &sample, 1, 0));
  struct ph_block_hists* sides[2];
  struct ph_diff* diff;
  OK(ph_evsel__create_block_hists(before.evsel, NULL, &sides[0]));
  OK(ph_evsel__create_block_hists(after.evsel, NULL, &sides[1]));
  OK(ph_block_hists__create_diff((const struct ph_block_hists* const*)sides, 2, &diff));
  RESULT(ph_diff_value, value);
  OK(ph_diff__value(diff, 0, 1, &value));
  CHECK_EQ(value.result, (31 + 49) / 4 - 31 / 3);
  OK(ph_diff__value(diff, 3, 1, &value));
  CHECK(value.index != PH_NONE && value.flags == 0);
  OK(ph_diff__value(diff, 3, 0, &value));
  CHECK_EQ(value.index, PH_NONE);
  ph_diff__delete(diff);
  for (int side = 0; side < 2; ++side) ph_block_hists__delete(sides[side]);
  ph_evlist__delete(before.evlist);
  ph_evlist__delete(after.evlist);
}

static void what_is_missing_is_named(void) {
  const struct fixture f = small_fixture(NULL);
  const struct ph_branch no_cycles = BRANCH(1, 2, .cycles = 0);
  SIZED(ph_sample, sample, .branches = &no_cycles, .nr_branches = 1025);
  struct ph_block_hists* blocks;
  CHECK_FAILS(ph_evsel__create_block_hists(f.evsel, NULL, &blocks), PH_ERR_NOT_KEPT, "perf record -b");
  CHECK_FAILS(ph_evsel__add_samples(f.evsel, &sample, 1, 0), PH_ERR_LIMIT, "1024");
  sample.nr_branches = 1;
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  CHECK_FAILS(ph_evsel__create_block_hists(f.evsel, NULL, &blocks), PH_ERR_NOT_KEPT, "no cycles");
  ph_evlist__delete(f.evlist);
}

int main(void) {
  each_branch_counts_once_with_its_own_values();
  for (int nr_decays = 0; nr_decays <= 20; ++nr_decays) a_loop_stands_once_with_its_trips(nr_decays);
  entry_ops_rebuild_the_blocks(0);
  entry_ops_rebuild_the_blocks(PH_SAMPLE_SOME_BRANCHES);
  blocks_pair_and_give_the_change_of_their_average();
  what_is_missing_is_named();
  return exit_status();
}
