/* A host of release 1.0 that uses every C call. It is never edited: it must build and pass with every later
 * release, against that release's header and against its own. */
#include <perfhist/perfhist.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) expect((call) == PH_OK, __LINE__)
#define NEW(type, name, ...) struct type name = {.sz = sizeof(name), __VA_ARGS__}
#define OUT(type, name) struct type name = {.sz = sizeof(name)}

static void expect(int holds, int line) {
  if (holds) return;
  fprintf(stderr, "line %d: %s\n", line, ph_last_error());
  exit(1);
}

static int is(const char* text, const char* other) { return strcmp(text, other) == 0; }

/* Each 0x100 bytes of [code] are a function. */
static int resolve(void* ctx, uint32_t nesting, struct ph_frame* frame) {
  static const char* const names[] = {"main", "parse", "draw"};
  (void)ctx;
  if (nesting > 0 || !is(frame->dso, "[code]")) return 0;
  frame->function = names[frame->address / 0x100];
  frame->symbol_offset = frame->address % 0x100;
  return 0;
}

struct profile {
  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
};

/* main;parse has the period `parse`, and a block of that many cycles. main;draw has the rest of 100. */
static struct profile profile_with(uint32_t parse) {
  struct profile made;
  NEW(ph_evlist_opts, opts, .resolve = resolve, .max_bytes = 1 << 24, .max_threads = 2);
  NEW(ph_evsel_opts, event, .name = "cycles", .unit = "count");
  NEW(ph_mapping, code, .start = 0x1000, .end = 0x1300, .path = "[code]", .pid = 7);
  OK(ph_evlist__new(&opts, &made.evlist));
  OK(ph_evlist__add_evsel(made.evlist, &event, &made.evsel));
  OK(ph_evlist__add_mapping(made.evlist, &code));

  const uint64_t parsing[] = {0x1120, 0x1010}, drawing[] = {0x1220, 0x1020};
  const struct ph_branch branches[] = {
      {.sz = sizeof *branches, .from = 0x1118, .to = 0x1120, .cycles = parse},
      {.sz = sizeof *branches, .from = 0x1008, .to = 0x1100}};
  NEW(ph_label, label, .key = "route", .text = "/home");
  NEW(ph_context, context, .comm = "app", .pid = 7, .tid = 8, .labels = &label, .nr_labels = 1);
  NEW(ph_sample, stack, .addresses = drawing, .depth = 2, .context = &context);
  struct ph_sample batch[] = {{.sz = sizeof *batch,
                               .period = parse,
                               .addresses = parsing,
                               .depth = 2,
                               .context = &context,
                               .branches = branches,
                               .nr_branches = 2},
                              {.sz = sizeof *batch, .period = 100 - parse}};
  OK(ph_evlist__intern_stack(made.evlist, &stack, &batch[1].stack_id));
  OK(ph_evlist__intern_context(made.evlist, &context, &batch[1].context_id));
  OK(ph_evsel__add_samples(made.evsel, batch, 2, sizeof *batch));
  OK(ph_evlist__release(made.evlist, batch[1].stack_id));
  EXPECT(ph_evlist__release(made.evlist, batch[1].stack_id) == PH_ERR_INVALID);
  OK(ph_evlist__remove_mappings(made.evlist, 7));
  return made;
}

static int count_row(void* ctx, void* ext, const struct ph_row* row) {
  (void)ctx;
  *(int64_t*)ext += row->count;
  return 0;
}

static void read_hists(const struct profile* profiles) {
  NEW(ph_hist_entry_ops, ops, .size = sizeof(int64_t), .add_row = count_row);
  NEW(ph_filter, filter, .kind = PH_FILTER_LABEL, .key = "route", .text = "/home");
  NEW(ph_view_opts, view, .flags = PH_VIEW_BY_NAME, .filters = &filter, .nr_filters = 1);
  NEW(ph_hists_opts, opts, .sort = "sym", .view = &view, .ops = &ops,
      .flags = PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS);
  struct ph_hists* hists[2];
  for (int side = 0; side < 2; ++side) OK(ph_evsel__create_hists(profiles[side].evsel, &opts, &hists[side]));
  OUT(ph_hists_info, info);
  OUT(ph_sort_key, sort_key);
  OUT(ph_hist_entry, entry);
  OUT(ph_hist_value, value);
  OUT(ph_hist_key, key);
  const void* ext;
  OK(ph_hists__info(hists[0], &info));
  OK(ph_hists__sort_key(hists[0], 0, &sort_key));
  OK(ph_hists__entry(hists[0], 0, &entry));
  OK(ph_hists__value(hists[0], 0, &value));
  OK(ph_hists__key(hists[0], 0, 0, &key));
  OK(ph_hists__ext(hists[0], 0, &ext));
  EXPECT(info.nr_entries == 3 && info.base == 100 && is(sort_key.name, "symbol") && entry.parent == PH_NONE);
  EXPECT(is(key.text, "main") && value.period == 0 && value.children_period == 100 &&
         *(const int64_t*)ext == 2);
  OK(ph_sort_key__find("co", &sort_key));
  EXPECT(is(sort_key.name, "comm") && sort_key.needs == PH_DIM_COMM);

  NEW(ph_callchain_opts, tree_opts, .min_percent = 50);
  struct ph_callchain* tree;
  OUT(ph_callchain_node, node);
  OUT(ph_frame, frame);
  OUT(ph_branch_stats, stats);
  OK(ph_hists__create_callchain(hists[0], 0, &tree_opts, &tree));
  OK(ph_callchain__node(tree, 1, &node));
  OK(ph_callchain__frame(tree, 1, 0, &frame));
  OK(ph_callchain__branch(tree, 1, 0, &stats));
  EXPECT(ph_callchain__nr_nodes(tree) == 2 && node.hit == 75 && node.hit_count == 1 &&
         is(frame.function, "parse") && stats.flags == 0);
  ph_callchain__delete(tree);

  const struct ph_hists* sides[] = {hists[0], hists[1]};
  NEW(ph_diff_opts, diff_opts, .compute = PH_DIFF_DELTA, .order = 1);
  struct ph_diff* diff;
  OUT(ph_diff_info, diff_info);
  OUT(ph_diff_side, unpaired);
  OUT(ph_diff_value, change);
  OK(ph_hists__create_diff(sides, 2, &diff_opts, &diff));
  for (int side = 0; side < 2; ++side) ph_hists__delete(hists[side]);
  OK(ph_diff__info(diff, &diff_info));
  OK(ph_diff__side(diff, 1, &unpaired));
  OK(ph_diff__entry(diff, 0, &entry));
  OK(ph_diff__value(diff, 0, 1, &change));
  OK(ph_diff__create_callchain(diff, 0, 1, NULL, &tree));
  OK(ph_callchain__node(tree, 0, &node));
  EXPECT(diff_info.nr_entries == 3 && unpaired.only_here == 0 && change.result == 0.25);
  EXPECT(node.hit == 50 && node.baseline_total == 25);
  ph_callchain__delete(tree);
  ph_diff__delete(diff);
}

static void read_streams(const struct profile* profile) {
  struct ph_evlist_streams* all;
  const struct ph_evsel_streams* streams;
  struct ph_diff* diff;
  OUT(ph_evsel_streams_info, info);
  OUT(ph_stream, stream);
  OUT(ph_frame, frame);
  OUT(ph_branch_stats, stats);
  NEW(ph_view_opts, histories, .table = PH_TABLE_HISTORIES);
  OK(ph_evlist__create_streams(profile->evlist, 5, &histories, &all));
  OK(ph_evlist_streams__entry(all, 0, &streams));
  OK(ph_evsel_streams__info(streams, &info));
  OK(ph_evsel_streams__stream(streams, 0, &stream));
  OK(ph_evsel_streams__frame(streams, 0, 3, &frame));
  OK(ph_evsel_streams__branch(streams, 0, 1, &stats));
  OK(ph_evsel_streams__create_diff(&streams, 1, &diff));
  EXPECT(ph_evlist_streams__nr_evsels(all) == 1 && ph_evsel_streams__nr_streams(streams) == 1 &&
         is(info.name, "cycles"));
  EXPECT(stream.period == 75 && stream.nr_frames == 4 && is(frame.function, "main") && stats.cycles == 75);
  ph_diff__delete(diff);
  ph_evlist_streams__delete(all);
}

static void read_blocks(const struct profile* profiles) {
  struct ph_block_hists* blocks[2];
  for (int side = 0; side < 2; ++side)
    OK(ph_evsel__create_block_hists(profiles[side].evsel, NULL, &blocks[side]));
  const struct ph_block_hists* sides[] = {blocks[0], blocks[1]};
  struct ph_diff* diff;
  OUT(ph_block_hists_info, info);
  OUT(ph_block, block);
  OUT(ph_frame, start);
  OUT(ph_frame, end);
  OUT(ph_diff_value, change);
  OK(ph_block_hists__info(blocks[0], &info));
  OK(ph_block_hists__block(blocks[0], 0, &block));
  OK(ph_block_hists__range(blocks[0], 0, &start, &end));
  OK(ph_block_hists__create_diff(sides, 2, &diff));
  OK(ph_diff__value(diff, 0, 1, &change));
  EXPECT(info.cycles == 75 && block.average_cycles == 75 && start.address == 0x100 && end.address == 0x118 &&
         change.result == -25);
  ph_diff__delete(diff);
  for (int side = 0; side < 2; ++side) ph_block_hists__delete(blocks[side]);
}

static int append(void* text, const void* bytes, size_t size) {
  if (strlen(text) + size >= 256) return 1;
  strncat(text, bytes, size);
  return 0;
}

static void keep_up(const struct profile* profiles) {
  char text[256] = "";
  NEW(ph_write_opts, folded, .format = "folded");
  OUT(ph_evsel_info, info);
  OK(ph_evlist__merge(profiles[0].evlist, profiles[1].evlist));
  OK(ph_evlist__write(profiles[0].evlist, append, text, &folded));
  EXPECT(is(text, "main;draw 75\nmain;parse 125\n"));
  OK(ph_evlist__decay(profiles[0].evlist));
  OK(ph_evsel__info(profiles[0].evsel, &info));
  EXPECT(info.period == (int64_t)175 * info.scale && info.nr_added == 2);
  OK(ph_evlist__reset(profiles[0].evlist));
}

/* `path` is a perf.data in the pipe layout: two samples a second apart, of periods 10 and 20, and a lost one.
 */
static void read_profiles(const char* path) {
  char bytes[4096];
  FILE* file = fopen(path, "rb");
  EXPECT(file != NULL);
  const size_t size = fread(bytes, 1, sizeof bytes, file);
  fclose(file);

  struct ph_evlist* evlist;
  struct ph_evsel* evsel;
  struct ph_reader* reader;
  struct ph_replay* replay;
  uint64_t nr_left;
  const char* warning;
  NEW(ph_time_range, first_second, .end = 1000000000);
  NEW(ph_read_opts, early, .times = &first_second, .nr_times = 1);
  OUT(ph_evlist_info, info);
  OUT(ph_evsel_info, event);
  OK(ph_evlist__new(NULL, &evlist));
  OK(ph_evlist__read_mappings(evlist, 0));
  OK(ph_evlist__read(evlist, path, NULL));
  OK(ph_evlist__info(evlist, &info));
  OK(ph_evlist__warning(evlist, 0, &warning));
  EXPECT(info.nr_evsels == 1 && info.lost_samples == 1 && *warning != '\0');
  OK(ph_evlist__read_bytes(evlist, bytes, size, &early));
  OK(ph_reader__new(evlist, NULL, &reader));
  OK(ph_reader__feed(reader, bytes, size));
  OK(ph_reader__finish(reader));
  ph_reader__delete(reader);
  OK(ph_replay__new(evlist, path, 1000000000, NULL, &replay));
  OK(ph_replay__next(replay, &nr_left));
  ph_replay__delete(replay);
  OK(ph_evlist__evsel(evlist, 0, &evsel));
  OK(ph_evsel__info(evsel, &event));
  EXPECT(nr_left == 1 && event.period == 30 + 10 + 30 + 10);
  ph_evlist__delete(evlist);
}

int main(int argc, char** argv) {
  EXPECT(argc == 2 && strncmp(ph_version(), "1.", 2) == 0 && *ph_strerror(PH_ERR_NOMEM) != '\0');
  const struct profile profiles[] = {profile_with(75), profile_with(50)};
  read_hists(profiles);
  read_streams(&profiles[0]);
  read_blocks(profiles);
  keep_up(profiles);
  for (int side = 0; side < 2; ++side) ph_evlist__delete(profiles[side].evlist);
  read_profiles(argv[1]);
  return 0;
}
