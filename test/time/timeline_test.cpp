#include "perfhist/timeline.hpp"

#include "perfhist/wall.hpp"
#include "support/catch.hpp"

using namespace perfhist;

TEST_CASE("a timeline needs a log") {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("event");
  const Frame frames[] = {{.function = "f"}};
  REQUIRE(evsel.add({.weight = {1, 1}, .frames = frames}).ok());
  CHECK(create_timeline(evsel).status().code() == ErrorCode::not_kept);
}

TEST_CASE("latency sums to the time in which anything ran, even over a year") {
  constexpr std::int64_t kYear = 365 * 86'400'000'000'000;
  Evlist evlist({.time_log = true}), derived;
  Evsel& wall = evlist.add_evsel_of_spans("wall");
  const Frame frames[] = {{.function = "f"}};
  for (const std::int32_t tid : {1, 2, 3}) {
    const auto start = static_cast<std::uint64_t>(tid);
    REQUIRE(
        wall.add({.weight = {1, kYear + 1}, .time = start, .context = {.tid = tid}, .frames = frames}).ok());
  }
  const Result<Evsel*> latency = add_latency(derived, wall);
  REQUIRE(latency.ok());
  CHECK((*latency)->total().period == kYear + 3);
}
