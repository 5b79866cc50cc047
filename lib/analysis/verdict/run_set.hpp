// Collects the runs of two builds, and judges them.
#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/verdict/line_gains.hpp"
#include "analysis/verdict/reducer.hpp"
#include "analysis/verdict/run_sums.hpp"
#include "analysis/verdict/wait_gains.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Its functions throw `Failure`.
class RunSet {
 public:
  /// The sums of the runs that a verdict counts, as the sides of a diff.
  struct Sums {
    std::vector<ShownProfile> sides;
    std::vector<EventSet> events;  ///< Those that were judged, the largest first.
    ViewOptions view;
  };

  explicit RunSet(RunsOptions options);

  /// If it throws, the set is as it was.
  void add(const Profile& profile, std::size_t side, const RunCosts& costs);
  void add_waits(const Profile& profile, std::size_t side);

  /// The verdict lasts until the next call or `add`. Asking again does not repeat the work.
  const Verdict& verdict(const Criteria& criteria);
  Judgement judgement(const Criteria& criteria);
  void warn_of_runs(const Warn& warn);

  /// Needs `new_evlist` in the options.
  Sums sums(const Verdict& verdict);

 private:
  const RunTable& table();

  RunsOptions options_;
  Reducer reducer_;
  std::vector<LineGains> lines_;
  WaitGains waits_;
  Audience audience_ = Audience::host;
  std::array<std::optional<RunSums>, 2> sums_;
  // These are of the runs so far, and are made when they are first needed.
  std::optional<RunTable> table_;
  std::optional<Verdict> verdict_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
