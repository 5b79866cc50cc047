/* Arguments that make no sense are refused by name, and change nothing. */
#include <math.h>

#include "fixture.h"

static void null_handles(void) {
  RESULT(ph_evlist_info, evlist_info);
  RESULT(ph_evsel_info, event_info);
  RESULT(ph_hists_info, hists_info);
  RESULT(ph_evsel_streams_info, streams_info);
  RESULT(ph_sort_key, sort_key);
  RESULT(ph_hist_value, value);
  RESULT(ph_hist_key, key);
  RESULT(ph_callchain_node, node);
  RESULT(ph_frame, frame);
  RESULT(ph_stream, stream);
  SIZED(ph_mapping, mapping, .end = 1, .path = "/a");
  SIZED(ph_sample, sample, .count = 1);
  struct handles out;
  const char* text;
  const void* ext;

  CHECK_INVALID(ph_evlist__info(NULL, &evlist_info), "evlist");
  CHECK_INVALID(ph_evlist__warning(NULL, 0, &text), "evlist");
  RESULT(ph_warning, warning);
  CHECK_INVALID(ph_evlist__warning_info(NULL, 0, &warning), "evlist");
  CHECK_INVALID(ph_evlist__add_evsel(NULL, NULL, &out.evsel), "evlist");
  CHECK_INVALID(ph_evlist__evsel(NULL, 0, &out.evsel), "evlist");
  CHECK_INVALID(ph_evlist__add_mapping(NULL, &mapping), "evlist");
  CHECK_INVALID(ph_evlist__read(NULL, "perf.data", NULL), "evlist");
  CHECK_INVALID(ph_evlist__create_streams(NULL, 1, NULL, &out.all_streams), "evlist");
  CHECK_INVALID(ph_evsel__info(NULL, &event_info), "evsel");
  CHECK_INVALID(ph_evsel__add_samples(NULL, &sample, 1, 0), "evsel");
  CHECK_INVALID(ph_evsel__create_hists(NULL, NULL, &out.hists), "evsel");
  CHECK_INVALID(ph_hists__info(NULL, &hists_info), "hists");
  CHECK_INVALID(ph_hists__sort_key(NULL, 0, &sort_key), "hists");
  CHECK_INVALID(ph_hists__value(NULL, 0, &value), "hists");
  CHECK_INVALID(ph_hists__key(NULL, 0, 0, &key), "hists");
  CHECK_INVALID(ph_hists__ext(NULL, 0, &ext), "hists");
  CHECK_INVALID(ph_hists__create_callchain(NULL, 0, NULL, &out.callchain), "hists");
  CHECK_INVALID(ph_callchain__node(NULL, 0, &node), "callchain");
  CHECK_INVALID(ph_callchain__frame(NULL, 0, 0, &frame), "callchain");
  CHECK_INVALID(ph_evlist_streams__entry(NULL, 0, &out.streams), "streams");
  CHECK_INVALID(ph_evsel_streams__info(NULL, &streams_info), "streams");
  CHECK_INVALID(ph_evsel_streams__stream(NULL, 0, &stream), "streams");
  CHECK_INVALID(ph_evsel_streams__frame(NULL, 0, 0, &frame), "streams");
  CHECK_INVALID(ph_sort_key__find(NULL, &sort_key), "name");

  CHECK_EQ(ph_callchain__nr_nodes(NULL), 0);
  CHECK_EQ(ph_evlist_streams__nr_evsels(NULL), 0);
  CHECK_EQ(ph_evsel_streams__nr_streams(NULL), 0);
  const struct handles none = {0};
  close_handles(&none);
}

static void other_null_arguments(const struct handles* h) {
  CHECK_INVALID(ph_evlist__new(NULL, NULL), "evlist");
  CHECK_INVALID(ph_evlist__info(h->evlist, NULL), "info");
  CHECK_INVALID(ph_evlist__add_evsel(h->evlist, NULL, NULL), "evsel");
  CHECK_INVALID(ph_evlist__evsel(h->evlist, 0, NULL), "evsel");
  CHECK_INVALID(ph_evlist__add_mapping(h->evlist, NULL), "mapping");
  CHECK_INVALID(ph_evlist__read(h->evlist, NULL, NULL), "path");
  CHECK_INVALID(ph_evlist__create_streams(h->evlist, 1, NULL, NULL), "streams");
  CHECK_INVALID(ph_evsel__info(h->evsel, NULL), "info");
  CHECK_INVALID(ph_evsel__add_samples(h->evsel, NULL, 1, 0), "samples");
  CHECK_INVALID(ph_evsel__create_hists(h->evsel, NULL, NULL), "hists");
  CHECK_INVALID(ph_sort_key__find("comm", NULL), "key");
  CHECK_INVALID(ph_hists__info(h->hists, NULL), "info");
  CHECK_INVALID(ph_hists__sort_key(h->hists, 0, NULL), "sort_key");
  CHECK_INVALID(ph_hists__value(h->hists, 0, NULL), "value");
  CHECK_INVALID(ph_hists__key(h->hists, 0, 0, NULL), "value");
  CHECK_INVALID(ph_hists__create_callchain(h->hists, 0, NULL, NULL), "callchain");
  CHECK_INVALID(ph_callchain__node(h->callchain, 0, NULL), "node");
  CHECK_INVALID(ph_callchain__frame(h->callchain, 0, 0, NULL), "frame");
  CHECK_INVALID(ph_evlist_streams__entry(h->all_streams, 0, NULL), "evsel_streams");
  CHECK_INVALID(ph_evsel_streams__info(h->streams, NULL), "info");
  CHECK_INVALID(ph_evsel_streams__stream(h->streams, 0, NULL), "stream");
  CHECK_INVALID(ph_evsel_streams__frame(h->streams, 0, 0, NULL), "frame");
}

/* Each index is the first one past the end. */
static void indices_out_of_range(const struct handles* h) {
  RESULT(ph_sort_key, sort_key);
  RESULT(ph_hist_value, value);
  RESULT(ph_hist_key, key);
  RESULT(ph_callchain_node, node);
  RESULT(ph_frame, frame);
  RESULT(ph_stream, stream);
  struct handles out;
  const char* text;

  CHECK_INVALID(ph_evlist__warning(h->evlist, 0, &text), "0");
  RESULT(ph_warning, warning);
  CHECK_INVALID(ph_evlist__warning_info(h->evlist, 0, &warning), "0");
  CHECK_INVALID(ph_evlist__evsel(h->evlist, 1, &out.evsel), "1");
  CHECK_INVALID(ph_hists__sort_key(h->hists, 1, &sort_key), "1");
  CHECK_INVALID(ph_hists__value(h->hists, 3, &value), "3");
  CHECK_INVALID(ph_hists__value(h->hists, PH_NONE, &value), "4294967295");
  CHECK_INVALID(ph_hists__key(h->hists, 3, 0, &key), "3");
  CHECK_INVALID(ph_hists__key(h->hists, 0, 1, &key), "1");
  CHECK_INVALID(ph_hists__create_callchain(h->hists, 3, NULL, &out.callchain), "3");
  CHECK_INVALID(ph_callchain__node(h->callchain, 3, &node), "3");
  CHECK_INVALID(ph_callchain__frame(h->callchain, 3, 0, &frame), "3");
  CHECK_INVALID(ph_callchain__frame(h->callchain, 0, 1, &frame), "1");
  CHECK_INVALID(ph_evlist_streams__entry(h->all_streams, 1, &out.streams), "1");
  CHECK_INVALID(ph_evsel_streams__stream(h->streams, 2, &stream), "2");
  CHECK_INVALID(ph_evsel_streams__frame(h->streams, 2, 0, &frame), "2");
  CHECK_INVALID(ph_evsel_streams__frame(h->streams, 0, 2, &frame), "2");
}

#define WITH(type, ...) (&(struct type){.sz = sizeof(struct type), __VA_ARGS__})

/* A value from a later release may be refused as invalid or as unsupported. */
static int as_invalid(int code) { return code == PH_ERR_UNSUPPORTED ? PH_ERR_INVALID : code; }
#define CHECK_UNKNOWN(call, word) CHECK_INVALID(as_invalid(call), word)

static const uint32_t unknown_bit = 1U << 30, unknown_value = 99;

static void bad_options(const struct handles* h) {
  struct handles out = *h;
  CHECK_UNKNOWN(ph_evlist__new(WITH(ph_evlist_opts, .drop = unknown_bit), &out.evlist), "drop");
  CHECK(out.evlist == NULL);
  CHECK_UNKNOWN(ph_evlist__new(WITH(ph_evlist_opts, .flags = unknown_bit), &out.evlist), "flags");

#define HISTS(...) ph_evsel__create_hists(h->evsel, WITH(ph_hists_opts, __VA_ARGS__), &out.hists)
  CHECK_UNKNOWN(HISTS(.flags = unknown_bit), "flags");
  CHECK(out.hists == NULL);
  CHECK_UNKNOWN(HISTS(.reserved = 1), "reserved");
  CHECK_INVALID(HISTS(.sort = "comm,colour"), "colour");
  CHECK_INVALID(HISTS(.order = "colour"), "colour");
  CHECK_INVALID(HISTS(.ops = WITH(ph_hist_entry_ops, .size = 8, .align = 24)), "align");
  CHECK_INVALID(HISTS(.sort = "parent", .view = WITH(ph_view_opts, .parent = "(open")), "(open");
  CHECK_UNKNOWN(HISTS(.view = WITH(ph_view_opts, .flags = unknown_bit)), "flags");

#define STREAMS(...) \
  ph_evlist__create_streams(h->evlist, 1, WITH(ph_view_opts, __VA_ARGS__), &out.all_streams)
  CHECK_UNKNOWN(STREAMS(.flags = unknown_bit), "flags");
  CHECK(out.all_streams == NULL);
  CHECK_UNKNOWN(STREAMS(.frame_key = unknown_value), "frame_key");
  CHECK_UNKNOWN(STREAMS(.table = unknown_value), "table");

#define TREE(...) \
  ph_hists__create_callchain(h->hists, 0, WITH(ph_callchain_opts, __VA_ARGS__), &out.callchain)
  CHECK_UNKNOWN(TREE(.mode = unknown_value), "mode");
  CHECK(out.callchain == NULL);
  CHECK_INVALID(TREE(.min_percent = -1), "min_percent");
  CHECK_INVALID(TREE(.min_percent = NAN), "min_percent");
}

static void bad_mappings(const struct handles* h) {
#define MAP(...) ph_evlist__add_mapping(h->evlist, WITH(ph_mapping, __VA_ARGS__))
  CHECK_INVALID(MAP(.start = 2, .end = 1, .path = "/a"), "end");
  CHECK_INVALID(MAP(.end = 1), "path");
  CHECK_INVALID(MAP(.end = 1, .path = "/a", .build_id = "not hex!"), "build");
  CHECK_UNKNOWN(MAP(.end = 1, .path = "/a", .mode = unknown_value), "mode");
}

static void bad_samples(const struct handles* h) {
  const uint64_t address = 0x1000;
#define ADD(...) ph_evsel__add_samples(h->evsel, WITH(ph_sample, __VA_ARGS__), 1, 0)
#define ADD_FRAME(...) ADD(.depth = 1, .frames = WITH(ph_frame, .function = "f", __VA_ARGS__))
#define ADD_CONTEXT(...) ADD(.context = WITH(ph_context, __VA_ARGS__))
  CHECK_UNKNOWN(ADD(.flags = unknown_bit), "flags");
  CHECK_UNKNOWN(ADD(.reserved = 1), "reserved");
  CHECK_INVALID(ADD(.depth = 1), "frames");
  CHECK_INVALID(ADD(.depth = 1, .addresses = &address, .frames = WITH(ph_frame, .function = "f")), "frames");
  CHECK_UNKNOWN(ADD_FRAME(.flags = unknown_bit), "flags");
  CHECK_UNKNOWN(ADD_FRAME(.mode = unknown_value), "mode");
  CHECK_UNKNOWN(ADD_FRAME(.reserved = 1), "reserved");
  CHECK_UNKNOWN(ADD_CONTEXT(.mode = unknown_value), "mode");
  CHECK_INVALID(ADD_CONTEXT(.nr_labels = 1), "labels");
  CHECK_INVALID(ADD_CONTEXT(.nr_labels = 1, .labels = WITH(ph_label, .text = "t")), "key");
}

int main(void) {
  const struct handles handles = open_handles();
  null_handles();
  other_null_arguments(&handles);
  indices_out_of_range(&handles);
  bad_options(&handles);
  bad_mappings(&handles);
  bad_samples(&handles);

  RESULT(ph_evlist_info, info);
  OK(ph_evlist__info(handles.evlist, &info));
  CHECK_EQ(info.nr_evsels, 1);
  CHECK_EQ(evsel_info(handles.evsel).period, 100);
  close_handles(&handles);
  return exit_status();
}
