/* Shards on their own threads share one copy of each binary's symbols. */
#include <pthread.h>
#include <string.h>

#include "fixture.h"

enum { NR_SHARDS = 64 };

struct shard {
  struct fixture fixture;
  pthread_t thread;
  int is_named;
};

static void* profile_self(void* given) {
  struct shard* shard = given;
  const uint64_t address = (uint64_t)profile_self;
  SIZED(ph_sample, sample, .addresses = &address, .depth = 1);
  OK(ph_evlist__read_mappings(shard->fixture.evlist, 0));
  OK(ph_evsel__add_samples(shard->fixture.evsel, &sample, 1, 0));
  struct ph_hists* hists = hists_by(shard->fixture.evsel, "symbol,srcline", 0);
  shard->is_named = strcmp(key_at(hists, 0, 0).text, "profile_self") == 0;
  ph_hists__delete(hists);
  return NULL;
}

int main(void) {
  struct shard alone = {.fixture = empty_fixture(NULL)}, shards[NR_SHARDS];
  profile_self(&alone);
  const struct ph_evlist_info one = evlist_info(alone.fixture.evlist);
  CHECK(alone.is_named && one.symbol_bytes > 0 && one.nr_descriptors > 0);
  ph_evlist__delete(alone.fixture.evlist);

  SIZED(ph_evlist_opts, opts, .symfs = "/");
  struct ph_evlist* refused = NULL;
  OK(ph_object_cache__new(NULL, &opts.cache));
  CHECK_INVALID(ph_evlist__new(&opts, &refused), "cache");
  opts.symfs = NULL;
  for (int index = 0; index < NR_SHARDS; ++index) {
    shards[index].fixture = empty_fixture(&opts);
    OK(pthread_create(&shards[index].thread, NULL, profile_self, &shards[index]));
  }
  ph_object_cache__delete(opts.cache);
  for (int index = 0; index < NR_SHARDS; ++index) OK(pthread_join(shards[index].thread, NULL));
  const struct ph_evlist_info all = evlist_info(shards[0].fixture.evlist);
  CHECK(all.symbol_bytes > 0 && all.symbol_bytes < 2 * one.symbol_bytes);
  CHECK(all.nr_descriptors <= 16);
  for (int index = 0; index < NR_SHARDS; ++index) {
    CHECK(shards[index].is_named);
    ph_evlist__delete(shards[index].fixture.evlist);
  }
  return exit_status();
}
