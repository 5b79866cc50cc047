#pragma once
#include "analysis/verdict/t_test.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// How fast the machine was in each run, going by the bulk of the functions. Where no bulk can be trusted,
/// every run has a pace of 1, and a test is Student's on the periods as they were recorded.
class Pace {
 public:
  explicit Pace(const RunTable& table);

  /// How many times as long the same work took in the new runs as in the base's.
  double of_new_runs() const { return mean_of(by_run_[kNew]); }
  bool is_known() const { return is_known_; }
  /// Tests periods at the base's pace. Their variance borrows from what the bulk shows of it.
  TTest test(const Series& periods) const;
  /// A function's part in the pace. That much of a change of its own passes for drift.
  double weight_of(std::size_t function) const { return weights_[function]; }

 private:
  bool follow(const RunTable& table, std::span<const std::size_t> bulk);
  void learn_variance(const RunTable& table, std::span<const std::size_t> bulk);
  std::vector<std::size_t> agreeing(const RunTable& table, std::span<const std::size_t> candidates) const;
  double errors_apart(const Series& periods) const;
  bool is_scattered(const RunTable& table, std::span<const std::size_t> candidates) const;
  bool find(const RunTable& table);
  TTest own_test(const Series& periods) const;

  Series by_run_;  // The mean of the base's is 1.
  std::vector<double> weights_;
  double variance_per_period_ = 0;
  double borrowed_freedom_ = 0;
  bool is_known_ = false;
};

}  // namespace PERFHIST_NAMESPACE::analysis
