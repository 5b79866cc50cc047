#pragma once
#include <span>
#include <string>
#include <vector>

#include "compare/t_test.hpp"
#include "diff/pairing.hpp"
#include "output.hpp"

namespace cli {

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
  double adjusted_p = 1;  ///< Of the change in its own direction, times the number of functions tested.
  Change change = Change::kNoise;
  std::vector<PathFrame> path;  ///< For a regression: the one that gained most, outermost first.
  double path_gain = 0;
};

struct Verdict {
  std::string event, unit;
  std::size_t nr_base_runs = 0, nr_new_runs = 0, nr_tested = 0;
  Criteria criteria;
  std::uint64_t lost_samples = 0;
  TTest total;
  std::vector<Finding> findings;  ///< The functions that changed by the least effect, regressions first.

  bool has_evidence() const { return nr_base_runs >= kLeastRuns && nr_new_runs >= kLeastRuns; }
  bool has_regression() const;
  /// Of the base's total.
  double percent(double period) const { return total.base_mean != 0 ? 100 * period / total.base_mean : 0; }
};

/// The first `nr_base_runs` of `runs` are the base's; `events` has one of each.
Verdict judge(std::span<Profile> runs, const EventSet& events, std::size_t nr_base_runs,
              const ViewFlags& view_flags, const Criteria& criteria);

void print_verdict(Output& out, const Verdict& verdict);
void print_verdict_markdown(Output& out, const Verdict& verdict);
void print_verdict_json(Output& out, const Verdict& verdict);
std::string verdict_html(const Verdict& verdict);

}  // namespace cli
