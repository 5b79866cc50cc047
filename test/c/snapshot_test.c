/* Sort keys, hists, callchains and streams, read after what they were made from is gone. */
#include <stdio.h>
#include <string.h>

#include "fixture.h"

static void keys_are_found_by_prefix_in_any_case(void) {
  RESULT(ph_sort_key, key);
  OK(ph_sort_key__find("SYM", &key));
  CHECK_TEXT(key.name, "symbol");
  CHECK_TEXT(key.header, "Symbol");
  CHECK_EQ(key.type, PH_KEY_SYMBOL);
  CHECK_EQ(key.needs, 0);
  OK(ph_sort_key__find("label:route", &key));
  CHECK_TEXT(key.name, "label");
  CHECK_EQ(key.needs, PH_DIM_LABELS);
  CHECK_INVALID(ph_sort_key__find("colour", &key), "colour");
  CHECK_INVALID(ph_sort_key__find("colour", &key), "symbol");
  CHECK_INVALID(ph_sort_key__find("", &key), "");
}

static void hists_have_default_keys(void) {
  const struct fixture f = small_fixture(NULL);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(f.evsel, NULL, &hists));
  ph_evlist__delete(f.evlist);

  RESULT(ph_hists_info, info);
  RESULT(ph_sort_key, key);
  OK(ph_hists__info(hists, &info));
  CHECK_EQ(info.nr_keys, 3);
  CHECK_EQ(info.nr_entries, 3);
  CHECK_EQ(info.base, 100);
  OK(ph_hists__sort_key(hists, 1, &key));
  CHECK_TEXT(key.header, "Shared Object");
  CHECK_TEXT(key_at(hists, 1, 0).text, "app");
  CHECK_TEXT(key_at(hists, 1, 1).text, "app");
  CHECK_TEXT(key_at(hists, 1, 2).text, "eval");
  CHECK_EQ(value_at(hists, 1).period_us, 30);

  struct ph_callchain* callchain;
  const void* ext;
  CHECK(ph_hists__create_callchain(hists, 0, NULL, &callchain) < 0);
  CHECK(ph_hists__ext(hists, 0, &ext) < 0);
  ph_hists__delete(hists);
}

static void keys_show_the_context(void) {
  SIZED(ph_evlist_opts, opts, .time_quantum = 100);
  const struct fixture f = small_fixture(&opts);
  char sort[] = "pid,tgid,cpu,time,label:route,label:absent,parent";
  struct ph_hists* hists = hists_by(f.evsel, sort, 0);
  for (char* letter = sort; *letter; ++letter) *letter = '?';
  ph_evlist__delete(f.evlist);

  CHECK_EQ(key_at(hists, 0, 0).number, 8);
  CHECK_TEXT(key_at(hists, 0, 0).text, "app");
  CHECK_EQ(key_at(hists, 0, 1).number, 7);
  CHECK_EQ(key_at(hists, 0, 2).number, 2);
  CHECK_EQ(key_at(hists, 0, 3).number, 1200);
  CHECK_TEXT(key_at(hists, 0, 4).text, "/home");
  CHECK_EQ(key_at(hists, 0, 5).flags, PH_HIST_KEY_UNKNOWN);
  CHECK_TEXT(key_at(hists, 0, 6).text, "[other]");
  RESULT(ph_sort_key, key);
  OK(ph_hists__sort_key(hists, 4, &key));
  CHECK_TEXT(key.name, "label:route");
  CHECK_TEXT(key.header, "route");
  ph_hists__delete(hists);
}

static void a_symbol_has_its_frames_mode_and_flags(void) {
  const struct fixture f = empty_fixture(NULL);
  const struct ph_frame frames[] = {
      {.sz = sizeof *frames, .function = "copy", .mode = PH_MODE_KERNEL, .flags = PH_FRAME_INLINED},
      {.sz = sizeof *frames, .function = "main"}};
  SIZED(ph_sample, sample, .frames = frames, .depth = 2);
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  struct ph_hists* hists = hists_by(f.evsel, "symbol", PH_HISTS_CHILDREN);
  CHECK_EQ(key_at(hists, 0, 0).mode, PH_MODE_KERNEL);
  CHECK_EQ(key_at(hists, 0, 0).flags, PH_HIST_KEY_INLINED);
  CHECK_EQ(key_at(hists, 1, 0).mode, PH_MODE_USER);
  CHECK_EQ(key_at(hists, 1, 0).flags, 0);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

static void a_callchain_outlives_hists_and_evlist(void) {
  const struct fixture f = small_fixture(NULL);
  struct ph_hists* hists = hists_by(f.evsel, "dso", PH_HISTS_CALLCHAINS);
  ph_evlist__delete(f.evlist);
  struct ph_callchain* callchain;
  OK(ph_hists__create_callchain(hists, 0, NULL, &callchain));
  ph_hists__delete(hists);

  RESULT(ph_callchain_node, node);
  RESULT(ph_frame, frame);
  CHECK_EQ(ph_callchain__nr_nodes(callchain), 3);
  OK(ph_callchain__node(callchain, 0, &node));
  CHECK_EQ(node.hit, 10);
  CHECK_EQ(node.children_hit, 90);
  CHECK_EQ(node.parent, PH_NONE);
  CHECK_EQ(node.nr_children, 2);
  OK(ph_callchain__frame(callchain, 1, 0, &frame));
  CHECK_TEXT(frame.function, "parse");
  CHECK_TEXT(frame.dso, "app");
  CHECK_TEXT(frame.file, "");
  ph_callchain__delete(callchain);
}

static void streams_outlive_the_evlist(void) {
  struct handles h = open_handles();
  const struct handles others = {.evlist = h.evlist, .hists = h.hists, .callchain = h.callchain};
  close_handles(&others);

  RESULT(ph_evsel_streams_info, info);
  RESULT(ph_stream, stream);
  RESULT(ph_frame, frame);
  CHECK_EQ(ph_evlist_streams__nr_evsels(h.all_streams), 1);
  CHECK_EQ(ph_evsel_streams__nr_streams(h.streams), 2);
  OK(ph_evsel_streams__info(h.streams, &info));
  CHECK_TEXT(info.name, "cycles");
  CHECK_TEXT(info.unit, "ticks");
  CHECK_EQ(info.nr_paths, 3);
  OK(ph_evsel_streams__stream(h.streams, 1, &stream));
  CHECK_EQ(stream.period, 30);
  CHECK(stream.share > 0.2999 && stream.share < 0.3001);
  OK(ph_evsel_streams__frame(h.streams, 1, 0, &frame));
  CHECK_TEXT(frame.function, "eval");
  ph_evlist_streams__delete(h.all_streams);
}

static void entries_are_read_in_bulk(void) {
  const struct fixture f = empty_fixture(NULL);
  char name[16];
  for (int count = 1; count <= 100; ++count) {
    snprintf(name, sizeof name, "f%d", count);
    add_named(f.evsel, NULL, name, count);
  }
  /* The one object comes first, and then f100 to f1. */
  struct ph_hists* hists = hists_by(f.evsel, "dso,symbol", PH_HISTS_HIERARCHY);
  struct {
    struct ph_hist_value value;
    uint64_t of_a_later_release;
  } values[101];
  struct ph_hist_key keys[101][2];
  memset(values, 0xff, sizeof values);
  OK(ph_hists__rows(hists, 0, 101, &values[0].value, sizeof *values, *keys, sizeof **keys));
  CHECK(values[0].value.period == 5050 && keys[0][1].flags == PH_HIST_KEY_UNKNOWN && !*keys[0][1].text);
  for (int entry = 1; entry <= 100; ++entry) {
    snprintf(name, sizeof name, "f%d", 101 - entry);
    CHECK_TEXT(keys[entry][1].text, name);
    CHECK_TEXT(keys[entry][0].text, keys[0][0].text);
    CHECK(values[entry].value.count == 101 - entry && values[entry].of_a_later_release == 0);
  }
  OK(ph_hists__rows(hists, 99, 2, NULL, 0, *keys, sizeof **keys) ||
     ph_hists__rows(hists, 101, 0, NULL, 0, NULL, 0));
  CHECK_TEXT(keys[1][1].text, "f1");
  CHECK_INVALID(ph_hists__rows(hists, 100, 2, NULL, 0, NULL, 0), "entry");
  CHECK_INVALID(ph_hists__rows(hists, 2, UINT32_MAX, NULL, 0, NULL, 0), "entry");
  CHECK_INVALID(ph_hists__rows(hists, 0, 1, &values[0].value, 8, NULL, 0), "values");
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  entries_are_read_in_bulk();
  keys_are_found_by_prefix_in_any_case();
  hists_have_default_keys();
  keys_show_the_context();
  a_symbol_has_its_frames_mode_and_flags();
  a_callchain_outlives_hists_and_evlist();
  streams_outlive_the_evlist();
  return exit_status();
}
