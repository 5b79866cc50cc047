// Takes the machine's changes of speed out of the runs.
#pragma once
#include <span>
#include <vector>

#include "analysis/verdict/t_test.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Normalises each run by a scale factor, which says how slow the machine was in it. The factors come from
/// reference functions: those that seem not to have changed. If no such set can be trusted, every factor is
/// 1, and a test is Student's t-test of the periods as they were recorded.
class Drift {
 public:
  explicit Drift(const RunTable& table);

  bool is_estimated() const { return is_estimated_; }
  /// How many times as long the same work took in the new runs as in the base's.
  double factor() const { return mean_of(scales_[kNew]); }
  /// A moderated t-test of the normalised periods: their variance is shrunk towards that of the references.
  TTest moderated_test(const Series& periods) const;
  /// A function's weight in the scale factors. That part of a change of its own is mistaken for drift.
  double weight_of(std::size_t function) const { return weights_[function]; }

 private:
  using Functions = std::span<const std::size_t>;

  bool estimate(const RunTable& table);
  bool fit_scales(const RunTable& table, Functions references);
  void fit_prior(const RunTable& table, Functions references);
  std::vector<std::size_t> without_outliers(const RunTable& table, Functions candidates) const;
  bool is_heterogeneous(const RunTable& table, Functions candidates) const;
  TTest normalised_test(const Series& periods) const;
  double abs_t(const Series& periods) const;

  Series scales_;  // The mean of the base's is 1.
  std::vector<double> weights_;
  double prior_dispersion_ = 0;  // A variance over its mean.
  double prior_degrees_ = 0;     // Of freedom.
  bool is_estimated_ = false;
};

}  // namespace PERFHIST_NAMESPACE::analysis
