/* Objects, symbols and descriptors stay bounded. Usage: live_bounds_test [PROCESSES] */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "processes.h"
#include "recording.h"

enum { NO_SUCH_PID = 7000000 };

static uint64_t function_offset;

static void run_in(struct fixture f, int32_t pid, const char* path, int64_t count) {
  SIZED(ph_mapping, mapping, .start = 0x1000, .end = 0x2000, .file_offset = function_offset, .path = path,
        .pid = pid);
  OK(ph_evlist__add_mapping(f.evlist, &mapping));
  add_address(f, pid, 0x1000, count);
  OK(ph_evlist__remove_mappings(f.evlist, pid));
}

static const char* copy_number(int number) {
  char name[32];
  snprintf(name, sizeof name, "copy%d", number);
  return path_of(name);
}

static struct fixture limited_fixture(const struct ph_object_cache_opts* limits) {
  SIZED(ph_evlist_opts, opts, .cache = NULL);
  OK(ph_object_cache__new(limits, &opts.cache));
  const struct fixture f = empty_fixture(&opts);
  ph_object_cache__delete(opts.cache);
  return f;
}

static void more_binaries_than_descriptors(void) {
  SIZED(ph_object_cache_opts, opts, .max_descriptors = 4);
  const uint64_t before = nr_open_files();
  const struct fixture f = limited_fixture(&opts);
  for (int number = 0; number < 200; ++number) run_in(f, NO_SUCH_PID + number, copy_number(number), 1);
  CHECK_TEXT(take_listing(hists_by(f.evsel, "srcfile", 0)), "app.c=200");
  CHECK_EQ(evlist_info(f.evlist).nr_descriptors, 4);
  CHECK_EQ(nr_open_files(), before + 4);
  CHECK(evlist_info(f.evlist).symbol_bytes > 0);
  /* The first reset keeps the names of the last rows for the next ones. */
  OK(ph_evlist__reset(f.evlist));
  OK(ph_evlist__reset(f.evlist));
  CHECK_EQ(evlist_info(f.evlist).symbol_bytes, 0);
  CHECK_EQ(nr_open_files(), before);
  ph_evlist__delete(f.evlist);
}

static void a_burst_of_binaries(void) {
  const struct fixture f = empty_fixture(NULL);
  uint64_t heaps[2];
  for (int burst = 0; burst < 2; ++burst) {
    /* Both bursts give the evlist's own tables as much to hold, but the second has 200 files. */
    for (int number = 0; number < 200; ++number)
      run_in(f, NO_SUCH_PID + number, copy_number(burst == 0 && number != 0 ? NO_SUCH_PID + number : number),
             1);
    symbols(f);
    OK(ph_evlist__reset(f.evlist) || ph_evlist__reset(f.evlist));
    heaps[burst] = heap_bytes();
  }
  CHECK(heaps[1] <= heaps[0] + 200 * UINT64_C(256));
  ph_evlist__delete(f.evlist);
}

static void a_cap_on_symbols(void) {
  const struct fixture uncapped = empty_fixture(NULL);
  run_in(uncapped, NO_SUCH_PID, path_of("alpha"), 1);
  CHECK_TEXT(symbols(uncapped), "alpha=1");
  SIZED(ph_object_cache_opts, opts, .max_symbol_bytes = evlist_info(uncapped.evlist).symbol_bytes * 3 / 2);
  ph_evlist__delete(uncapped.evlist);

  const struct fixture f = limited_fixture(&opts);
  run_in(f, NO_SUCH_PID, path_of("alpha"), 3);
  run_in(f, NO_SUCH_PID, path_of("omega"), 2);
  CHECK_TEXT(symbols(f), "alpha=3 [unknown]=2");
  CHECK_EQ(nr_warnings_with(f.evlist, "max_symbol_bytes"), 1);
  for (int refresh = 0; refresh < 2; ++refresh) {
    OK(ph_evlist__reset(f.evlist));
    run_in(f, NO_SUCH_PID, path_of("omega"), 2);
  }
  CHECK_TEXT(symbols(f), "omega=2");
  ph_evlist__delete(f.evlist);
}

/* Each has a binary, a file that is gone and generated code. There is a refresh for every ten. */
static void ended_processes(int nr_processes) {
  const struct fixture f = empty_fixture(NULL);
  uint64_t early_heap = 0, early_files = 0;
  for (int number = 1; number <= nr_processes; ++number) {
    run_in(f, NO_SUCH_PID + number, copy_number(number % 200), 1);
    run_in(f, NO_SUCH_PID + number, copy_number(NO_SUCH_PID + number), 1);
    run_in(f, NO_SUCH_PID + number, "//anon", 1);
    if (number % 10 != 0) continue;
    symbols(f);
    OK(ph_evlist__reset(f.evlist));
    if (number != nr_processes / 10) continue;
    early_heap = heap_bytes();
    early_files = nr_open_files();
  }
  const uint64_t heap = heap_bytes(), files = nr_open_files();
  printf("after a tenth: heap %" PRIu64 ", %" PRIu64 " descriptors; at the end: heap %" PRIu64 ", %" PRIu64
         " descriptors\n",
         early_heap, early_files, heap, files);
  CHECK(heap * 10 <= early_heap * 11);
  CHECK(files * 10 <= early_files * 11);
  ph_evlist__delete(f.evlist);
}

/* A host that falls behind feeds one round of 100,000 samples, which take megabytes while they are queued. */
static void a_burst_of_records(void) {
  enum { BURST = 5 };
  struct ph_evlist* evlist;
  struct ph_reader* reader;
  OK(ph_evlist__new(NULL, &evlist) || ph_reader__new(evlist, NULL, &reader));
  struct stream stream = new_stream();
  uint64_t time = 0, calm_heap = 0;
  for (int round = 0; round < 2 * BURST; ++round) {
    if (round == BURST) calm_heap = heap_bytes();
    for (int left = round == BURST ? 100000 : 10; left > 0; --left) {
      put_sample(&stream, 1, ++time);
      if (left == 1) put_round(&stream);
      OK(ph_reader__feed(reader, stream.words, stream.size));
      stream.size = 0;
    }
  }
  CHECK(heap_bytes() <= calm_heap + 100000);
  OK(ph_reader__finish(reader));
  CHECK_EQ(evsel_info(evsel_at(evlist, 0)).count, 100090);
  ph_reader__delete(reader);
  ph_evlist__delete(evlist);
}

int main(int argc, char** argv) {
  enter_temporary_folder();
  fetch_builds("none");
  shell("seq 0 199 | xargs -I{} cp alpha copy{}");
  const struct app app = start("exec ./alpha");
  function_offset = app.offset;
  stop(app);
  OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
  more_binaries_than_descriptors();
  a_burst_of_binaries();
  a_cap_on_symbols();
  a_burst_of_records();
  ended_processes(argc > 1 ? atoi(argv[1]) : 6000);
  return exit_status();
}
