// Decay and distributions, on periods that span ten orders of magnitude.
#include <cmath>
#include <map>
#include <random>

#include "fixture.hpp"

using namespace perfhist;

namespace {

std::int64_t wide_period(std::mt19937& random) {
  return std::llround(std::pow(10, static_cast<double>(random() % 10'001) / 1000));
}

std::map<std::string, double> periods_by_name(Guest& guest) {
  std::map<std::string, double> periods;
  const Hists hists = guest.hists();
  for (const auto& entry : hists)
    periods[std::string(entry.key().text)] =
        static_cast<double>(entry.self.period) / static_cast<double>(hists.totals().scale);
  return periods;
}

}  // namespace

TEST_CASE("one long wait outlives its count") {
  Guest guest;
  guest.add({"stall", "main"}, {1, 10'000'000'000});
  double spin = 0;
  for (int tick = 0; tick < 21; ++tick) {
    guest.decay();
    guest.add({"spin"}, {100, 100'000});
    spin = spin * 0.875 + 100'000;
  }
  const double stall = 1e10 * std::pow(0.875, 21);
  const Hists hists = guest.hists({.sort = "symbol", .callchains = true});
  CHECK(hists[0].key().text == "stall");
  CHECK(hists[0].share() == Approx(stall / (stall + spin)));
  CHECK(must(create_callchain(hists, 0)).nodes()[0].nr_frames == 2);
}

TEST_CASE("a decay takes an eighth of each entry, and from all together at most a 1024th of the event more") {
  std::mt19937 random(1);
  Guest guest;
  int nr_gone = 0;
  for (int tick = 0; tick < 150; ++tick) {
    for (int n = 0; n < (tick < 100 ? 20 : 0); ++n)
      guest.add({std::to_string(random() % 300), std::to_string(random())}, {1, wide_period(random)});
    const auto before = periods_by_name(guest);
    const auto nr_rows = static_cast<double>(guest.evsel.nr_rows());
    guest.decay();
    auto after = periods_by_name(guest);
    nr_gone += static_cast<int>(before.size() - after.size());
    double total = 0, remainder = 0;
    for (const auto& [name, period] : before) {
      REQUIRE(after[name] <= period * 0.875);
      total += period;
      remainder += period * 0.875 - after[name];
    }
    REQUIRE(remainder <= total / 1024 + nr_rows / 16);
  }
  CHECK(nr_gone > 50);
}

TEST_CASE("rows stay bounded when every stack is new and periods vary widely") {
  std::mt19937 random(2);
  Guest guest({.distributions = true});
  for (int tick = 0; tick < 400; ++tick) {
    for (int n = 0; n < 20; ++n) guest.add({std::to_string(random())}, {1, wide_period(random)});
    guest.decay();
    // After 21 ticks a count is negligible. After 70, the largest period has shrunk 11,000 times.
    REQUIRE(guest.evsel.nr_rows() <= std::size_t{20} * 70);
  }
  guest.decay(200);  // 10^10 * (7/8)^200 is under 1/16.
  CHECK(guest.evsel.nr_rows() == 0);
}

TEST_CASE("a tree says how much of its entry has lost its callers") {
  Guest guest;
  guest.add({"hot"}, {10'000'000, 10'000'000});
  for (int caller = 0; caller < 100; ++caller) guest.add({"leaf", std::to_string(caller)}, {1, 1});
  guest.decay(22);
  guest.add({"leaf", "fresh"}, {1, 1});
  const Hists hists = guest.hists({.sort = "symbol", .callchains = true});
  const Callchain tree = must(create_callchain(hists, 1, {.min_percent = 0}));
  REQUIRE(tree.nodes().size() == 1);
  CHECK(tree[0].total() == Weight{1024, 1024});
  CHECK(tree.faded() == hists[1].self - Weight{1024, 1024});
  CHECK(static_cast<double>(tree.faded().period) == Approx(102'400 * std::pow(0.875, 22)).epsilon(0.1));
  CHECK(hists.faded(0) == Weight{});
}

TEST_CASE("percentiles are within 1/32 of the exact ones, over rows and merged shards") {
  std::mt19937 random(3);
  for (const std::size_t count : {1U, 2U, 7U, 100U, 3000U}) {
    Guest guest({.distributions = true}), shard({.distributions = true});
    std::vector<std::int64_t> periods(count);
    for (std::int64_t& period : periods)
      (random() % 2 == 0 ? guest : shard)
          .add({"wait", std::to_string(random() % 5)}, {1, period = wide_period(random)});
    REQUIRE(merge(guest.evlist, shard.evlist).ok());
    guest.decay(3);
    std::ranges::sort(periods);
    const Hists hists = guest.hists();
    const Distribution& spread = hists.distribution(0);
    CHECK(spread.min() == periods.front());
    CHECK(spread.max() == periods.back());
    for (std::size_t percent = 1; percent <= 100; ++percent) {
      CAPTURE(count, percent);
      const std::int64_t exact = periods[(count * percent + 99) / 100 - 1];
      REQUIRE(std::abs(spread.percentile(static_cast<double>(percent)) - exact) <= exact / 32 + 1);
    }
  }
}

TEST_CASE("a distribution follows recent samples, and forgets an old maximum") {
  Guest guest({.distributions = true});
  guest.add({"wait"}, {100, 100'000});
  guest.decay(10);  // That leaves 26 samples.
  guest.add({"wait"}, {50, 500});
  CHECK(guest.hists().distribution(0).percentile(50) == 10);
  CHECK(guest.hists().distribution(0).max() == 1000);
  for (int tick = 0; tick < 100; ++tick) {
    guest.decay();
    guest.add({"wait"}, {50, 500});
  }
  CHECK(guest.hists().distribution(0).max() == 10);
}

TEST_CASE("a row that only decays keeps its percentiles") {
  Guest guest({.distributions = true});
  guest.add({"wait"}, {3, 30});
  guest.add({"wait"}, {1, 10'000'000'000});
  guest.decay(60);
  CHECK(guest.hists().distribution(0).min() == 10);
  CHECK(guest.hists().distribution(0).percentile(50) == 10);
  CHECK(guest.hists().distribution(0).max() == 10'000'000'000);
}

TEST_CASE("distributions order entries, and cost nothing unless they are asked for") {
  Guest with({.distributions = true}), without;
  for (Guest* guest : {&with, &without}) {
    guest->add({"often"}, {1000, 10'000});
    guest->add({"rare"}, {1, 500});
  }
  CHECK(with.hists({.sort = "symbol", .order = "max"})[0].key().text == "rare");
  CHECK(create_hists(without.evsel, {.order = "p99"}).status().code() == ErrorCode::not_kept);
  CHECK(without.hists().distribution(0).empty());
  const std::uint64_t bytes = without.evlist.bytes();
  for (std::int64_t period = 1; period < 1'000'000; period *= 2) without.add({"often"}, {1, period});
  CHECK(without.evlist.bytes() == bytes);
}
