// Collects the runs of two builds, and judges them.
#pragma once
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "analysis/verdict/line_gains.hpp"
#include "analysis/verdict/reducer.hpp"
#include "analysis/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Its functions throw `Failure`.
class RunSet {
 public:
  /// The sums of the two builds' runs, as the sides of a diff.
  struct Sums {
    std::vector<ShownProfile> sides;
    std::vector<EventSet> events;  ///< Those that were judged, the largest first.
    ViewOptions view;
  };

  explicit RunSet(RunsOptions options);

  /// If it throws, the set is as it was.
  void add(const Profile& profile, std::size_t side);

  /// The verdict lasts until the next call or `add`. Asking again repeats the warnings, but not the work.
  const Verdict& verdict(const Criteria& criteria, const Warn& warn);

  /// Needs `new_evlist` in the options.
  Sums sums();

 private:
  const RunTable& table();
  void add_to_sum(const Evlist& run, std::size_t side);

  RunsOptions options_;
  Reducer reducer_;
  LineGains lines_;
  Audience audience_ = Audience::host;
  std::array<std::optional<Evlist>, 2> sums_;
  // These are of the runs so far, and are made when they are first needed.
  std::optional<RunTable> table_;
  std::optional<Verdict> verdict_;
};

}  // namespace PERFHIST_NAMESPACE::analysis
