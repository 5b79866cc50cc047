// Blocks and their diffs, against a plain table of the runs.
#include <map>
#include <random>
#include <set>

#include "fixture.hpp"

using namespace perfhist;

namespace {

struct NaiveBlock {
  std::set<std::uint64_t> starts;  // As offsets in the function.
  std::int64_t count = 0, cycles = 0;

  double average() const { return static_cast<double>(cycles) / static_cast<double>(count); }
};

/// Runs blocks that have several entries, and returns them by the address of their end.
std::map<std::uint64_t, NaiveBlock> run_at_random(Guest& guest, std::mt19937& random) {
  std::map<std::uint64_t, NaiveBlock> blocks;
  for (int run = 0; run < 16; ++run) {
    const std::uint64_t function = 0x100 * (1 + random() % 3), end = function + 0x40 * (1 + random() % 3);
    const std::uint64_t start = random() % 4 * 8;
    const auto cycles = static_cast<std::uint32_t>(1 + random() % 30);
    const int times = 1 + static_cast<int>(random() % 5);
    guest.run(function + start, end, cycles, times);
    blocks[end].starts.insert(start);
    blocks[end].count += times;
    blocks[end].cycles += std::int64_t{cycles} * times;
  }
  return blocks;
}

}  // namespace

TEST_CASE("blocks with several entries are the model's, and pair if they share any start") {
  int nr_unpaired = 0, nr_paired_by_a_higher_start = 0;
  for (std::uint32_t seed = 0; seed < 60; ++seed) {
    CAPTURE(seed);
    std::mt19937 random(seed);
    Guest old_run, new_run;
    auto old_model = run_at_random(old_run, random), new_model = run_at_random(new_run, random);
    const BlockHists before = old_run.blocks(), after = new_run.blocks();
    REQUIRE(before.blocks.size() == old_model.size());
    for (const Block& block : before) {
      const NaiveBlock& naive = old_model.at(block.end.address);
      REQUIRE(block.starts == std::vector(naive.starts.begin(), naive.starts.end()));
      REQUIRE(block.start.symbol_offset == *naive.starts.begin());
      REQUIRE(Weight{block.count, block.cycles} == Weight{naive.count, naive.cycles});
    }

    const Diff diff = must(create_diff({&before, &after}));
    for (const auto& pair : diff) {
      const DiffValue& value = pair.value(1);
      if (!value.is_present()) continue;
      const NaiveBlock &was = old_model[after[value.index].end.address],
                       &is = new_model[after[value.index].end.address];
      const bool pairs = std::ranges::find_first_of(was.starts, is.starts) != was.starts.end();
      REQUIRE(pair.value(0).is_present() == pairs);
      nr_unpaired += !pairs && was.count != 0;
      if (!pairs) continue;
      nr_paired_by_a_higher_start += *was.starts.begin() != *is.starts.begin();
      const std::int64_t whole = is.cycles / is.count - was.cycles / was.count;
      REQUIRE(value.result == static_cast<double>(whole));
      REQUIRE(value.exact_result.value_or(1e9) == Approx(is.average() - was.average()).margin(1e-5));
    }
  }
  CHECK(nr_unpaired > 20);
  CHECK(nr_paired_by_a_higher_start > 20);
}

TEST_CASE("blocks rank by the exact change where the whole numbers hide it") {
  Guest old_run, new_run;
  old_run.run(0x100, 0x140, 1, 100);  // From 1 to 1.99.
  new_run.run(0x100, 0x140, 1);
  new_run.run(0x100, 0x140, 2, 99);
  old_run.run(0x150, 0x180, 1);  // From 1.99 to 2.
  old_run.run(0x150, 0x180, 2, 99);
  new_run.run(0x150, 0x180, 2, 100);
  const BlockHists before = old_run.blocks(), after = new_run.blocks();
  const Diff diff = must(create_diff({&before, &after}));
  REQUIRE(diff.size() == 2);
  CHECK(diff.value(0, 1).result == 0);
  CHECK(diff.value(0, 1).exact_result.value_or(0) == Approx(0.99));
  CHECK(diff.value(1, 1).result == 1);
  CHECK(diff.value(1, 1).exact_result.value_or(0) == Approx(0.01));
}

TEST_CASE("older blocks count when the newest branch has no cycles") {
  Guest guest;
  const Branch branches[] = {{0x340, 0x10, 0}, {0x240, 0x300, 7}, {0x140, 0x200, 0}};
  REQUIRE(guest.evsel.add({.ip = 0x10, .branches = branches}).ok());
  const BlockHists blocks = guest.blocks();
  REQUIRE(blocks.blocks.size() == 1);
  CHECK(blocks[0].end.function == "f2");
  CHECK(blocks[0].cycles == 7);
}

TEST_CASE("decay leaves a block's average as it was") {
  const std::uint32_t cycles = GENERATE(1U, 1000U, 5000U, 65'535U);
  Guest guest;
  guest.run(0x100, 0x140, cycles, 3);
  for (int tick = 0; tick < (cycles == 1 ? 25 : 40); ++tick) {  // Three cycles fade away at the 29th tick.
    guest.decay();
    REQUIRE(guest.blocks().blocks.size() == 1);
    CHECK(guest.blocks()[0].average_cycles() == cycles);
  }
}
