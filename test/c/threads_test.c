/* Shards on their own threads, and snapshots that are read while their evlist changes. TSan runs this too. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "fixture.h"
#include "recording.h"

enum { nr_shards = 4, nr_samples = 4000, nr_readers = 2 };

static void add_numbered(struct ph_evsel* evsel, unsigned number) {
  char comm[8];
  const uint64_t addresses[] = {(uintptr_t)add_numbered + number % 5, 0x100 + number % 37, (uintptr_t)printf};
  snprintf(comm, sizeof comm, "c%u", number % 3);
  SIZED(ph_context, context, .comm = comm);
  SIZED(ph_sample, sample, .period = 1 + number % 11, .addresses = addresses, .depth = 1 + number % 7 % 3,
        .context = &context);
  OK(ph_evsel__add_samples(evsel, &sample, 1, 0));
}

static struct fixture mapped_fixture(void) {
  const struct fixture f = empty_fixture(NULL);
  OK(ph_evlist__read_mappings(f.evlist, 0));
  return f;
}

static uint64_t mixed(uint64_t digest, uint64_t value) { return digest * 1000003 + value; }

static uint64_t with_text(uint64_t digest, const char* text) {
  return *text ? with_text(mixed(digest, (unsigned char)*text), text + 1) : digest;
}

/* Of all that a report shows, in its order. */
static uint64_t digest_of(const struct ph_hists* hists) {
  uint64_t digest = 0;
  for (uint32_t entry = 0; entry < nr_entries(hists); ++entry) {
    struct ph_callchain* tree;
    for (uint32_t key = 0; key < 3; ++key) digest = with_text(digest, key_at(hists, entry, key).text);
    digest = mixed(mixed(digest, (uint64_t)value_at(hists, entry).period),
                   (uint64_t)value_at(hists, entry).children_period);
    OK(ph_hists__create_callchain(hists, entry, NULL, &tree));
    for (uint32_t index = 0; index < ph_callchain__nr_nodes(tree); ++index) {
      RESULT(ph_callchain_node, node);
      RESULT(ph_frame, frame);
      OK(ph_callchain__node(tree, index, &node));
      OK(ph_callchain__frame(tree, index, 0, &frame));
      digest = with_text(mixed(mixed(digest, (uint64_t)node.hit), frame.address), frame.function);
    }
    ph_callchain__delete(tree);
  }
  return digest;
}

static struct ph_hists* report_of(struct ph_evsel* evsel) {
  return hists_by(evsel, NULL, PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS);
}

struct shard {
  struct fixture fixture;
  unsigned index, split;
};

static void* fill_shard(void* argument) {
  struct shard* shard = argument;
  shard->fixture = mapped_fixture();
  for (unsigned number = 0; number < nr_samples; ++number) {
    if (number / shard->split % nr_shards == shard->index) add_numbered(shard->fixture.evsel, number);
  }
  ph_hists__delete(report_of(shard->fixture.evsel)); /* So that several threads load symbols at once. */
  return NULL;
}

static void any_split_and_order_gives_the_same_report(uint64_t expected, unsigned split) {
  struct shard shards[nr_shards];
  pthread_t threads[nr_shards];
  for (unsigned index = 0; index < nr_shards; ++index) {
    shards[index] = (struct shard){.index = index, .split = split};
    pthread_create(&threads[index], NULL, fill_shard, &shards[index]);
  }
  for (unsigned index = 0; index < nr_shards; ++index) pthread_join(threads[index], NULL);
  for (unsigned left = nr_shards; left > 1; --left) {
    const unsigned from = split % left, into = (from + 1 + split / 3 % (left - 1)) % left;
    OK(ph_evlist__merge(shards[into].fixture.evlist, shards[from].fixture.evlist));
    ph_evlist__delete(shards[from].fixture.evlist);
    shards[from] = shards[left - 1];
  }
  struct ph_hists* hists = report_of(shards[0].fixture.evsel);
  CHECK(digest_of(hists) == expected);
  ph_hists__delete(hists);
  ph_evlist__delete(shards[0].fixture.evlist);
}

struct reading {
  const struct ph_hists* hists;
  uint64_t digest;
};

static void* read_snapshot(void* argument) {
  struct reading* reading = argument;
  for (int round = 0; round < 20; ++round) reading->digest = digest_of(reading->hists);
  return NULL;
}

static int add_to_digest(void* digest, const void* bytes, size_t size) {
  for (size_t at = 0; at < size; ++at)
    *(uint64_t*)digest = *(uint64_t*)digest * 31 + ((const unsigned char*)bytes)[at];
  return 0;
}

/* Enough stacks for their sort to be shared out, and lines for a worker to load. */
static void its_own_threads_change_nothing(void) {
  uint64_t digests[2];
  for (uint32_t run = 0; run < 2; ++run) {
    SIZED(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG, .max_threads = 1 + 3 * run);
    const struct fixture f = empty_fixture(&opts);
    OK(ph_evlist__read_mappings(f.evlist, 0));
    for (unsigned number = 0; number < 20000; ++number) {
      uint64_t addresses[16] = {(uintptr_t)add_numbered, (uintptr_t)printf};
      for (int bit = 0; bit < 14; ++bit) addresses[2 + bit] = 0x100 + (number >> bit & 1);
      SIZED(ph_context, context, .comm = number % 3 ? "a" : "b", .tid = (int32_t)(number % 3));
      SIZED(ph_sample, sample, .time = UINT64_C(100000) * number, .addresses = addresses, .depth = 16,
            .context = &context);
      OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
    }
    struct ph_hists* hists = hists_by(f.evsel, "comm,sym,srcline", PH_HISTS_CHILDREN | PH_HISTS_CALLCHAINS);
    digests[run] = digest_of(hists);
    SIZED(ph_write_opts, page, .format = "html");
    OK(ph_evlist__write(f.evlist, add_to_digest, &digests[run], &page));
    ph_hists__delete(hists);
    ph_evlist__delete(f.evlist);
  }
  CHECK(digests[0] == digests[1]);
}

static void* find_the_stall(void* timeline) {
  uint32_t nr_spikes;
  RESULT(ph_spike, spike);
  OK(ph_timeline__find_spikes(timeline, &nr_spikes));
  OK(ph_timeline__spike(timeline, 0, &spike));
  CHECK(nr_spikes == 1 && spike.start == 1000000000 && spike.end == 1200000000);
  return NULL;
}

/* Whichever thread asks first makes the search. */
static void threads_share_a_timeline(void) {
  SIZED(ph_evlist_opts, opts, .flags = PH_EVLIST_TIME_LOG);
  SIZED(ph_evsel_opts, event, .name = "wall", .flags = PH_EVSEL_SPANS);
  struct fixture f;
  OK(ph_evlist__new(&opts, &f.evlist));
  OK(ph_evlist__add_evsel(f.evlist, &event, &f.evsel));
  for (int64_t now = 0, length; now < 2000; now += length) {
    length = now == 1000 ? 200 : 1;
    SIZED(ph_frame, frame, .function = length > 1 ? "fsync" : "work");
    SIZED(ph_sample, sample, .period = length * 1000000, .time = (uint64_t)now * 1000000, .frames = &frame,
          .depth = 1);
    OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  struct ph_timeline* timeline;
  OK(ph_evsel__create_timeline(f.evsel, NULL, &timeline));
  pthread_t threads[nr_readers];
  for (int index = 0; index < nr_readers; ++index)
    pthread_create(&threads[index], NULL, find_the_stall, timeline);
  ph_evlist__delete(f.evlist);
  for (int index = 0; index < nr_readers; ++index) pthread_join(threads[index], NULL);
  ph_timeline__delete(timeline);
}

struct watcher {
  pthread_t host;
  struct ph_evlist* evlist;
  uint64_t done;
  int stop_at, nr_calls;
};

static int watch(void* ctx, uint64_t done, uint64_t total) {
  struct watcher* watcher = ctx;
  CHECK(pthread_equal(pthread_self(), watcher->host));
  CHECK(watcher->done <= done && done <= total);
  watcher->done = done;
  CHECK_EQ(evlist_info(watcher->evlist).lost_samples, 0); /* It may read the evlist, which TSan checks. */
  return ++watcher->nr_calls == watcher->stop_at;
}

static void progress_stays_on_the_callers_thread(int stop_at) {
  enum { nr_records = 200000 };
  size_t size;
  void* bytes = file_of_samples(nr_records, &size);
  struct watcher watcher = {pthread_self(), NULL, 0, stop_at, 0};
  SIZED(ph_evlist_opts, threads, .max_threads = 3);
  SIZED(ph_read_opts, opts, .ctx = &watcher, .progress = watch);
  struct ph_evlist* evlist;
  OK(ph_evlist__new(&threads, &evlist));
  watcher.evlist = evlist;
  CHECK_EQ(ph_evlist__read_bytes(evlist, bytes, size, &opts), stop_at != 0 ? PH_ERR_CANCELED : PH_OK);
  if (stop_at == 0)
    CHECK_EQ(evsel_info(evsel_at(evlist, 0)).period, (int64_t)nr_records * (nr_records + 1) / 2);
  ph_evlist__delete(evlist);
  free(bytes);
}

static int name_on_the_callers_thread(void* host, uint32_t nesting, struct ph_frame* frame) {
  CHECK(pthread_equal(pthread_self(), *(pthread_t*)host));
  if (nesting == 0) frame->function = "work";
  return 0;
}

/* Only the filter needs the names of these callers, each of which is alone in its object. */
static void resolve_stays_on_the_callers_thread(void) {
  enum { nr_objects = 100, nr_stacks = 40000, size = 0x100000 };
  pthread_t host = pthread_self();
  SIZED(ph_evlist_opts, threads, .ctx = &host, .resolve = name_on_the_callers_thread, .max_threads = 3);
  const struct fixture f = empty_fixture(&threads);
  for (uint64_t object = 1; object <= nr_objects + 1; ++object) {
    char path[32];
    snprintf(path, sizeof path, "[code %d]", (int)object);
    SIZED(ph_mapping, mapping, .start = size * object, .end = size * (object + 1), .path = path);
    OK(ph_evlist__add_mapping(f.evlist, &mapping));
  }
  for (uint64_t number = 0; number < nr_stacks; ++number) {
    const uint64_t stack[] = {size + number % 400, size + 1 + number / 400, size * (2 + number / 400) + 8};
    SIZED(ph_sample, sample, .addresses = stack, .depth = 3);
    OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
  }
  SIZED(ph_filter, filter, .kind = PH_FILTER_SYMBOL_PART, .text = "work");
  SIZED(ph_view_opts, view, .filters = &filter, .nr_filters = 1);
  SIZED(ph_hists_opts, opts, .sort = "dso", .view = &view, .flags = PH_HISTS_CHILDREN);
  struct ph_hists* hists;
  OK(ph_evsel__create_hists(f.evsel, &opts, &hists));
  CHECK_EQ(value_at(hists, nr_objects).children_period, nr_stacks / nr_objects);
  ph_hists__delete(hists);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  /* Each of the two passes over the file reports at least seven times. */
  for (int stop_at = 0; stop_at < 14; stop_at += 3) progress_stays_on_the_callers_thread(stop_at);
  resolve_stays_on_the_callers_thread();
  its_own_threads_change_nothing();
  threads_share_a_timeline();
  const struct fixture whole = mapped_fixture();
  for (unsigned number = 0; number < nr_samples; ++number) add_numbered(whole.evsel, number);
  struct ph_hists* hists = report_of(whole.evsel);
  const uint64_t expected = digest_of(hists);
  for (unsigned split = 1; split < nr_samples; split = split * 3 + 1)
    any_split_and_order_gives_the_same_report(expected, split);

  struct reading readings[nr_readers] = {{hists, 0}, {hists, 0}};
  pthread_t threads[nr_readers];
  for (int index = 0; index < nr_readers; ++index)
    pthread_create(&threads[index], NULL, read_snapshot, &readings[index]);
  for (unsigned round = 0; round < 60; ++round) {
    for (unsigned number = 0; number < 50; ++number) add_numbered(whole.evsel, round * number);
    add_named(whole.evsel, NULL, round % 2 ? "odd" : "even", 1);
    ph_hists__delete(hists_by(whole.evsel, "srcline", PH_HISTS_CHILDREN));
    OK(round % 20 == 19 ? ph_evlist__reset(whole.evlist) : ph_evlist__decay(whole.evlist));
  }
  ph_evlist__delete(whole.evlist);
  for (int index = 0; index < nr_readers; ++index) {
    pthread_join(threads[index], NULL);
    CHECK(readings[index].digest == expected);
  }
  ph_hists__delete(hists);
  return exit_status();
}
