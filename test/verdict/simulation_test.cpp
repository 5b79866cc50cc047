// Seeded simulations: how often the verdict alarms on nothing, and how often it finds a known gain.
#include <random>

#include "analysis/verdict/looks.hpp"
#include "analysis/verdict/verdict.hpp"
#include "support/catch.hpp"

using namespace perfhist::analysis;
using perfhist::Outcome, perfhist::Stopping;

namespace {

/// A program whose functions' shares fall off as 1/rank, on a machine whose speed drifts.
struct World {
  std::size_t nr_functions = 30, nr_runs = 5;
  double samples = 4000;
  double drift = 0.1;    ///< The deviation of a run's scale factor.
  double dominance = 0;  ///< If set, the share of the first function.
  double noisiness = 1;  ///< How many times as much as counting explains the first and the fourth vary.
  double own_drift = 0;  ///< A deviation that each function has in proportion to its size.
  double faster = 1;     ///< The factor, in the new build, of all but the steady functions.
  double gain = 0;       ///< Of the first function, as a part of the total.
  double stalls = 0;  ///< The chance that a run takes longer by a Pareto-distributed part, often over 100%.
  double neighbour = 0;           ///< The chance, at each run, that a neighbour who costs 60% comes or goes.
  std::uint32_t steady_step = 3;  ///< Every so many functions do not get faster.
  double slower = 1;              ///< The factor of everything in the new build.
  double hiccups = 0;             ///< The chance that a run of the new build takes twice as long.
  bool renames = false;           ///< The first function has another name in the new build.

  RunTable record(std::mt19937_64& random) const {
    // The sum of twelve, since the standard's distributions differ between libraries.
    const auto uniform = [&] { return static_cast<double>(random() >> 11) * 0x1p-53; };
    const auto normal = [&] {
      double sum = -6;
      for (int term = 0; term < 12; ++term) sum += uniform();
      return sum;
    };
    RunTable table;
    table.totals = {std::vector<double>(nr_runs), std::vector<double>(nr_runs)};
    Series scales = table.zeros();
    bool is_busy = neighbour > 0 && uniform() < 0.5;
    for (std::size_t turn = 0; turn < 2 * nr_runs; ++turn) {
      const std::size_t side = (turn + 1) / 2 % 2;
      is_busy ^= uniform() < neighbour;
      double& scale = scales[side][turn / 2] = std::exp(drift * normal()) * (is_busy ? 1.6 : 1);
      if (uniform() < stalls) scale *= 0.8 + 0.3 / std::pow(1 - uniform(), 0.8);
      if (side == kNew) scale *= slower * (uniform() < hiccups ? 2 : 1);
    }
    double harmonic = 0;
    for (std::size_t rank = dominance > 0 ? 2 : 1; rank <= nr_functions; ++rank)
      harmonic += 1 / static_cast<double>(rank);
    for (std::uint32_t index = 0; index < nr_functions; ++index) {
      const double share = index == 0 && dominance > 0 ? dominance : (1 - dominance) / harmonic / (index + 1);
      Series periods = table.zeros();
      for (const std::size_t side : {kBase, kNew}) {
        const double own =
            side == kBase ? share : share * (index % steady_step != 0 ? faster : 1) + (index == 0 ? gain : 0);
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

  /// `nr_runs` is the budget.
  Verdict judge_sequentially(const RunTable& all) const {
    for (std::size_t count = 1;; ++count) {
      const Stopping stopping = count == nr_runs ? Stopping::last : Stopping::sequential;
      if (look_at(count, stopping).nr_runs != count) continue;
      RunTable table = all;
      for (const std::size_t side : {kBase, kNew}) {
        table.totals[side].resize(count);
        for (RunTable::Function& function : table.functions) function.periods[side].resize(count);
      }
      Verdict verdict = judge(table, {.stopping = stopping});
      if (verdict.outcome() != Outcome::too_little_evidence || count == nr_runs) return verdict;
    }
  }

  double percent_of_trials(int nr_trials, const auto& holds, bool is_sequential = false) const {
    std::mt19937_64 random(nr_functions);
    int count = 0;
    for (int trial = 0; trial < nr_trials; ++trial)
      count += holds(is_sequential ? judge_sequentially(record(random)) : judge(record(random), {})) ? 1 : 0;
    return 100.0 * count / nr_trials;
  }
};

bool alarms(const Verdict& verdict) { return verdict.outcome() == Outcome::regression; }
bool passes(const Verdict& verdict) { return verdict.outcome() == Outcome::no_regression; }

bool names_the_first(const Verdict& verdict) {
  return std::ranges::any_of(verdict.findings, [](const Finding& finding) {
    return finding.change == Finding::Change::kRegression &&
           (finding.name.function == "f0" || finding.name.function == "renamed");
  });
}

}  // namespace

TEST_CASE("false alarms stay within alpha", "[verdict]") {
  auto [what, world] = GENERATE(table<const char*, World>({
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
      {"most get a little faster", {.faster = 0.93}},
      {"all but one get a little faster", {.faster = 0.93, .steady_step = 1000}},
      {"all but one get faster, with stalls",
       {.drift = 0.02, .faster = 0.85, .stalls = 0.3, .steady_step = 1000}},
      {"stalls", {.drift = 0.02, .stalls = 0.3}},
      {"mostly stalls", {.drift = 0.02, .stalls = 0.6}},
      {"a neighbour", {.drift = 0.02, .neighbour = 0.15}},
      {"a restless neighbour", {.drift = 0.02, .neighbour = 0.5}},
      {"a neighbour and twenty runs", {.nr_runs = 20, .drift = 0.02, .neighbour = 0.1}},
      {"a rename", {.renames = true}},
  }));
  CAPTURE(what);
  CHECK(world.percent_of_trials(1000, alarms) <= 5);
  world.nr_runs = 50;
  CHECK(world.percent_of_trials(300, alarms, true) <= 5);
}

TEST_CASE("a regression as large as the one to rule out seldom passes", "[verdict]") {
  auto [what, world] = GENERATE(table<const char*, World>({
      {"of all", {.slower = 1.1}},
      {"of all, on a quiet machine", {.drift = 0.005, .slower = 1.1}},
      {"of all, with stalls", {.drift = 0.02, .stalls = 0.3, .slower = 1.1}},
      {"of all, with a neighbour", {.drift = 0.02, .neighbour = 0.15, .slower = 1.1}},
      {"of one, while most get faster", {.faster = 0.7, .gain = 0.1}},
      {"of one, with stalls", {.drift = 0.02, .gain = 0.1, .stalls = 0.3}},
  }));
  CAPTURE(what);
  CHECK(world.percent_of_trials(500, passes) <= 5);
  world.nr_runs = 50;
  CHECK(world.percent_of_trials(200, passes, true) <= 5);
}

TEST_CASE("sides with unequal numbers of runs are trimmed alike", "[verdict]") {
  std::mt19937_64 random(1);
  int nr_alarms = 0;
  for (int trial = 0; trial < 300; ++trial) {
    RunTable table = World{.nr_runs = 20}.record(random);
    table.totals[kNew].resize(3);
    for (RunTable::Function& function : table.functions) function.periods[kNew].resize(3);
    nr_alarms += alarms(judge(table, {})) ? 1 : 0;
  }
  CHECK(nr_alarms <= 15);
}

TEST_CASE("a build that is slow only in some runs seldom passes", "[verdict]") {
  CHECK(World{.nr_runs = 20, .drift = 0.02, .hiccups = 0.3}.percent_of_trials(200, passes) <= 5);
}

TEST_CASE("a sequential test comes to the right verdict on a noisy machine", "[verdict]") {
  World world = GENERATE(World{.nr_runs = 90, .drift = 0.02, .stalls = 0.3},
                         World{.nr_runs = 90, .drift = 0.02, .neighbour = 0.15});
  CHECK(world.percent_of_trials(100, passes, true) >= 85);
  world.slower = 1.3;
  CHECK(world.percent_of_trials(100, alarms, true) >= 95);
}

TEST_CASE("a gain is found on a steady machine and behind a rename, and not passed under drift",
          "[verdict]") {
  CHECK(World{.nr_runs = 10, .drift = 0.01, .gain = 0.03}.percent_of_trials(300, names_the_first) >= 90);
  CHECK(World{.nr_runs = 10, .drift = 0.01, .gain = 0.05, .renames = true}.percent_of_trials(
            300, names_the_first) >= 95);
  CHECK(World{.nr_runs = 20, .drift = 0.05, .gain = 0.03}.percent_of_trials(300, passes) <= 5);
}

TEST_CASE("what is ruled out is seldom less than the true gain", "[verdict]") {
  const auto covers = [](const Verdict& verdict) { return verdict.largest_possible >= 3; };
  CHECK(World{.gain = 0.03}.percent_of_trials(500, covers) >= 95);
}
