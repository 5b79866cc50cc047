/* Reading piece by piece, by time range, and in windows. */
#include <stdio.h>

#include "recording.h"

static const char* const path = "c_reader_test.data";

/* The new name comes a round after the sample that it applies to. */
static struct stream renaming_stream(void) {
  struct stream stream = new_stream();
  put_comm(&stream, "old", 0);
  put_sample(&stream, 1, 100);
  put_sample(&stream, 2, 130);
  put_round(&stream);
  put_comm(&stream, "new", 120);
  put_round(&stream);
  put_sample(&stream, 4, 200);
  return stream;
}

static const char* by_comm(struct ph_evlist* evlist) {
  return take_listing(hists_by(evsel_at(evlist, 0), "comm", 0));
}

static void any_cut_gives_the_same(void) {
  const struct stream stream = renaming_stream();
  for (size_t cut = 0; cut <= stream.size; ++cut) {
    struct ph_evlist* evlist;
    struct ph_reader* reader;
    OK(ph_evlist__new(NULL, &evlist));
    OK(ph_reader__new(evlist, NULL, &reader));
    OK(ph_reader__feed(reader, stream.words, cut));
    for (size_t at = cut; at < stream.size; ++at)
      OK(ph_reader__feed(reader, (const char*)stream.words + at, 1));
    CHECK_TEXT(by_comm(evlist), "new=2 old=1");
    OK(ph_reader__finish(reader));
    CHECK_TEXT(by_comm(evlist), "new=6 old=1");
    CHECK_INVALID(ph_reader__feed(reader, "", 0), "finished");
    ph_reader__delete(reader);
    ph_evlist__delete(evlist);
  }
}

static void bad_streams_keep_what_came_before(void) {
  const struct stream stream = renaming_stream();
  const uint64_t zeros[2] = {0};
  struct ph_evlist* evlist;
  struct ph_reader *cut, *damaged, *foreign;
  OK(ph_evlist__new(NULL, &evlist));
  OK(ph_reader__new(evlist, NULL, &cut));
  OK(ph_reader__feed(cut, stream.words, stream.size - 1));
  CHECK_FAILS(ph_reader__finish(cut), PH_ERR_TRUNCATED, "at byte");
  CHECK_TEXT(by_comm(evlist), "new=2 old=1");

  OK(ph_reader__new(evlist, NULL, &damaged));
  OK(ph_reader__feed(damaged, stream.words, stream.size));
  CHECK_FAILS(ph_reader__feed(damaged, zeros, 8), PH_ERR_FORMAT, "size is 0");
  CHECK_FAILS(ph_reader__finish(damaged), PH_ERR_FORMAT, "size is 0");
  CHECK_TEXT(by_comm(evlist), "new=8 old=2");

  OK(ph_reader__new(evlist, NULL, &foreign));
  CHECK_INVALID(ph_reader__feed(foreign, NULL, 1), "bytes");
  CHECK_FAILS(ph_reader__feed(foreign, zeros, sizeof zeros), PH_ERR_FORMAT, "pipe layout");
  CHECK_INVALID(ph_reader__finish(NULL), "reader");
  ph_reader__delete(cut);
  ph_reader__delete(damaged);
  ph_reader__delete(foreign);
  ph_evlist__delete(evlist);
}

static void time_ranges_include_both_ends(void) {
  const struct stream stream = renaming_stream();
  write_file(path, stream.words, stream.size);
  struct ph_evlist* evlist;
  OK(ph_evlist__new(NULL, &evlist));
  SIZED(ph_time_range, range, .start = 130, .end = 200);
  SIZED(ph_read_opts, opts, .times = &range, .nr_times = 1);
  OK(ph_evlist__read(evlist, path, &opts));
  CHECK_TEXT(by_comm(evlist), "new=6");
  range.end = 129;
  CHECK_INVALID(ph_evlist__read(evlist, path, &opts), "before it starts");
  ph_evlist__delete(evlist);
}

static void a_replay_counts_windows_from_the_first_sample(void) {
  const struct stream stream = renaming_stream();
  write_file(path, stream.words, stream.size);
  struct ph_evlist* evlist;
  struct ph_replay* replay;
  OK(ph_evlist__new(NULL, &evlist));
  CHECK_INVALID(ph_replay__new(evlist, path, 0, NULL, &replay), "window");
  CHECK_FAILS(ph_replay__new(evlist, "/nonexistent", 1, NULL, &replay), PH_ERR_IO, "/nonexistent");
  OK(ph_replay__new(evlist, path, 50, NULL, &replay));
  const char* const windows[] = {"new=2 old=1", "", "new=4"};
  uint64_t nr_left;
  for (int window = 0; window < 3; ++window) {
    OK(ph_evlist__reset(evlist));
    OK(ph_replay__next(replay, &nr_left));
    CHECK_EQ(nr_left, 2 - window);
    CHECK_TEXT(by_comm(evlist), windows[window]);
  }
  CHECK_INVALID(ph_replay__next(replay, &nr_left), "no window");
  ph_replay__delete(replay);
  ph_evlist__delete(evlist);
}

int main(void) {
  any_cut_gives_the_same();
  bad_streams_keep_what_came_before();
  time_ranges_include_both_ends();
  a_replay_counts_windows_from_the_first_sample();
  remove(path);
  return exit_status();
}
