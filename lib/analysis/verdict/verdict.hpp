#pragma once
#include <optional>
#include <string>
#include <vector>

#include "analysis/verdict/t_test.hpp"
#include "perfhist/runs.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// For each side. Fewer runs say next to nothing of their variance.
inline constexpr std::size_t kMinRuns = 3;

/// The 95% confidence interval of a difference.
struct Interval {
  double low = 0, high = 0;
};

struct Finding {
  enum class Change { kRegression, kImprovement, kMoved, kNoise };

  FunctionName name;
  TTest test;  ///< With drift taken out.
  Interval interval;
  double recorded_new_mean = 0;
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
  std::vector<FunctionName> from, to;  ///< The largest first. Very small ones are left out.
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

struct Verdict {
  std::string event, unit;
  std::size_t nr_base_runs = 0, nr_new_runs = 0, nr_tested = 0;
  Criteria criteria;
  std::uint64_t lost_samples = 0;
  TTest total = {};        ///< As recorded. Its base is what percentages are of.
  TTest shown_total = {};  ///< Of what the filters leave. This is the total that is judged.
  double total_p = 1;      ///< Adjusted as a finding's is.
  std::optional<Attribution> total_regression = {};
  bool has_drift = false;
  /// How many times as long unchanged code took in the new runs. It is taken out of the findings.
  double drift = 1;
  std::vector<Finding> findings =
      {};                        ///< The functions that changed by the minimum effect, regressions first.
  std::vector<Move> moves = {};  ///< Those of the minimum effect, the largest first.
  double largest_possible = 0;   ///< The largest upper bound among the 95% intervals.
  std::size_t nr_more_runs = 0;  ///< For each side, to rule out what the criteria ask; 0 if that is done.

  bool has_evidence() const { return nr_base_runs >= kMinRuns && nr_new_runs >= kMinRuns; }
  bool is_filtered() const {
    constexpr double kRoundingError = 1e-6;  // In percent.
    return std::abs(percent(shown_total.mean() - total.mean())) > kRoundingError;
  }
  Outcome outcome() const;
  /// `period` as a percentage of the base's total.
  double percent(double period) const { return total.base_mean != 0 ? 100 * period / total.base_mean : 0; }
};

inline Interval interval_of(const TTest& test) {
  const double margin = test.margin();
  return {test.difference() - margin, test.difference() + margin};
}

/// Throws if the two sides cannot be compared.
Verdict judge(const RunTable& table, const Criteria& criteria);

/// "regression", "improvement", "moved" or "noise"; or "unknown" if there are too few runs.
const char* change_name(const Verdict& verdict, const Finding& finding);

}  // namespace PERFHIST_NAMESPACE::analysis
