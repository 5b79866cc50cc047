/* Out through a callback, and back in from memory. */
#include <string.h>

#include "fixture.h"

static int keep_format(void* ctx, const struct ph_fact* fact) {
  return strcmp(fact->name, "format") == 0 ? append_to_buffer(ctx, fact->text, strlen(fact->text)) : 0;
}

static void a_pprof_reads_back_with_its_contexts(void) {
  const struct fixture f = small_fixture(NULL), back = empty_fixture(NULL);
  struct buffer written = {.size = 0}, format = {.size = 0};
  SIZED(ph_write_opts, opts, .format = "svg");
  SIZED(ph_read_opts, read_opts, .ctx = &format, .describe = keep_format);
  OK(ph_evlist__write(f.evlist, append_to_buffer, &written, NULL));
  OK(ph_evlist__read_bytes(back.evlist, written.bytes, written.size, &read_opts));
  CHECK_TEXT(format.bytes, "pprof");
  CHECK_TEXT(take_listing(hists_by(back.evsel, "symbol", 0)), "parse=60 eval=30 main=10");
  CHECK_TEXT(take_listing(hists_by(back.evsel, "label:route", 0)), "/home=100");
  struct ph_hists* hists = hists_by(back.evsel, "tid,tgid,cpu", 0);
  CHECK(key_at(hists, 0, 0).number == 8 && key_at(hists, 0, 1).number == 7 &&
        key_at(hists, 0, 2).number == 2);
  ph_hists__delete(hists);

  written.size = sizeof written.bytes;
  CHECK_FAILS(ph_evlist__write(f.evlist, append_to_buffer, &written, NULL), PH_ERR_CANCELED, "write");
  CHECK_INVALID(ph_evlist__write(f.evlist, append_to_buffer, &written, &opts), "pprof, otlp, folded");
  CHECK_INVALID(ph_evlist__write(f.evlist, NULL, NULL, NULL), "write");
  CHECK_FAILS(ph_evlist__read_bytes(back.evlist, "a 1\nb\n", 6, NULL), PH_ERR_FORMAT, "line 2");
  CHECK_EQ(evsel_info(evsel_at(back.evlist, 1)).period, 1);
  ph_evlist__delete(back.evlist);
  ph_evlist__delete(f.evlist);
}

static void fractions_are_rounded_so_that_the_total_holds(void) {
  const struct fixture f = empty_fixture(NULL), back = empty_fixture(NULL);
  for (char name[] = "a"; *name < 'a' + 16; ++*name) add_named(f.evsel, NULL, name, 1);
  OK(ph_evlist__decay(f.evlist));
  struct buffer written = {.size = 0};
  SIZED(ph_write_opts, opts, .format = "folded");
  OK(ph_evlist__write(f.evlist, append_to_buffer, &written, &opts));
  OK(ph_evlist__read_bytes(back.evlist, written.bytes, written.size, NULL));
  CHECK_EQ(evsel_info(evsel_at(back.evlist, 1)).period, 14);
  ph_evlist__delete(back.evlist);
  ph_evlist__delete(f.evlist);
}

static int keep_span(void* ctx, const struct ph_fact* fact) {
  const int is_wanted = strcmp(fact->name, "time") == 0 || strcmp(fact->name, "duration") == 0;
  return is_wanted ? append_to_buffer(ctx, fact->text, strlen(fact->text)) : 0;
}

static void a_host_sets_the_time_and_duration(void) {
  const struct fixture f = small_fixture(NULL);
  struct buffer written = {.size = 0}, span = {.size = 0};
  SIZED(ph_write_opts, opts, .time = 123, .duration = 45);
  SIZED(ph_read_opts, read_opts, .ctx = &span, .describe = keep_span);
  OK(ph_evlist__write(f.evlist, append_to_buffer, &written, &opts));
  OK(ph_evlist__read_bytes(f.evlist, written.bytes, written.size, &read_opts));
  CHECK_TEXT(span.bytes, "123 nanoseconds45 nanoseconds");
  opts.duration = -1;
  CHECK_INVALID(ph_evlist__write(f.evlist, append_to_buffer, &written, &opts), "negative");
  ph_evlist__delete(f.evlist);
}

int main(void) {
  a_host_sets_the_time_and_duration();
  a_pprof_reads_back_with_its_contexts();
  fractions_are_rounded_so_that_the_total_holds();
  return exit_status();
}
