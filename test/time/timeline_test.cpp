#include "perfhist/timeline.hpp"

#include "support/catch.hpp"

using namespace perfhist;

TEST_CASE("a timeline needs a log") {
  Evlist evlist;
  Evsel& evsel = evlist.add_evsel("event");
  const Frame frames[] = {{.function = "f"}};
  REQUIRE(evsel.add({.weight = {1, 1}, .frames = frames}).ok());
  CHECK(create_timeline(evsel).status().code() == ErrorCode::not_kept);
}
