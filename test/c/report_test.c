/* A host gets reports, diffs, verdicts and the page from ph_evlist__write(). */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"

static char written[1 << 18];
static size_t nr_written;

static int append(void* ctx, const void* bytes, size_t size) {
  if (ctx != NULL || size >= sizeof written - nr_written) return 1;
  memcpy(written + nr_written, bytes, size);
  written[nr_written += size] = '\0';
  return 0;
}

static int try_report(struct fixture f, struct ph_write_opts opts) {
  opts.sz = sizeof opts;
  written[nr_written = 0] = '\0';
  return ph_evlist__write(f.evlist, append, NULL, &opts);
}

#define TRY(f, ...) try_report(f, (struct ph_write_opts){__VA_ARGS__})
#define REPORT(f, ...) (OK(TRY(f, __VA_ARGS__)), written)
#define CHECK_HAS(text, part) CHECK(strstr(text, part) != NULL)

static const char* without_blanks(char* text) {
  char* end = text;
  for (const char* next = text; *next != '\0'; ++next) {
    if (*next != ' ') *end++ = *next;
  }
  *end = '\0';
  return text;
}

static struct fixture run_with(int64_t parse, int64_t eval) {
  const struct fixture f = empty_fixture(NULL);
  add_named(f.evsel, NULL, "parse", parse);
  add_named(f.evsel, NULL, "eval", eval);
  return f;
}

static void one_profile(void) {
  const struct fixture f = run_with(75, 25);
  OK(TRY(f, .format = "text", .fields = "overhead,sample,sym", .call_graph = "none", .separator = ",",
         .flags = PH_WRITE_QUIET | PH_WRITE_NO_CHILDREN));
  CHECK_TEXT(without_blanks(written), "75.00%,75,[.]parse\n25.00%,25,[.]eval\n\n\n");
  CHECK_TEXT(
      REPORT(f, .format = "text", .subject = PH_SUBJECT_STREAMS, .call_graph = "folded", .max_entries = 1),
      "main;parse 75\n");
  OK(ph_evlist__add_lost_samples(f.evlist, 3));
  CHECK_HAS(REPORT(f, .format = "text"), "# Total Lost Samples: 3\n");
  CHECK_HAS(REPORT(f, .format = "text", .subject = PH_SUBJECT_STREAMS), "# Total Lost Samples: 3\n");
  CHECK_HAS(REPORT(f, .format = "json"), "\"lost_samples\":3,");
  CHECK_HAS(REPORT(f, .format = "html", .name = "<app>"), "&#60;app&#62; (3 samples lost)");

  CHECK_INVALID(TRY(f, .format = "text", .sort = "colour"), "colour");
  CHECK_INVALID(TRY(f, .format = "text", .call_graph = "sideways"), "sideways");
  CHECK_INVALID(TRY(f, .format = "text", .flags = PH_WRITE_CHILDREN | PH_WRITE_NO_CHILDREN), "opposite");
  CHECK_INVALID(TRY(f, .format = "text", .percent_limit = 101), "percent_limit");
  CHECK_INVALID(TRY(f, .format = "markdown"), "verdict");
  CHECK_INVALID(TRY(f, .format = "svg"), "text, json, html");
  CHECK_INVALID(TRY(f, .subject = PH_SUBJECT_STREAMS), "report's format");
  CHECK_FAILS(TRY(f, .format = "json", .event = "faults"), PH_ERR_NOT_KEPT, "it has cycles");
  CHECK_FAILS(TRY(f, .format = "text", .subject = PH_SUBJECT_BLOCKS), PH_ERR_NOT_KEPT, "");
  SIZED(ph_write_opts, opts, .format = "text");
  CHECK_FAILS(ph_evlist__write(f.evlist, append, &opts, &opts), PH_ERR_CANCELED, "write");
  ph_evlist__delete(f.evlist);
}

static void decayed_figures_are_in_whole_samples(void) {
  const struct fixture f = run_with(80, 16), old = run_with(30, 30);
  OK(ph_evlist__decay(f.evlist));
  SIZED(ph_write_side, baseline, .evlist = old.evlist);
  CHECK_HAS(REPORT(f, .format = "text", .subject = PH_SUBJECT_STREAMS), "samples: 70, period: 70\n");
  CHECK_HAS(REPORT(f, .format = "json", .subject = PH_SUBJECT_STREAMS), "\"samples\":84,\"period\":84,");
  CHECK_HAS(REPORT(f, .format = "json", .others = &baseline, .nr_others = 1), "\"periods\":[60,84]");
  CHECK_HAS(written, "\"period\":70,");
  CHECK_HAS(REPORT(f, .format = "html"), "\"divisors\":[1024");
  CHECK_INVALID(TRY(f, .format = "text", .subject = PH_SUBJECT_VERDICT, .others = &baseline, .nr_others = 1),
                "decayed");
  ph_evlist__delete(old.evlist);
  ph_evlist__delete(f.evlist);
}

static void defaults_suit_an_evlist_that_drops_dimensions(void) {
  for (uint32_t drop = 1; drop <= 2 * PH_DIM_BLOCKS; drop *= 2) {
    SIZED(ph_evlist_opts, opts, .drop = drop <= PH_DIM_BLOCKS ? drop : drop - 1);
    const struct fixture f = small_fixture(&opts);
    CHECK_HAS(REPORT(f, .format = "text"), "60.00%");
    CHECK_HAS(REPORT(f, .format = "html"), "<td>60.00%<td>60.00%<td>parse");
    ph_evlist__delete(f.evlist);
  }
}

static void pprof_keeps_the_count_of_lost_samples(void) {
  const struct fixture f = run_with(80, 16);
  OK(ph_evlist__add_lost_samples(f.evlist, 134));
  OK(TRY(f, .format = "pprof"));
  char path[] = "/tmp/perfhist-lost-XXXXXX";
  FILE* file = fdopen(mkstemp(path), "w");
  CHECK(file != NULL && fwrite(written, 1, nr_written, file) == nr_written && fclose(file) == 0);
  OK(ph_evlist__read(f.evlist, path, NULL));
  CHECK_HAS(REPORT(f, .format = "text"), "Total Lost Samples: 268");
  remove(path);
  ph_evlist__delete(f.evlist);
}

static void a_verdict_on_runs_that_come_one_by_one(void) {
  char symbol[] = "parse";
  SIZED(ph_filter, only, .kind = PH_FILTER_SYMBOL, .text = symbol);
  SIZED(ph_view_opts, view, .filters = &only, .nr_filters = 1);
  SIZED(ph_write_opts, start, .view = &view);
  uint32_t verdict = PH_VERDICT_REGRESSION;
  SIZED(ph_write_opts, opts, .verdict = &verdict);
  struct ph_runs* runs = NULL;
  OK(ph_runs__new(&start, &runs));
  symbol[0] = '?';
  CHECK_INVALID(ph_runs__write(runs, append, NULL, &opts), "both builds");
  for (int run = 0; run < 6; ++run) {
    const struct fixture f = run_with((run % 2 ? 299 : 99) + run / 2, 100);
    SIZED(ph_write_side, side, .evlist = f.evlist,
          .flags = run % 2 ? PH_SIDE_NEW | PH_SIDE_TRUNCATED : PH_SIDE_TRUNCATED);
    CHECK_FAILS(ph_runs__add(runs, &side), PH_ERR_TRUNCATED, "faster run");
    side.flags &= PH_SIDE_NEW;
    OK(ph_runs__add(runs, &side));
    ph_evlist__delete(f.evlist);
    if (run == 0) continue;
    OK(ph_runs__write(runs, append, NULL, &opts));
    CHECK_EQ(verdict, run < 5 ? PH_VERDICT_TOO_LITTLE_EVIDENCE : PH_VERDICT_REGRESSION);
  }
  nr_written = 0;
  OK(ph_runs__write(runs, append, NULL, NULL));
  CHECK_HAS(written, "Regression in parse.");
  CHECK_HAS(written, "shown changed by +100.00%");
  opts.format = "html";
  CHECK_INVALID(ph_runs__write(runs, append, NULL, &opts), "ph_runs__new");
  ph_runs__delete(runs);
}

static void a_sequential_verdict_on_costs(void) {
  uint32_t verdict = 0;
  SIZED(ph_write_opts, opts, .verdict = &verdict, .flags = PH_WRITE_SEQUENTIAL);
  struct ph_runs* runs = NULL;
  OK(ph_runs__new(&opts, &runs));
  for (uint64_t run = 0; run < 10; ++run) {
    const struct fixture f = run_with(100, 100);
    SIZED(ph_write_side, side, .evlist = f.evlist, .flags = run % 2 ? PH_SIDE_NEW : 0,
          .elapsed_ns = 1000000 + run % 2 * 500000 + run, .cpu_ns = 900000);
    OK(ph_runs__add(runs, &side));
    ph_evlist__delete(f.evlist);
    if (run % 2 == 0) continue;
    nr_written = 0;
    OK(ph_runs__write(runs, append, NULL, &opts));
    CHECK_EQ(verdict, run < 9 ? PH_VERDICT_TOO_LITTLE_EVIDENCE : PH_VERDICT_REGRESSION);
  }
  CHECK_HAS(written, "The elapsed time changed by +50.00%");
  ph_runs__delete(runs);

  struct ph_write_side others[5]; /* They vary too much to rule out 10%, which is the default. */
  for (int run = 0; run < 5; ++run) {
    others[run] = (struct ph_write_side){.sz = sizeof *others,
                                         .evlist = run_with(80 + run % 3 * 20, 100).evlist,
                                         .flags = run < 3 ? 0 : PH_SIDE_NEW};
  }
  const struct fixture f = run_with(120, 100);
  for (int rule_out = 0; rule_out <= 50; rule_out += 50) {
    OK(TRY(f, .subject = PH_SUBJECT_VERDICT, .others = others, .nr_others = 5, .verdict = &verdict,
           .rule_out = rule_out));
    CHECK_EQ(verdict, rule_out == 0 ? PH_VERDICT_TOO_LITTLE_EVIDENCE : PH_VERDICT_NO_REGRESSION);
  }
  for (int run = 0; run < 5; ++run) ph_evlist__delete(others[run].evlist);
  ph_evlist__delete(f.evlist);
}

static void a_diff_and_a_verdict(void) {
  struct ph_write_side others[5];
  for (int run = 0; run < 5; ++run) {
    others[run] = (struct ph_write_side){.sz = sizeof *others,
                                         .evlist = run_with(run < 3 ? 100 + run : 300 + run, 100).evlist,
                                         .flags = run < 3 ? 0 : PH_SIDE_NEW};
  }
  const struct fixture f = run_with(300, 100);
  OK(TRY(f, .format = "text", .sort = "sym", .separator = ",", .flags = PH_WRITE_QUIET, .others = others,
         .nr_others = 1));
  CHECK_TEXT(without_blanks(written), "50.00%,-25.00%,[.]eval\n50.00%,+25.00%,[.]parse\n\n");
  CHECK_HAS(REPORT(f, .format = "html", .others = others, .nr_others = 1), "baseline &rarr; profile");
  CHECK_INVALID(TRY(f, .format = "text", .others = others, .nr_others = 2), "one baseline");

  uint32_t verdict = PH_VERDICT_NO_REGRESSION;
  OK(TRY(f, .format = "html", .subject = PH_SUBJECT_VERDICT, .others = others, .nr_others = 5,
         .verdict = &verdict));
  CHECK_EQ(verdict, PH_VERDICT_REGRESSION);
  CHECK(evsel_info(f.evsel).count == 400 && evsel_info(evsel_at(others[0].evlist, 0)).count == 200);
  OK(TRY(f, .format = "json", .subject = PH_SUBJECT_VERDICT, .others = others, .nr_others = 4,
         .verdict = &verdict));
  CHECK_EQ(verdict, PH_VERDICT_TOO_LITTLE_EVIDENCE);
  for (int run = 0; run < 5; ++run) ph_evlist__delete(others[run].evlist);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  one_profile();
  decayed_figures_are_in_whole_samples();
  defaults_suit_an_evlist_that_drops_dimensions();
  pprof_keeps_the_count_of_lost_samples();
  a_diff_and_a_verdict();
  a_sequential_verdict_on_costs();
  a_verdict_on_runs_that_come_one_by_one();
  return exit_status();
}
