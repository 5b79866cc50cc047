/* ph_evlist__read(): error codes, progress, warnings, and what is kept after a failure. */
#include <stdio.h>
#include <string.h>

#include "recording.h"

static const char* const path = "c_read_test.data";

/* A recording in perf's file layout: one event that samples IP and PERIOD, and two samples. */
static const struct two_samples {
  uint64_t magic, header_size, attr_slot_size, attrs_offset, attrs_size, data_offset, data_size, unused[6];
  struct {
    uint32_t type, size;
    uint64_t config, period, sample_type, unused[4], ids_offset, ids_size;
  } attr;
  struct {
    uint32_t type;
    uint16_t misc, size;
    uint64_t ip, period;
  } samples[2];
} recording = {
    .magic = 0x32454c4946524550,
    .header_size = offsetof(struct two_samples, attr),
    .attr_slot_size = sizeof recording.attr,
    .attrs_offset = offsetof(struct two_samples, attr),
    .attrs_size = sizeof recording.attr,
    .data_offset = offsetof(struct two_samples, samples),
    .data_size = sizeof recording.samples,
    .attr = {.type = 1, .size = 64, .sample_type = 1 | 1 << 8},
    .samples = {{9, 2, sizeof *recording.samples, 0x1000, 5}, {9, 2, sizeof *recording.samples, 0x2000, 7}}};

static int64_t period_of(struct ph_evlist* evlist, uint32_t index) {
  return evsel_info(evsel_at(evlist, index)).period;
}

static void failures_lose_nothing(void) {
  const struct fixture f = small_fixture(NULL);
  CHECK_FAILS(ph_evlist__read(f.evlist, "/nonexistent/perf.data", NULL), PH_ERR_IO, "/nonexistent/perf.data");
  const char foreign[256] = "\177ELF";
  write_file(path, foreign, sizeof foreign);
  CHECK_FAILS(ph_evlist__read(f.evlist, path, NULL), PH_ERR_FORMAT, path);
  write_file(path, &recording, sizeof recording - 1);
  CHECK_FAILS(ph_evlist__read(f.evlist, path, NULL), PH_ERR_TRUNCATED, path);
  CHECK_EQ(period_of(f.evlist, 0), 100);
  CHECK_EQ(period_of(f.evlist, 1), 5);

  write_file(path, &recording, sizeof recording);
  OK(ph_evlist__read(f.evlist, path, NULL));
  CHECK_EQ(period_of(f.evlist, 1), 5 + 5 + 7);
  ph_evlist__delete(f.evlist);
}

/* Its JSON and a verdict must agree. */
static int is_truncated(struct ph_evlist* evlist) {
  struct buffer json = {.size = 0};
  SIZED(ph_write_opts, opts, .format = "json");
  OK(ph_evlist__write(evlist, append_to_buffer, &json, &opts));
  const int says_so = strstr(json.bytes, "\"truncated\":true") != NULL;
  struct ph_runs* runs = NULL;
  SIZED(ph_write_side, run, .evlist = evlist);
  OK(ph_runs__new(NULL, &runs));
  CHECK_EQ(ph_runs__add(runs, &run), says_so ? PH_ERR_TRUNCATED : PH_OK);
  ph_runs__delete(runs);
  return says_so;
}

static void a_truncation_is_remembered_until_a_reset(void) {
  const struct fixture cut = empty_fixture(NULL), sum = empty_fixture(NULL);
  CHECK_EQ(ph_evlist__read_bytes(cut.evlist, &recording, sizeof recording - 1, NULL), PH_ERR_TRUNCATED);
  OK(ph_evlist__read_bytes(cut.evlist, &recording, sizeof recording, NULL));
  CHECK(is_truncated(cut.evlist));
  OK(ph_evlist__merge(sum.evlist, cut.evlist));
  CHECK(is_truncated(sum.evlist));

  for (int is_otlp = 0; is_otlp < 2; ++is_otlp) {
    OK(ph_evlist__reset(sum.evlist));
    OK(ph_evlist__read_bytes(sum.evlist, &recording, sizeof recording, NULL));
    CHECK(!is_truncated(sum.evlist));
    struct buffer stored = {.size = 0};
    SIZED(ph_write_opts, opts, .format = is_otlp ? "otlp" : "pprof");
    OK(ph_evlist__write(cut.evlist, append_to_buffer, &stored, &opts));
    OK(ph_evlist__read_bytes(sum.evlist, stored.bytes, stored.size, NULL));
    CHECK(is_truncated(sum.evlist));
  }
  ph_evlist__delete(cut.evlist);
  ph_evlist__delete(sum.evlist);
}

struct progress {
  int calls, answer;
};

static int on_progress(void* ctx, uint64_t done, uint64_t total) {
  struct progress* progress = ctx;
  CHECK(total == 0 || done <= total);
  ++progress->calls;
  return progress->answer;
}

static void progress_can_cancel(void) {
  const struct fixture f = empty_fixture(NULL);
  struct progress going = {.answer = 0}, stopping = {.answer = 1};
  SIZED(ph_read_opts, opts, .ctx = &going, .progress = on_progress);
  write_file(path, &recording, sizeof recording);
  OK(ph_evlist__read(f.evlist, path, &opts));
  CHECK(going.calls > 0);
  opts.ctx = &stopping;
  CHECK_FAILS(ph_evlist__read(f.evlist, path, &opts), PH_ERR_CANCELED, "");
  CHECK_EQ(stopping.calls, 1);
  opts.sz = 0;
  CHECK_INVALID(ph_evlist__read(f.evlist, path, &opts), "sz");
  ph_evlist__delete(f.evlist);
}

static void a_rebuilt_binary_is_warned_of_once(const char* program) {
  const struct fixture f = empty_fixture(NULL);
  const uint64_t address = 0x2000;
  SIZED(ph_mapping, mapping, .end = 0x100000, .path = program,
        .build_id = "0123456789abcdef0123456789abcdef01234567");
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1);
  OK(ph_evlist__add_mapping(f.evlist, &mapping));
  OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  for (int i = 0; i < 2; ++i) {
    struct ph_hists* hists = hists_by(f.evsel, "symbol", 0);
    CHECK_EQ(key_at(hists, 0, 0).flags, PH_HIST_KEY_UNKNOWN);
    ph_hists__delete(hists);
  }
  RESULT(ph_evlist_info, info);
  const char* text;
  OK(ph_evlist__info(f.evlist, &info));
  CHECK_EQ(info.nr_warnings, 1);
  OK(ph_evlist__warning(f.evlist, 0, &text));
  CHECK(strstr(text, program) != NULL);
  CHECK_INVALID(ph_evlist__warning(f.evlist, 0, NULL), "text");
  ph_evlist__delete(f.evlist);
}

int main(int argc, char** argv) {
  (void)argc;
  failures_lose_nothing();
  a_truncation_is_remembered_until_a_reset();
  progress_can_cancel();
  a_rebuilt_binary_is_warned_of_once(argv[0]);
  remove(path);
  return exit_status();
}
