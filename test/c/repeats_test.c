/* A stack that has come before takes a shortcut. Whatever differs from it, or has changed since, must not. */
#include <stdio.h>
#include <string.h>

#include "fixture.h"

/* The same sample three times: alone, and then in an array. */
static void add_thrice(struct ph_evsel* evsel, struct ph_sample sample) {
  const struct ph_sample two[] = {sample, sample};
  OK(ph_evsel__add_samples(evsel, two, 1, 0) || ph_evsel__add_samples(evsel, two, 2, 0));
}

static void each_byte_of_each_text_counts(void) {
  const struct fixture f = empty_fixture(NULL);
  int nr_stacks = 0;
  for (int which = 0; which < 3; ++which) {
    for (size_t size = 1; size < 600; size += size < 40 ? 1 : 93) {
      for (size_t changed = 0; changed <= size; ++changed, ++nr_stacks) {
        char text[601] = {0};
        memset(text, 'a', size);
        if (changed < size) text[changed] = 'b';
        SIZED(ph_frame, frame, .function = which == 0 ? text : "f", .file = which == 1 ? text : NULL,
              .dso = which == 2 ? text : NULL);
        SIZED(ph_sample, sample, .frames = &frame, .depth = 1);
        add_thrice(f.evsel, sample);
      }
    }
  }
  CHECK_EQ(evsel_info(f.evsel).nr_rows, nr_stacks);
  ph_evlist__delete(f.evlist);
}

static void each_member_and_each_address_counts(void) {
  const struct fixture f = empty_fixture(NULL);
  for (uint32_t bits = 0; bits < 16; ++bits) {
    SIZED(ph_frame, frame, .function = "f", .address = bits & 1, .line = bits & 2, .mode = bits >> 2 & 1,
          .flags = bits >> 3);
    SIZED(ph_sample, sample, .frames = &frame, .depth = 1);
    add_thrice(f.evsel, sample);
  }
  uint64_t addresses[200] = {0};
  SIZED(ph_sample, sample, .addresses = addresses);
  for (sample.depth = 1; sample.depth <= 200; ++sample.depth) add_thrice(f.evsel, sample);
  sample.depth = 200;
  for (int changed = 0; changed < 200; addresses[changed++] = 0) {
    addresses[changed] = 1ULL << changed % 63;
    add_thrice(f.evsel, sample);
  }
  sample.flags = PH_SAMPLE_CALL_SITES;
  add_thrice(f.evsel, sample);
  CHECK_EQ(evsel_info(f.evsel).nr_rows, 16 + 200 + 200 + 1);
  ph_evlist__delete(f.evlist);
}

static void the_same_addresses_follow_mappings_processes_and_events(void) {
  const struct fixture f = empty_fixture(NULL);
  struct ph_evsel* other = NULL;
  OK(ph_evlist__add_evsel(f.evlist, NULL, &other));
  add_named(other, NULL, "f", 1);
  const uint64_t addresses[] = {0x1010, 0x1020};
  SIZED(ph_context, context, .pid = 7);
  SIZED(ph_sample, sample, .addresses = addresses, .depth = 2, .context = &context);
  const char* const paths[] = {"[one]", "[two]", "[three]", "[four]"};
  for (int step = 0; step < 4; ++step) {
    context.pid = step < 2 ? 7 : 8;
    context.mode = step == 3 ? PH_MODE_KERNEL : PH_MODE_USER;
    SIZED(ph_mapping, mapping, .start = 0x1000, .end = 0x2000, .path = paths[step], .pid = context.pid,
          .mode = context.mode);
    OK(ph_evlist__add_mapping(f.evlist, &mapping));
    sample.period = 10 - step;
    add_thrice(f.evsel, sample);
  }
  add_thrice(other, sample);
  context.mode = PH_MODE_USER;
  OK(ph_evlist__remove_mappings(f.evlist, 8));
  sample.period = 1;
  add_thrice(f.evsel, sample);
  CHECK_TEXT(take_listing(hists_by(f.evsel, "dso", 0)), "[one]=30 [two]=27 [three]=24 [four]=21 [unknown]=3");
  CHECK_TEXT(take_listing(hists_by(other, "dso", 0)), "[four]=21 [unknown]=1");
  ph_evlist__delete(f.evlist);
}

static void an_array_stops_at_the_first_that_fails(void) {
  const uint64_t addresses[] = {1, 2};
  SIZED(ph_frame, wrong_frame, .function = "f", .reserved = 1);
  SIZED(ph_context, wrong_context, .nr_labels = 1);
  SIZED(ph_sample, good, .addresses = addresses, .depth = 2);
  struct ph_sample wrong[] = {good, good, good,
                              good, good, {.sz = sizeof good, .frames = &wrong_frame, .depth = 1}};
  wrong[0].context = &wrong_context;
  wrong[1].context_id = 5;
  wrong[2].stack_id = 5;
  wrong[3].flags = PH_SAMPLE_FRAME_IDS;
  wrong[4].period = INT64_MAX;
  for (size_t kind = 0; kind < sizeof wrong / sizeof *wrong; ++kind) {
    const struct fixture f = empty_fixture(NULL);
    struct ph_sample samples[70];
    for (int index = 0; index < 70; ++index) samples[index] = index == 41 ? wrong[kind] : good;
    CHECK_FAILS(ph_evsel__add_samples(f.evsel, samples, 70, 0), kind == 4 ? PH_ERR_OVERFLOW : PH_ERR_INVALID,
                "sample 41");
    CHECK(evsel_info(f.evsel).count == 41 && evsel_info(f.evsel).nr_added == 41);
    ph_evlist__delete(f.evlist);
  }
}

static void ids_of_frames_last_until_they_are_released(void) {
  const struct fixture f = empty_fixture(NULL);
  uint64_t ids[2], again;
  SIZED(ph_frame, leaf, .function = "leaf");
  SIZED(ph_frame, root, .function = "root");
  SIZED(ph_frame, bare, .address = 0x1000);
  OK(ph_evlist__intern_frame(f.evlist, &leaf, &ids[0]) || ph_evlist__intern_frame(f.evlist, &root, &ids[1]));
  CHECK_INVALID(ph_evlist__intern_frame(f.evlist, &bare, &again), "a function or an object");
  OK(ph_evlist__intern_frame(f.evlist, &leaf, &again));
  CHECK_EQ(again, ids[0]);
  SIZED(ph_sample, sample, .addresses = ids, .depth = 2, .flags = PH_SAMPLE_FRAME_IDS);
  add_thrice(f.evsel, sample);
  OK(ph_evlist__reset(f.evlist) || ph_evlist__release(f.evlist, again));
  add_thrice(f.evsel, sample);
  struct ph_ring* ring = NULL;
  OK(ph_ring__new(NULL, &ring) || ph_ring__push(ring, &sample) || ph_ring__drain(ring, f.evsel));
  CHECK_TEXT(take_listing(hists_by(f.evsel, "symbol", PH_HISTS_CHILDREN)), "leaf=4 root=0");

  OK(ph_evlist__release(f.evlist, again));
  CHECK_INVALID(ph_evsel__add_samples(f.evsel, &sample, 1, 0), "released");
  SIZED(ph_sample, rest, .addresses = &ids[1], .depth = 1, .flags = PH_SAMPLE_FRAME_IDS);
  OK(ph_ring__push(ring, &rest) || ph_ring__push(ring, &sample) || ph_ring__push(ring, &rest));
  CHECK_INVALID(ph_ring__drain(ring, f.evsel), "released");
  CHECK_TEXT(take_listing(hists_by(f.evsel, "symbol", 0)), "leaf=4 root=2");
  CHECK_EQ(evlist_info(f.evlist).lost_samples, 1);
  ph_ring__delete(ring);
  ph_evlist__delete(f.evlist);
}

/* Each change of the mappings makes new keys for the same rows. */
static void keys_that_are_out_of_date_do_not_pile_up(void) {
  const struct fixture f = empty_fixture(NULL);
  uint64_t bytes = 0;
  for (uint64_t round = 0; round < 300; ++round) {
    SIZED(ph_mapping, mapping, .start = 0x100000, .end = 0x100001 + round, .path = "[jit]");
    OK(ph_evlist__add_mapping(f.evlist, &mapping));
    for (uint64_t address = 1; address <= 500; ++address) {
      SIZED(ph_sample, sample, .addresses = &address, .depth = 1);
      OK(ph_evsel__add_samples(f.evsel, &sample, 1, 0));
    }
    if (round == 0) bytes = evlist_info(f.evlist).bytes;
  }
  CHECK_EQ(evlist_info(f.evlist).bytes, bytes);
  CHECK(evsel_info(f.evsel).nr_rows == 500 && evsel_info(f.evsel).count == 150000);
  ph_evlist__delete(f.evlist);
}

int main(void) {
  each_byte_of_each_text_counts();
  each_member_and_each_address_counts();
  the_same_addresses_follow_mappings_processes_and_events();
  an_array_stops_at_the_first_that_fails();
  ids_of_frames_last_until_they_are_released();
  keys_that_are_out_of_date_do_not_pile_up();
  return exit_status();
}
