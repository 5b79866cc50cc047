#pragma once
#include "analysis/verdict/trimmed_runs.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Tests a function's periods with what all the functions say about the noise. Its variance is shrunk towards
/// the pooled one (empirical Bayes), which adds degrees of freedom.
class FunctionTests {
 public:
  FunctionTests(const RunTable& table, const TrimmedRuns& runs);

  /// Whether it took longer.
  TTest absolute(const Series& periods) const;
  /// Whether it gained against most other functions. This is the sharper test, as the machine's drift meets
  /// them all alike. But a speed-up of the others looks the same, so it proves no regression.
  /// Where they have clearly changed, or are too few, it is the absolute test.
  TTest relative(const Series& periods) const;
  /// How many times as long most functions took in the new runs, if that may be drift. Otherwise it is 1.
  double drift() const { return drift_; }

 private:
  void fit_prior(std::span<const Series* const> references);
  void find_drift(std::span<const Series* const> references);
  double sampling_variance(double base_mean, double new_mean) const;

  const TrimmedRuns& runs_;
  TTest total_;
  double dispersion_ = 0;     // A variance over its mean.
  double prior_degrees_ = 0;  // Of freedom.
  double drift_ = 1;
  bool has_drift_ = false;
};

}  // namespace PERFHIST_NAMESPACE::analysis
