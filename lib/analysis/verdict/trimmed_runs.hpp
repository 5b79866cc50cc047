#pragma once
#include <array>
#include <vector>

#include "analysis/verdict/run_table.hpp"
#include "analysis/verdict/t_test.hpp"

namespace PERFHIST_NAMESPACE::analysis {

/// Tests of trimmed means. Runs are trimmed by their totals, so the means of functions add up.
///
/// - A machine's noise only ever adds time, so Yuen's test (1974) trims the slowest 40% of each side.
/// - Noise that lasts meets both runs of a pair. Where that makes the estimate clearly sharper, the test is
///   Tukey and McLaughlin's (1963) on the pairs' ratios, which trims 20% at each end.
class TrimmedRuns {
 public:
  /// With `is_interleaved`, the nth runs of the two sides were made one after the other.
  TrimmedRuns(const Series& totals, bool is_interleaved);

  /// In the order in which they came.
  const std::vector<std::size_t>& kept(std::size_t side) const { return kept_[side]; }
  bool is_paired() const { return is_paired_; }

  // `part` is a part of the totals, or all of them.
  double mean(const Series& part, std::size_t side) const;
  TTest test(const Series& part) const { return is_paired_ ? test_pairs(part) : test_sides(part); }
  /// The variance of one run, had it taken its side's mean total. It has `degrees()`.
  double variance_of_share(const Series& part) const;
  std::size_t degrees() const { return kept_[kBase].size() - 1 + (is_paired_ ? 0 : kept_[kNew].size() - 1); }

 private:
  void keep_fastest();
  void keep_middle_pairs();
  TTest test_sides(const Series& part) const;
  TTest test_pairs(const Series& part) const;
  /// For each kept run, `part` less its side's mean.
  Series deviations(const Series& part) const;
  /// For each kept pair, the new run less `ratio` times the base's.
  std::vector<double> residuals(const Series& part, double ratio) const;

  Series totals_;
  std::array<std::vector<std::size_t>, 2> kept_;
  bool is_positive_ = true, is_paired_ = false;
};

}  // namespace PERFHIST_NAMESPACE::analysis
