#pragma once
#include <span>
#include <string>
#include <vector>

#include "report/model/pairing.hpp"
#include "report/model/profile.hpp"
#include "report/model/t_test.hpp"
#include "report/model/view_settings.hpp"

namespace PERFHIST_NAMESPACE::report {

inline constexpr std::size_t kLeastRuns = 3;

struct Criteria {
  double least_effect = 1;  ///< In percent of the base's total.
  double alpha = 5;         ///< The chance, in percent, of any false alarm.
};

struct Finding {
  enum class Change { kRegression, kImprovement, kNoise };

  struct PathFrame {
    std::string function, dso;
  };

  std::string dso, function;
  TTest test;
  double adjusted_p = 1;  ///< The one-sided p-value, times the number of functions tested.
  Change change = Change::kNoise;
  std::vector<PathFrame> path;  ///< For a regression: the call path that gained most, outermost frame first.
  double path_gain = 0;
};

struct Verdict {
  std::string event, unit;
  std::size_t nr_base_runs = 0, nr_new_runs = 0, nr_tested = 0;
  Criteria criteria;
  std::uint64_t lost_samples = 0;
  TTest total;
  std::vector<Finding>
      findings;  ///< The functions that changed by at least `least_effect`, regressions first.

  bool has_evidence() const { return nr_base_runs >= kLeastRuns && nr_new_runs >= kLeastRuns; }
  bool has_regression() const;
  /// `period` as a percentage of the base's total.
  double percent(double period) const { return total.base_mean != 0 ? 100 * period / total.base_mean : 0; }
};

/// The first `nr_base_runs` of `runs` are the base's. `events` has one event for each run.
Verdict judge(std::span<Profile> runs, const EventSet& events, std::size_t nr_base_runs,
              const ViewSettings& settings, const Criteria& criteria);

/// "regression", "improvement" or "noise"; or "unknown" if there are too few runs.
const char* change_name(const Verdict& verdict, const Finding& finding);

}  // namespace PERFHIST_NAMESPACE::report
