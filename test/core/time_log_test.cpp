// Windows of the time log, against a plain list of the samples.
#include <map>
#include <random>

#include "fixture.hpp"

using namespace perfhist;

namespace {

struct Logged {
  std::uint64_t time;
  std::string function;
  Weight weight;
};

using Sums = std::map<std::string, std::pair<std::int64_t, std::int64_t>>;

void add_logged(Evsel& evsel, const Logged& sample) {
  const Frame frames[] = {{.function = sample.function}, {.function = "main"}};
  if (!evsel.add({.weight = sample.weight, .time = sample.time, .frames = frames}).ok()) FAIL("not added");
}

Result<Hists> window_of(Evsel& evsel, std::int64_t first, std::int64_t last) {
  return create_hists(
      evsel,
      {.sort = "symbol", .view = {.filters = {{.kind = FilterKind::window, .min = first, .max = last}}}});
}

Sums sums_in(Evsel& evsel, std::int64_t first, std::int64_t last) {
  const Hists hists = must(window_of(evsel, first, last));
  Sums sums;
  for (std::uint32_t entry = 0; entry < hists.size(); ++entry) {
    const Weight self = hists.entry(entry).self;
    sums[std::string(hists.key(entry, 0).text)] = {self.count / evsel.scale(), self.period / evsel.scale()};
  }
  return sums;
}

Sums naive_sums(const std::vector<Logged>& samples, std::int64_t first, std::int64_t last, bool has_spans) {
  Sums sums;
  for (const auto& [time, function, weight] : samples) {
    const auto start = static_cast<std::int64_t>(time);
    const bool starts_inside = start >= first && start <= last;
    const std::int64_t part = has_spans
                                  ? std::min(start + weight.period - 1, last) - std::max(start, first) + 1
                              : starts_inside ? weight.period
                                              : 0;
    if (part <= 0) continue;
    sums[function].first += starts_inside ? weight.count : 0;
    sums[function].second += part;
  }
  return sums;
}

}  // namespace

TEST_CASE("a window has the samples of its time, through any adding, decay and merge") {
  const bool has_spans = GENERATE(false, true);
  for (std::uint32_t seed = 0; seed < 4; ++seed) {
    CAPTURE(has_spans, seed);
    std::mt19937_64 random(seed);
    const std::uint64_t duration = seed % 2 == 0 ? 100'000 : 100'000'000'000;  // Steps of both sizes.
    const auto below = [&](std::uint64_t limit) { return static_cast<std::int64_t>(random() % limit); };
    const auto add_event = [&](Evlist& evlist) -> Evsel& {
      return has_spans ? evlist.add_evsel_of_spans("e") : evlist.add_evsel("e");
    };
    Evlist evlist({.time_log = true});
    evlist.add_evsel("other");
    Evsel& evsel = add_event(evlist);
    std::vector<Logged> samples;
    for (int round = 0; round < 8; ++round) {
      Evlist shard({.time_log = true});
      Evsel& target = random() % 2 == 0 ? evsel : add_event(shard);
      for (std::int64_t left = below(500); left > 0; --left) {
        samples.push_back({1 + random() % duration,
                           "f" + std::to_string(round + below(3)),
                           {below(8) == 0 ? 3 : 1, 1 + below(duration / 10)}});
        add_logged(target, samples.back());
      }
      // Enough for the rows of earlier rounds to fade, and for the store to be renewed.
      for (std::int64_t left = below(2) * 120; left > 0; --left)
        REQUIRE(decay(round % 3 == 0 ? shard : evlist).ok());
      REQUIRE(merge(evlist, shard).ok());
      const std::int64_t first = below(duration), last = first + below(duration / 2);
      CHECK(sums_in(evsel, first, last) == naive_sums(samples, first, last, has_spans));
      CHECK(sums_in(evsel, 0, INT64_MAX) == naive_sums(samples, 0, INT64_MAX, has_spans));
    }
  }
}

TEST_CASE("the log takes about 12 bytes a sample") {
  Evlist with({.time_log = true}), without;
  for (Evlist* evlist : {&with, &without}) {
    Evsel& evsel = evlist->add_evsel("e");
    for (std::uint64_t time = 1; time <= 20'000; ++time)
      add_logged(evsel, {time * 250'000, "f", {1, 250'000}});
  }
  CHECK(with.bytes() - without.bytes() >= std::size_t{12} * 20'000);
  CHECK(with.bytes() - without.bytes() < std::size_t{25} * 10'000);
}

TEST_CASE("the oldest samples go first, for a cap or a duration, and a window of them is refused") {
  const EvlistOptions options = GENERATE(EvlistOptions{.max_bytes = 256 << 10, .time_log = true},
                                         EvlistOptions{.time_log = true, .time_log_duration = 5000});
  Evlist evlist(options);
  Evsel& evsel = evlist.add_evsel("e");
  for (std::uint64_t time = 1; time <= 40'000; ++time) add_logged(evsel, {time, "f", {1, 1}});
  const auto from = static_cast<std::int64_t>(evlist.logged_from());
  CHECK(evlist.bytes() <= 256 << 10);
  CHECK(evsel.total().count == 40'000);
  CHECK((options.time_log_duration != 0 ? from == 35'000 : from > 1 && from < 40'000 - (64 << 10) / 13));
  CHECK(sums_in(evsel, from, INT64_MAX)["f"].first == 40'001 - from);
  CHECK(window_of(evsel, from - 1, INT64_MAX).status().code() == ErrorCode::not_kept);

  Evlist sum({.time_log = true});
  REQUIRE(merge(sum, evlist).ok());
  CHECK(window_of(sum.evsel(0), from - 1, INT64_MAX).status().code() == ErrorCode::not_kept);
}

TEST_CASE("rows leave the log a quarter of the cap") {
  Evlist evlist({.max_bytes = 512 << 10, .time_log = true});
  Evsel& evsel = evlist.add_evsel("e");
  for (std::uint64_t time = 1; time <= 30'000; ++time)
    add_logged(evsel, {time, std::to_string(time), {1, 1}});
  CHECK(evlist.overflowed_samples() > 0);
  CHECK(evlist.bytes() <= (512 << 10) + (512 << 10) / 16);
  CHECK(sums_in(evsel, 25'001, 30'000) == Sums{{"[overflow]", {5000, 5000}}});
}

TEST_CASE("a reset clears the log, and what it cleared is refused until a run starts again") {
  Evlist evlist({.time_log = true});
  Evsel& evsel = evlist.add_evsel("e");
  for (const std::uint64_t time : {100U, 200U}) add_logged(evsel, {time, "old", {1, 1}});
  reset(evlist);
  add_logged(evsel, {300, "new", {1, 1}});
  CHECK(window_of(evsel, 200, 400).status().code() == ErrorCode::not_kept);
  add_logged(evsel, {5, "late", {1, 1}});
  CHECK(window_of(evsel, 200, 400).status().code() == ErrorCode::not_kept);
  CHECK(sums_in(evsel, 201, 400) == Sums{{"new", {1, 1}}});
  reset(evlist);
  add_logged(evsel, {50, "again", {1, 1}});
  CHECK(sums_in(evsel, 0, 400) == Sums{{"again", {1, 1}}});
}

TEST_CASE("a shard that is reset after each merge leaves all its history in the sum") {
  Evlist sum({.time_log = true}), shard({.time_log = true});
  Evsel& evsel = shard.add_evsel("e");
  for (std::uint64_t time = 1; time <= 1000; ++time) {
    add_logged(evsel, {time, "f", {1, 1}});
    if (time % 100 != 0) continue;
    REQUIRE(merge(sum, shard).ok());
    reset(shard);
  }
  CHECK(sums_in(sum.evsel(0), 0, 250) == Sums{{"f", {250, 250}}});
}

TEST_CASE("a window needs a log, and so does a merge into one") {
  Guest plain;
  plain.add({"f"}, {1, 1});
  CHECK(window_of(plain.evsel, 0, 1).status().code() == ErrorCode::not_kept);
  Evlist logged({.time_log = true});
  CHECK(merge(logged, plain.evlist).code() == ErrorCode::not_kept);
}

TEST_CASE("the distribution of a window is of its own samples") {
  Evlist evlist({.distributions = true, .time_log = true});
  Evsel& evsel = evlist.add_evsel("e");
  for (const std::int64_t time : {10, 20, 30})
    add_logged(evsel, {static_cast<std::uint64_t>(time), "f", {1, 100 * time}});
  CHECK(must(window_of(evsel, 0, 25)).distribution(0).max() == 2000);
}
