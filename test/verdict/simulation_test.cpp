// Seeded simulations: how often the verdict alarms on nothing, and how often it finds a known gain.
#include <random>

#include "analysis/verdict/verdict.hpp"
#include "support/catch.hpp"

using namespace perfhist::analysis;

namespace {

/// A program whose functions' shares fall off as 1/rank, on a machine whose speed drifts.
struct World {
  std::size_t nr_functions = 30, nr_runs = 5;
  double samples = 4000;
  double drift = 0.1;    ///< The deviation of a run's scale factor.
  double dominance = 0;  ///< If set, the share of the first function.
  double noisiness = 1;  ///< How many times as much as counting explains the first and the fourth vary.
  double own_drift = 0;  ///< A deviation that each function has in proportion to its size.
  double faster = 1;     ///< The factor, in the new build, of all but every third function.
  double gain = 0;       ///< Of the first function, as a part of the total.
  bool renames = false;  ///< The first function has another name in the new build.

  RunTable record(std::mt19937_64& random) const {
    // The sum of twelve, since the standard's distributions differ between libraries.
    const auto normal = [&] {
      double sum = -6;
      for (int term = 0; term < 12; ++term) sum += static_cast<double>(random() >> 11) * 0x1p-53;
      return sum;
    };
    RunTable table;
    table.totals = {std::vector<double>(nr_runs), std::vector<double>(nr_runs)};
    Series scales = table.zeros();
    for (std::vector<double>& side : scales) {
      for (double& scale : side) scale = std::exp(drift * normal());
    }
    double harmonic = 0;
    for (std::size_t rank = dominance > 0 ? 2 : 1; rank <= nr_functions; ++rank)
      harmonic += 1 / static_cast<double>(rank);
    for (std::uint32_t index = 0; index < nr_functions; ++index) {
      const double share = index == 0 && dominance > 0 ? dominance : (1 - dominance) / harmonic / (index + 1);
      Series periods = table.zeros();
      for (const std::size_t side : {kBase, kNew}) {
        const double own =
            side == kBase ? share : share * (index % 3 != 0 ? faster : 1) + (index == 0 ? gain : 0);
        for (std::size_t run = 0; run < nr_runs; ++run) {
          const double mean = samples * own * scales[side][run] * (1 + own_drift * normal());
          periods[side][run] =
              std::round(mean + (index == 0 || index == 3 ? noisiness : 1) * std::sqrt(mean) * normal());
        }
      }
      add_to(table.totals, periods);
      table.frames.push_back({"f" + std::to_string(index), "app"});
      table.functions.push_back({table.frames.back(), index, periods});
    }
    if (renames) {
      table.frames.push_back({"renamed", "app"});
      table.functions.push_back(
          {table.frames.back(), static_cast<std::uint32_t>(nr_functions), table.zeros()});
      std::swap(table.functions[0].periods[kNew], table.functions.back().periods[kNew]);
    }
    return table;
  }

  double percent_of_trials(int nr_trials, const auto& holds) const {
    std::mt19937_64 random(nr_functions);
    int count = 0;
    for (int trial = 0; trial < nr_trials; ++trial) count += holds(judge(record(random), {})) ? 1 : 0;
    return 100.0 * count / nr_trials;
  }
};

bool alarms(const Verdict& verdict) { return verdict.outcome() == perfhist::Outcome::regression; }

bool names_the_first(const Verdict& verdict) {
  return std::ranges::any_of(verdict.findings, [](const Finding& finding) {
    return finding.change == Finding::Change::kRegression &&
           (finding.name.function == "f0" || finding.name.function == "renamed");
  });
}

}  // namespace

TEST_CASE("alpha holds to within a point", "[verdict]") {
  const auto [what, world] = GENERATE(table<const char*, World>({
      {"nothing changes", {}},
      {"a quiet machine", {.drift = 0}},
      {"three runs", {.nr_runs = 3}},
      {"twelve runs", {.nr_runs = 12}},
      {"six functions", {.nr_functions = 6}},
      {"few samples", {.samples = 800}},
      {"one function is most of it", {.dominance = 0.8}},
      {"one is most, and most of the rest get faster", {.dominance = 0.8, .faster = 0.8}},
      {"one is nearly half", {.dominance = 0.45}},
      {"two are noisier", {.noisiness = 3}},
      {"each has its own drift", {.samples = 100'000, .own_drift = 0.05}},
      {"most get much faster", {.faster = 0.7}},
      {"most get faster", {.faster = 0.8}},
      {"most get a little faster, on a steady machine", {.drift = 0.01, .faster = 0.93}},
      {"a rename", {.renames = true}},
  }));
  CAPTURE(what);
  CHECK(world.percent_of_trials(1500, alarms) <= 6);
}

TEST_CASE("a gain is found through the drift, and behind a rename", "[verdict]") {
  CHECK(World{.gain = 0.02}.percent_of_trials(300, names_the_first) >= 75);
  CHECK(World{.gain = 0.03}.percent_of_trials(300, names_the_first) >= 90);
  CHECK(World{.gain = 0.05, .renames = true}.percent_of_trials(300, names_the_first) >= 95);
}

TEST_CASE("what is ruled out is seldom less than the true gain", "[verdict]") {
  const auto covers = [](const Verdict& verdict) { return verdict.percent(verdict.largest_possible) >= 3; };
  CHECK(World{.gain = 0.03}.percent_of_trials(500, covers) >= 95);
}
