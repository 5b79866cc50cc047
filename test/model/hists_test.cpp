#include "abi_read.hpp"
#include "generator.hpp"
#include "naive_hists.hpp"
#include "support/catch.hpp"

namespace model {
namespace {

std::vector<Entry> expected_entries(const Profile& profile, const HistsOptions& options) {
  std::vector<Entry> entries;
  for (const NaiveEntry& found : naive_entries(rows_of(profile, options.view), options)) {
    entries.push_back(found.entry);
  }
  return entries;
}

TEST_CASE("hists have the model's totals and entries, in its order", "[hists]") {
  for (std::uint32_t seed = 0; seed < 200; ++seed) {
    Generator random(seed);
    const Profile profile = random.profile();
    Evlist evlist(profile);
    for (int view = 0; view < 3; ++view) {
      const HistsOptions options = random.hists_options();
      CAPTURE(seed, options);
      const auto hists = evlist.hists(options, random.one_in(2) ? PH_HISTS_CALLCHAINS : 0);
      REQUIRE(read_totals(hists.get()) == totals_of(rows_of(profile, options.view)));
      REQUIRE(read_entries(hists.get()) == expected_entries(profile, options));
    }
  }
}

TEST_CASE("self figures add up to what was added, whatever the keys", "[hists]") {
  for (std::uint32_t seed = 1000; seed < 1100; ++seed) {
    Generator random(seed);
    const Profile profile = random.profile();
    HistsOptions options = random.hists_options();
    options.view.hide_unresolved = options.view.exclude_other = false;
    CAPTURE(seed, options);
    Tally added, shown;
    for (const Sample& sample : profile.samples) added += {sample.count, sample.period};
    const auto hists = Evlist(profile).hists(options);
    for (const Entry& entry : read_entries(hists.get())) shown += entry.self;
    REQUIRE(shown == added);
    REQUIRE(read_totals(hists.get()).all == added);
  }
}

TEST_CASE("hists do not depend on the order of adding, nor on snapshots made on the way", "[hists]") {
  for (std::uint32_t seed = 2000; seed < 2100; ++seed) {
    Generator random(seed);
    const Profile profile = random.profile();
    const HistsOptions options = random.hists_options();
    CAPTURE(seed, options);
    const std::vector<Sample> samples = random.shuffled(profile.samples);
    const auto middle = samples.begin() + std::ssize(samples) / 2;
    const Profile first_half{profile.mappings, {samples.begin(), middle}};
    Evlist evlist(first_half);
    const auto early = evlist.hists(options);
    const std::vector<Entry> early_entries = read_entries(early.get());
    for (auto sample = middle; sample != samples.end(); ++sample) evlist.add(*sample);

    REQUIRE(read_entries(evlist.hists(options).get()) == read_entries(Evlist(profile).hists(options).get()));
    REQUIRE(read_entries(early.get()) == early_entries);
  }
}

struct RowsSeen {
  Tally self, all;
  std::int64_t nr_rows;
};

int see_row(void* /*ctx*/, void* ext, const ph_row* row) {
  RowsSeen& seen = *static_cast<RowsSeen*>(ext);
  if ((row->flags & PH_ROW_SELF) != 0) seen.self += {row->count, row->period};
  seen.all += {row->count, row->period};
  ++seen.nr_rows;
  return 0;
}

TEST_CASE("entry ops see each row of an entry once", "[hists][ops]") {
  const ph_hist_entry_ops ops{.sz = sizeof ops, .size = sizeof(RowsSeen), .add_row = see_row};
  for (std::uint32_t seed = 3000; seed < 3200; ++seed) {
    Generator random(seed);
    const Profile profile = random.profile();
    const HistsOptions options = random.zoomed_options(profile);
    CAPTURE(seed, options);
    const auto hists = Evlist(profile).hists(options, 0, &ops);
    const std::vector<NaiveEntry> expected = naive_entries(rows_of(profile, options.view), options);
    REQUIRE(read_entries(hists.get()).size() == expected.size());
    for (std::uint32_t i = 0; i < expected.size(); ++i) {
      const void* ext = nullptr;
      ok(ph_hists__ext(hists.get(), i, &ext));
      const RowsSeen& seen = *static_cast<const RowsSeen*>(ext);
      REQUIRE(seen.self == expected[i].entry.self);
      REQUIRE(seen.all == expected[i].entry.children);
      REQUIRE(seen.nr_rows == expected[i].nr_rows);
    }
  }
}

// The model tells symbols apart by what a key shows, so look-alikes are checked by hand.
TEST_CASE("equal names and equal offsets of two objects are separate symbols", "[hists]") {
  const Frame place = GENERATE(Frame{.function = "init"}, Frame{.address = 0x40});
  Profile profile;
  for (const char* dso : {"/nonexistent/a.so", "/nonexistent/b.so", "/nonexistent/b.so"}) {
    profile.samples.push_back({.frames = {{place.function, dso, place.address}}});
  }
  const std::vector<Entry> entries = read_entries(Evlist(profile).hists({.sort = {"symbol"}}).get());
  REQUIRE(entries.size() == 2);
  CHECK(entries[0].self == Tally{2, 2});
  CHECK(entries[1].self == Tally{1, 1});
}

TEST_CASE("objects with one base name are one dso", "[hists]") {
  const Profile profile{.samples = {{.frames = {{"f", "/a/libx.so"}}}, {.frames = {{"g", "/b/libx.so"}}}}};
  const Entry both{.keys = {text_key("libx.so")}, .self = {2, 2}, .children = {2, 2}, .us = 2};
  CHECK(read_entries(Evlist(profile).hists({.sort = {"dso"}}).get()) == std::vector{both});
}

}  // namespace
}  // namespace model
