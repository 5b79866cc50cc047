/* What a host that never ends is told, and what it keeps. */
#define _POSIX_C_SOURCE 200809L /* NOLINT(bugprone-reserved-identifier) */
#include <linux/perf_event.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "recording.h"

enum { NO_PID = 5000000 }; /* Linux gives none from here on. */
enum { RECORD_CALLCHAIN_DEFERRED = 22, RECORD_FINISHED_ROUND = 68 };
static const uint64_t second = 1000000000;

static struct ph_evlist* evlist;
static struct ph_reader* reader;

static void start(void) {
  const struct stream stream = new_stream();
  OK(ph_evlist__new(NULL, &evlist));
  OK(ph_reader__new(evlist, NULL, &reader));
  OK(ph_reader__feed(reader, stream.words, stream.size));
}

static void stop(void) {
  ph_reader__delete(reader);
  ph_evlist__delete(evlist);
}

static void feed(uint32_t type, uint16_t misc, const uint64_t* words, size_t size) {
  const struct perf_event_header header = {type, misc, (uint16_t)(sizeof header + size)};
  OK(ph_reader__feed(reader, &header, sizeof header));
  if (size != 0) OK(ph_reader__feed(reader, words, size));
}

#define FEED(type, misc, ...) \
  feed(PERF_RECORD_##type, misc, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))

static uint64_t pair(uint64_t low, uint64_t high) { return high << 32 | low; }
static void end_round(void) { feed(RECORD_FINISHED_ROUND, 0, NULL, 0); }

static void task(uint32_t type, uint64_t pid, uint64_t parent, uint64_t tid, uint64_t time) {
  const uint64_t words[] = {pair(pid, parent), pair(tid, parent), time, pair(pid, tid), time};
  feed(type, 0, words, sizeof words);
}

static struct ph_warning warning_at(uint32_t index) {
  RESULT(ph_warning, warning);
  OK(ph_evlist__warning_info(evlist, index, &warning));
  return warning;
}

static void losses_count_at_once_and_only_once(void) {
  start();
  FEED(LOST, 0, 0, 5, pair(1, 1), 1);
  CHECK_EQ(evlist_info(evlist).lost_samples, 5);
  const char* const text = warning_at(0).text;
  for (uint64_t time = 2; time <= 2000; ++time) FEED(LOST, 0, 0, 5, pair(1, 1), time);
  FEED(LOST_SAMPLES, 0, 7, pair(1, 1), 2001);
  CHECK_EQ(evlist_info(evlist).lost_samples, 2000 * 5 + 7);
  CHECK_EQ(warning_at(1).count, 7);
  FEED(LOST_SAMPLES, 0, 2000 * 5 + 3, 0, 0); /* perf's closing sum, which knows of three more. */
  OK(ph_reader__finish(reader));
  CHECK_EQ(evlist_info(evlist).lost_samples, 2000 * 5 + 7 + 3);
  CHECK_EQ(evlist_info(evlist).nr_warnings, 2);
  CHECK(warning_at(0).text == text && warning_at(0).code == PH_WARNING_LOST_SAMPLES);
  CHECK_EQ(warning_at(0).count, 2000 * 5);
  CHECK_EQ(warning_at(1).count, 7 + 3);
  stop();
}

/* A thread that is kept takes over 100 bytes, and its deferred frames over 50. */
static void an_exec_ends_the_other_threads(void) {
  start();
  const uint64_t before = heap_bytes(), count = 5000;
  for (uint64_t index = 0; index < count; ++index) {
    const uint64_t pid = NO_PID + 2 * index, time = (index + 1) * second / 10;
    task(PERF_RECORD_FORK, pid, 1, pid, time);
    task(PERF_RECORD_FORK, pid, pid, pid + 1, time + 1);
    const uint64_t deferred_frames[] = {index, 1, 0x1000, pair(pid, pid + 1), time + 1};
    feed(RECORD_CALLCHAIN_DEFERRED, 0, deferred_frames, sizeof deferred_frames);
    task(PERF_RECORD_EXIT, pid, 1, pid, time + 2);
    FEED(COMM, PERF_RECORD_MISC_COMM_EXEC, pair(pid, pid), 'a', pair(pid, pid), time + 3);
    task(PERF_RECORD_EXIT, pid, 1, pid, time + 4);
    end_round();
  }
  CHECK(heap_bytes() < before + 50 * count);
  stop();
}

static const char* commands_of(uint64_t first, uint64_t last, uint64_t time) {
  FEED(SAMPLE, PERF_RECORD_MISC_USER, pair(first, first), time, 2);
  FEED(SAMPLE, PERF_RECORD_MISC_USER, pair(last, last), time, 1);
  OK(ph_reader__finish(reader));
  return take_listing(hists_by(evsel_at(evlist, 0), "comm", 0));
}

static void after_a_loss_the_dead_go_and_sleepers_stay(void) {
  const uint64_t self = (uint64_t)getpid(), seconds[] = {1, 2, 20, 21};
  start();
  FEED(COMM, 0, pair(self, self), 's', 0, 0);
  FEED(COMM, 0, pair(NO_PID, NO_PID), 'd', 0, 0);
  FEED(LOST, 0, 0, 1, 0, 1);
  for (int look = 0; look < 4; ++look) {
    if (look != 0) nanosleep(&(struct timespec){1, 10000000}, NULL);
    FEED(COMM, 0, pair(1, 1), 'i', pair(1, 1), seconds[look] * second);
    end_round();
  }
  CHECK_TEXT(commands_of(self, NO_PID, 22 * second), "s=2 :5000000=1");
  stop();
}

static void a_saved_stream_keeps_a_bounded_number_of_threads(void) {
  const uint64_t count = 45000;
  start();
  FEED(LOST, 0, 0, 1, 0, 1);
  for (uint64_t index = 0; index < count; ++index) {
    const uint64_t pid = NO_PID + index;
    FEED(COMM, 0, pair(pid, pid), 'a', pair(pid, pid), (index + 1) * second);
    if (index % 100 == 0) end_round();
  }
  CHECK_TEXT(commands_of(NO_PID + count - 30000, NO_PID, (count + 1) * second), "a=2 :5000000=1");
  stop();
}

/* A row fades within 21 decays, so about 2,100 are live. They fit, and all 20,000 do not. */
static void old_history_goes_before_new_stacks(void) {
  SIZED(ph_evlist_opts, opts, .max_bytes = 2 << 20, .flags = PH_EVLIST_TIME_LOG);
  const struct fixture f = empty_fixture(&opts);
  const uint64_t count = 20000;
  for (uint64_t time = 1; time <= count; ++time) {
    uint64_t addresses[24];
    for (uint64_t depth = 0; depth < 24; ++depth)
      addresses[depth] = 0x1000 + 16 * (time >> depth % 4 * 4 & 15);
    SIZED(ph_sample, sample, .addresses = addresses, .depth = 24, .time = time);
    OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
    if (time % 100 == 0) OK(ph_evlist__decay(f.evlist));
  }
  const struct ph_evlist_info info = evlist_info(f.evlist);
  CHECK_EQ(info.overflowed_samples, 0);
  CHECK(info.bytes <= opts.max_bytes);
  CHECK(info.logged_from > 0 && info.logged_from < count - 2100);
  ph_evlist__delete(f.evlist);
}

static int refuse_nan(void* ctx, const void* bytes, size_t size) {
  for (size_t at = 0; at + 4 <= size && ctx == NULL; ++at) {
    if (memcmp((const char*)bytes + at, "nan%", 4) == 0) return 1;
  }
  return 0;
}

static void an_empty_event_gives_an_empty_report(void) {
  const char* const formats[] = {"pprof", "folded", "text", "json", "html"};
  SIZED(ph_evlist_opts, logged, .flags = PH_EVLIST_TIME_LOG);
  const struct fixture full = small_fixture(NULL), unused = empty_fixture(&logged),
                       zero = empty_fixture(&logged);
  for (int64_t sign = 1; sign >= -1; sign -= 2) {
    SIZED(ph_sample, sample, .count = sign, .period = 100 * sign, .time = 5);
    OK(ph_evsel__add_samples(zero.evsel, &sample, 1, 0));
  }
  for (int way = 0; way < 4; ++way) {
    struct ph_evlist* empty = way < 2 ? unused.evlist : zero.evlist;
    const char* event = way % 2 ? "cycles" : NULL;
    for (int format = 0; format < 5; ++format) {
      SIZED(ph_write_opts, opts, .format = formats[format], .event = event);
      OK(ph_evlist__write(empty, refuse_nan, NULL, &opts));
      if (format < 2) continue;
      SIZED(ph_write_side, before, .evlist = full.evlist);
      SIZED(ph_write_side, none, .evlist = empty);
      struct ph_write_opts diff = opts;
      diff.nr_others = 1;
      diff.others = &before;
      OK(ph_evlist__write(empty, refuse_nan, NULL, &diff));
      diff.others = &none;
      OK(ph_evlist__write(full.evlist, refuse_nan, NULL, &diff));
      if (format == 4) continue;
      opts.subject = PH_SUBJECT_STREAMS;
      OK(ph_evlist__write(empty, refuse_nan, NULL, &opts));
      opts.subject = PH_SUBJECT_TIMELINE;
      OK(ph_evlist__write(empty, refuse_nan, NULL, &opts));
    }
  }
  SIZED(ph_write_opts, misspelt, .format = "text", .event = "cycels");
  CHECK_FAILS(ph_evlist__write(full.evlist, refuse_nan, NULL, &misspelt), PH_ERR_NOT_KEPT, "cycels");
  ph_evlist__delete(full.evlist);
  ph_evlist__delete(unused.evlist);
  ph_evlist__delete(zero.evlist);
}

int main(void) {
  an_exec_ends_the_other_threads();
  after_a_loss_the_dead_go_and_sleepers_stay();
  a_saved_stream_keeps_a_bounded_number_of_threads();
  old_history_goes_before_new_stacks();
  losses_count_at_once_and_only_once();
  an_empty_event_gives_an_empty_report();
  return exit_status();
}
