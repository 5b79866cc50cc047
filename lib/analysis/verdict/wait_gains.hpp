#pragma once
#include <array>
#include <map>
#include <string>

#include "analysis/base/profile.hpp"
#include "analysis/verdict/verdict.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// The blocked time of functions in runs of wall time, to say where a build waits longer.
class WaitGains {
 public:
  /// If it throws, nothing has changed.
  void add(const ShownProfile& run, std::size_t side, const ViewOptions& view);
  bool has_both_sides() const { return nr_runs_[kBase] > 0 && nr_runs_[kNew] > 0; }
  /// Gives the verdict its `waits`.
  void explain(Verdict& verdict) const;

 private:
  std::map<std::pair<std::string, std::string>, std::array<double, 2>> periods_;  // By function and object.
  std::array<double, 2> nr_runs_{};
};

}  // namespace PERFHIST_NAMESPACE::analysis
