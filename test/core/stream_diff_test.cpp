#include "fixture.hpp"

using namespace perfhist;

TEST_CASE("a path outside the other side's hottest has its true share there") {
  Guest old_run, new_run;
  for (const auto& [name, was, is] : {std::tuple("a", 40, 40), {"b", 31, 29}, {"c", 29, 31}}) {
    old_run.add({name, "main"}, {1, was});
    new_run.add({name, "main"}, {1, is});
  }
  const EvlistStreams before = must(create_streams(old_run.evlist, 2)),
                      after = must(create_streams(new_run.evlist, 2));
  const Diff diff = must(create_diff({&before.evsels[0], &after.evsels[0]}));
  REQUIRE(diff.size() == 3);
  CHECK_FALSE(diff.value(1, 1).is_present());
  CHECK(diff.value(1, 1).period == 29);
  CHECK(diff.value(1, 1).result.value_or(0) == Approx(-0.02));
  CHECK_FALSE(diff.value(2, 0).is_present());
  CHECK(diff.value(2, 1).result.value_or(0) == Approx(0.02));

  const EvlistStreams by_address = must(create_streams(new_run.evlist, 2, {.frame_key = FrameKey::address}));
  CHECK(create_diff({&before.evsels[0], &by_address.evsels[0]}).status().code() == ErrorCode::invalid);
}
