#pragma once
#include <set>
#include <span>
#include <string>
#include <vector>

#include "analysis/base/profile.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// The samples of one build's runs, for a page. Which runs a verdict counts is known only at the end, so each
/// keeps its own rows. They share their stacks and names.
class RunSums {
 public:
  /// Both are empty.
  RunSums(Evlist runs, Evlist sum) : runs_(std::move(runs)), sum_(std::move(sum)) {}

  /// If it throws, the run does not count.
  void add(const Evlist& run);

  /// Sums the named events of some runs, in `unit`. The result, and `evlist()`, last until the next call.
  Events sum(std::span<const std::size_t> runs, const std::set<std::string, std::less<>>& names,
             const std::string& unit);
  Evlist& evlist() { return sum_; }

 private:
  Evlist runs_, sum_;
  std::vector<std::pair<std::size_t, std::size_t>> evsels_;  // Each run's range in `runs_`.
  std::uint64_t lost_samples_ = 0;
};

}  // namespace PERFHIST_NAMESPACE::analysis
