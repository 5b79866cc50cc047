#pragma once
#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "analysis/verdict/trimmed_runs.hpp"
#include "perfhist/runs.hpp"

namespace PERFHIST_NAMESPACE::analysis {

struct Finding {
  enum class Change {
    kRegression,
    kOnlyRelative,  ///< It gained against the others, which may as well have got faster.
    kMayBeInlined,  ///< It gained what another lost, and nothing tells whether that is inlining.
    kImprovement,
    kMoved,
    kNoise
  };

  FunctionName name;
  TTest test;
  Interval interval;
  double recorded_new_mean = 0;  ///< Of all runs.
  double moved = 0;       ///< The part of its gain, or if negative of its loss, that was only transferred.
  double adjusted_p = 1;  ///< The one-sided p-value, with the weighted Bonferroni correction.
  Change change = Change::kNoise;
  /// For a regression: the call path that gained most, outermost first.
  std::vector<FunctionName> path = {};
  double path_gain = 0;
  /// For a regression: the line of the new build that gained most. Its number is 0 if that is unknown.
  struct Line {
    std::string file;
    std::uint32_t number = 0;
    double gain = 0;
  } line = {};
};

/// Functions between which time has moved.
struct Move {
  std::vector<FunctionName> from, to;  ///< The largest first.
  double period = 0;
  TTest net;
  Interval interval;  ///< Of the net.
};

/// Where a gain of the total lies.
struct Attribution {
  enum class Kind { kMany, kEven, kFunctions, kObject, kCaller };

  Kind kind = Kind::kMany;
  FunctionName name = {};  ///< Of the object or the caller.
};

/// The test of a figure that each run has one of.
struct Whole {
  TTest test = {};
  Interval interval = {};
  double adjusted_p = 1;
  bool is_regression = false;
};

/// A function that is blocked for longer.
struct Wait {
  FunctionName name;
  double gain = 0;  ///< In nanoseconds.
};

/// What keeps runs with no regression from passing. The first that applies is given.
enum class Doubt {
  kNone,
  kFewRuns,
  kUnsoundRuns,   ///< Too many were throttled or lost samples.
  kBetweenLooks,  ///< Of a sequential test.
  kMayBeInlined,
  kNotRuledOut,
  kOnlyRelative,
  kSlowRuns  ///< The trimmed ones are so slow that the plain mean is a regression to rule out.
};

struct Verdict {
  std::string event, unit;
  std::size_t nr_base_runs = 0, nr_new_runs = 0, nr_tested = 0;
  std::size_t nr_unsound_runs = 0;
  std::array<std::vector<std::size_t>, 2> kept_runs = {};  ///< Those of the table that the means are of.
  bool is_paired = false;
  Criteria criteria = {};
  std::uint64_t lost_samples = 0;
  bool is_user_only = false, judges_costs = false;
  bool has_few_samples = false;  ///< So the CPU time stands for them in what is ruled out.

  Whole total = {};        ///< Its base is what percentages are of.
  Whole shown_total = {};  ///< Of what the filters leave. This is the total that is judged.
  std::optional<Attribution> total_regression = {};
  std::optional<Whole> elapsed = {}, cpu_time = {}, peak_bytes = {};  ///< The last is not judged.
  std::vector<Finding> findings =
      {};                        ///< The functions that changed by the minimum effect, regressions first.
  std::vector<Move> moves = {};  ///< Those of the minimum effect, the largest first.
  std::vector<Wait> waits = {};  ///< Those that explain a regression of the elapsed time.

  double largest_possible = 0;  ///< In percent: the largest upper bound among the 95% intervals.
  Doubt doubt = Doubt::kNone;
  std::size_t nr_more_runs = 0;  ///< For each side, to settle the doubt. 0 if runs will not help.

  bool has_enough_runs() const { return doubt != Doubt::kFewRuns; }
  /// Whether the samples can be judged.
  bool has_evidence() const { return has_enough_runs() && doubt != Doubt::kUnsoundRuns; }
  bool is_filtered() const {
    constexpr double kRoundingError = 1e-6;  // In percent.
    return std::abs(percent(shown_total.test.mean() - total.test.mean())) > kRoundingError;
  }
  /// How much of a regression of the elapsed time is no CPU time, in nanoseconds; 0 unless that is most of
  /// it.
  double gain_of_waiting() const;
  Outcome outcome() const;
  /// `period` as a percentage of the base's total.
  double percent(double period) const { return percent_of_base(period, total.test); }
  static double percent_of_base(double value, const TTest& test) {
    return test.base_mean != 0 ? 100 * value / std::abs(test.base_mean) : 0;
  }
  /// The ends of an interval, in percent. That of a few noisy runs may reach below -100%, which cannot be.
  static std::pair<double, double> percents_of_base(const Interval& interval, const TTest& test) {
    return {std::max(-100.0, percent_of_base(interval.low, test)), percent_of_base(interval.high, test)};
  }
};

/// Throws if the two sides cannot be compared.
Verdict judge(const RunTable& table, const Criteria& criteria);

/// "regression", "improvement", "moved", "noise" or "unknown".
const char* change_name(const Verdict& verdict, const Finding& finding);

}  // namespace PERFHIST_NAMESPACE::analysis
