/* What hosts in other languages need: texts with no NUL, and an error's text on another thread. */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

/* A block of just that size, so that ASan sees a read past it. */
static const char* unterminated(const char* text) {
  static char* blocks[16];
  static size_t nr_blocks;
  const size_t size = strlen(text);
  char* block = blocks[nr_blocks++] = malloc(size);
  for (size_t at = 0; at < size; ++at) block[at] = text[at];
  return block;
}

static void a_sized_text_is_the_same_as_one_with_a_nul(void) {
  SIZED(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG);
  const struct fixture f = empty_fixture(&opts);
  SIZED(ph_label, label, .key = unterminated("user"), .key_size = 4, .text = unterminated("ann"),
        .text_size = 3);
  SIZED(ph_context, context, .comm = unterminated("worker"), .comm_size = 6, .tid = 7, .labels = &label,
        .nr_labels = 1);
  SIZED(ph_frame, frame, .function = unterminated("parse"), .function_size = 5, .file = unterminated("a.c"),
        .file_size = 3, .dso = unterminated("/opt/app"), .dso_size = 8);
  SIZED(ph_sample, sample, .time = 15, .frames = &frame, .depth = 1, .context = &context);
  SIZED(ph_span, span, .name = unterminated("get"), .name_size = 3, .start = 10, .end = 20, .tid = 7);
  OK(ph_evlist__add_spans(f.evlist, &span, 1, 0));
  for (int repeat = 0; repeat < 3; ++repeat) OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));

  label = (struct ph_label){.sz = sizeof label, .key = "user", .text = "ann"};
  context.comm = "worker", context.comm_size = 0;
  frame = (struct ph_frame){.sz = sizeof frame, .function = "parse", .file = "a.c", .dso = "/opt/app"};
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  frame.function = "parse\0r", frame.function_size = 7;
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  CHECK_EQ(evsel_info(f.evsel).nr_rows, 1);

  const char* const expected[][2] = {{"sym", "parse=5"},      {"srcfile", "a.c=5"},
                                     {"dso", "app=5"},        {"comm", "worker=5"},
                                     {"label:user", "ann=5"}, {"label:span.name", "get=5"}};
  for (size_t at = 0; at < sizeof expected / sizeof *expected; ++at)
    CHECK_TEXT(take_listing(hists_by(f.evsel, expected[at][0], 0)), expected[at][1]);
  ph_evlist__delete(f.evlist);
}

static int resolve(void* ctx, uint32_t nesting, struct ph_frame* frame) {
  (void)ctx;
  if (nesting == 0) frame->function = "evaluate", frame->function_size = 4;
  return 0;
}

static void a_ring_and_a_resolver_take_sizes(void) {
  SIZED(ph_evlist_opts, opts, .resolve = resolve);
  const struct fixture f = empty_fixture(&opts);
  const uint64_t address = 0x1000;
  SIZED(ph_context, context, .comm = "workers", .comm_size = 4);
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1, .context = &context);
  struct ph_ring* ring = NULL;
  OK(ph_ring__new(NULL, &ring));
  OK(ph_ring__push(ring, &sample));
  /* What lies past an older host's struct is not its size. */
  context.sz = offsetof(struct ph_context, comm_size), sample.count = 2;
  OK(ph_ring__push(ring, &sample));
  OK(ph_ring__drain(ring, f.evsel));
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  CHECK_TEXT(take_listing(hists_by(f.evsel, "comm", 0)), "workers=4 work=1");
  CHECK_TEXT(take_listing(hists_by(f.evsel, "sym", 0)), "eval=5");
  ph_ring__delete(ring);
  ph_evlist__delete(f.evlist);
}

/* As a program that was compiled for release 1.1 may, it steps by the size that it knows. */
static int check_older_row(void* ctx, void* ext, const struct ph_row* row) {
  (void)ext;
  const char *frames = (const char*)row->frames, *labels = (const char*)row->context->labels;
  const size_t frame_size = offsetof(struct ph_frame, function_size),
               label_size = offsetof(struct ph_label, key_size);
  CHECK(row->frame_stride == frame_size && row->context->label_stride == label_size);
  CHECK_TEXT(((const struct ph_frame*)(frames + frame_size))->function, "main");
  CHECK_EQ(((const struct ph_label*)(labels + label_size))->number, 2);
  ++*(int*)ctx;
  return 0;
}

static void older_entry_ops_get_structs_without_the_sizes(void) {
  const struct fixture f = empty_fixture(NULL);
  const struct ph_label labels[] = {{.sz = sizeof *labels, .key = "a", .number = 1},
                                    {.sz = sizeof *labels, .key = "b", .number = 2}};
  SIZED(ph_context, context, .labels = labels, .nr_labels = 2);
  add_named(f.evsel, &context, "parse", 1);
  int nr_rows = 0;
  const struct ph_hist_entry_ops ops = {
      .sz = offsetof(struct ph_hist_entry_ops, reserved), .ctx = &nr_rows, .add_row = check_older_row};
  SIZED(ph_hists_opts, opts, .ops = &ops);
  struct ph_hists* hists = NULL;
  OK(ph_evsel__create_hists(f.evsel, &opts, &hists));
  CHECK_EQ(nr_rows, 1);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

static void* fail_a_snapshot(void* evsel) {
  SIZED(ph_hists_opts, opts, .sort = "colour");
  struct ph_hists* hists = NULL;
  CHECK_INVALID(ph_evsel__create_hists(evsel, &opts, &hists), "colour");
  return NULL;
}

static void an_evlist_keeps_its_own_last_error(void) {
  const struct fixture f = small_fixture(NULL), other = empty_fixture(NULL);
  char text[PH_ERROR_SIZE] = "stale";
  CHECK_EQ(ph_evlist__last_error(f.evlist, text, sizeof text), PH_OK);
  CHECK_TEXT(text, "");

  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, fail_a_snapshot, f.evsel) == 0 && pthread_join(thread, NULL) == 0);
  CHECK_FAILS(ph_evlist__read(other.evlist, "/missing", NULL), PH_ERR_IO, "/missing");
  OK(ph_evlist__decay(f.evlist));
  CHECK_EQ(ph_evlist__last_error(f.evlist, text, sizeof text), PH_ERR_INVALID);
  CHECK(strstr(text, "colour") != NULL);
  CHECK_EQ(ph_evlist__last_error(other.evlist, text, 5), PH_ERR_IO);
  CHECK_TEXT(text, "/mis");
  CHECK_EQ(ph_evlist__last_error(other.evlist, NULL, 0), PH_ERR_IO);
  CHECK_EQ(ph_evlist__last_error(NULL, text, sizeof text), PH_OK);

  struct ph_reader* reader = NULL;
  OK(ph_reader__new(f.evlist, NULL, &reader));
  CHECK_EQ(ph_reader__feed(reader, "not the header of a recording", 29), PH_ERR_FORMAT);
  ph_reader__delete(reader);
  CHECK_EQ(ph_evlist__last_error(f.evlist, text, sizeof text), PH_ERR_FORMAT);
  CHECK_TEXT(text, ph_last_error());
  ph_evlist__delete(f.evlist);
  ph_evlist__delete(other.evlist);
}

static void so_do_runs(void) {
  struct ph_runs* runs = NULL;
  char text[PH_ERROR_SIZE];
  OK(ph_runs__new(NULL, &runs));
  CHECK_EQ(ph_runs__add(runs, NULL), PH_ERR_INVALID);
  CHECK_EQ(ph_runs__last_error(runs, text, sizeof text), PH_ERR_INVALID);
  CHECK_TEXT(text, "run is NULL");
  ph_runs__delete(runs);
}

int main(void) {
  a_sized_text_is_the_same_as_one_with_a_nul();
  a_ring_and_a_resolver_take_sizes();
  an_evlist_keeps_its_own_last_error();
  so_do_runs();
  older_entry_ops_get_structs_without_the_sizes();
  return exit_status();
}
