#include "analysis/verdict/trimmed_runs.hpp"

#include <algorithm>
#include <numeric>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// The test of pairs has half the degrees of freedom, so it needs enough of them.
constexpr std::size_t kMinPairs = 8;
/// It is taken only with this part of the other's error, as to take whichever is lower would favour luck.
constexpr double kClearlySharper = 0.6;

double squares_about_mean(std::span<const double> values) {
  const double mean = mean_of(values);
  double sum = 0;
  for (const double value : values) sum += (value - mean) * (value - mean);
  return sum;
}

/// How much of a change of the total goes to a part, by least squares. Each list of `totals` has the mean 0.
double slope_of(std::span<const std::vector<double>> parts, std::span<const std::vector<double>> totals) {
  double covariance = 0, variance = 0;
  for (std::size_t list = 0; list < totals.size(); ++list) {
    covariance += std::inner_product(totals[list].begin(), totals[list].end(), parts[list].begin(), 0.0);
    variance += squares_about_mean(totals[list]);
  }
  return variance > 0 ? std::clamp(covariance / variance, 0.0, 1.0) : 0;
}

/// The variance of a trimmed mean. `values` are the kept ones, and then a stand-in for each that was trimmed.
double winsorised_variance(std::span<const double> values, std::size_t nr_kept) {
  return squares_about_mean(values) / static_cast<double>(nr_kept * (nr_kept - 1));
}

/// Of `count` indexes in the order of `key`, those from `first` to `end`, ascending.
std::vector<std::size_t> ranked(std::size_t count, std::size_t first, std::size_t end, const auto& key) {
  std::vector<std::size_t> all(count);
  std::iota(all.begin(), all.end(), 0);
  std::ranges::sort(all, {}, [&](std::size_t run) { return std::pair(key(run), run); });
  all.resize(end);
  all.erase(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(first));
  std::ranges::sort(all);
  return all;
}

}  // namespace

TrimmedRuns::TrimmedRuns(const Series& totals, bool is_interleaved) : totals_(totals) {
  // Totals that can be nothing or less are no times, and have no such noise.
  for (const std::vector<double>& side : totals) is_positive_ &= std::ranges::min(side) > 0;
  keep_fastest();
  if (!is_interleaved || !is_positive_ || totals[kBase].size() != totals[kNew].size() ||
      totals[kBase].size() < kMinPairs)
    return;
  const double of_sides = test_sides(totals).log_error;
  keep_middle_pairs();
  is_paired_ = test_pairs(totals).log_error < kClearlySharper * of_sides;
  if (!is_paired_) keep_fastest();
}

// Both sides keep the same part, or their means would be of different things.
void TrimmedRuns::keep_fastest() {
  const std::size_t fewest = std::min(totals_[kBase].size(), totals_[kNew].size()),
                    wanted =
                        is_positive_ ? std::min(fewest, std::max(kMinRuns, (3 * fewest + 4) / 5)) : fewest;
  for (const std::size_t side : {kBase, kNew}) {
    const std::size_t count = totals_[side].size();
    kept_[side] = ranked(count, 0, (count * wanted + fewest / 2) / fewest,
                         [&](std::size_t run) { return totals_[side][run]; });
  }
}

void TrimmedRuns::keep_middle_pairs() {
  const std::size_t count = totals_[kBase].size();
  kept_.fill(ranked(count, count / 5, count - count / 5,
                    [&](std::size_t run) { return totals_[kNew][run] / totals_[kBase][run]; }));
}

double TrimmedRuns::mean(const Series& part, std::size_t side) const {
  double sum = 0;
  for (const std::size_t run : kept_[side]) sum += part[side][run];
  return sum / static_cast<double>(kept_[side].size());
}

Series TrimmedRuns::deviations(const Series& part) const {
  Series found;
  for (const std::size_t side : {kBase, kNew}) {
    const double usual = mean(part, side);
    for (const std::size_t run : kept_[side]) found[side].push_back(part[side][run] - usual);
  }
  return found;
}

std::vector<double> TrimmedRuns::residuals(const Series& part, double ratio) const {
  std::vector<double> found;
  found.reserve(kept_[kBase].size());
  for (const std::size_t run : kept_[kBase]) found.push_back(part[kNew][run] - ratio * part[kBase][run]);
  return found;
}

// A trimmed run stands at what the part usually is at the slowest total that is kept.
TTest TrimmedRuns::test_sides(const Series& part) const {
  TTest test{mean(part, kBase), mean(part, kNew)};
  if (std::min(kept_[kBase].size(), kept_[kNew].size()) < 2) return test;
  Series own = deviations(part);
  const Series of_totals = deviations(totals_);
  const double slope = slope_of(own, of_totals);
  std::array<double, 2> variances{};
  for (const std::size_t side : {kBase, kNew}) {
    own[side].resize(part[side].size(), slope * std::ranges::max(of_totals[side]));
    variances[side] = winsorised_variance(own[side], kept_[side].size());
  }
  test.error = std::sqrt(variances[kBase] + variances[kNew]);
  if (test.base_mean > 0 && test.new_mean > 0) {
    variances = {variances[kBase] / std::pow(test.base_mean, 2),
                 variances[kNew] / std::pow(test.new_mean, 2)};
    test.log_error = std::sqrt(variances[kBase] + variances[kNew]);
  }
  double inverse = 0;  // Of the degrees of freedom, by Welch and Satterthwaite.
  for (const std::size_t side : {kBase, kNew}) {
    const double share = test.error > 0 ? variances[side] / (variances[kBase] + variances[kNew]) : 0.5;
    inverse += share * share / static_cast<double>(kept_[side].size() - 1);
  }
  test.degrees = static_cast<std::size_t>(std::lround(1 / inverse));
  return test;
}

// The error is that of a ratio estimator. Trimmed pairs stand at the two ends of those that are kept.
TTest TrimmedRuns::test_pairs(const Series& part) const {
  TTest test{
      .base_mean = mean(part, kBase), .new_mean = mean(part, kNew), .degrees = kept_[kBase].size() - 1};
  const std::vector<double> of_totals = residuals(totals_, mean(totals_, kNew) / mean(totals_, kBase));
  const auto error_at = [&](double ratio) {
    std::vector<double> own = residuals(part, ratio);
    const double usual = mean_of(own), slope = slope_of({&own, 1}, {&of_totals, 1});
    const auto [least, most] = std::ranges::minmax(of_totals);
    while (own.size() < part[kBase].size())
      own.insert(own.end(), {usual + slope * least, usual + slope * most});
    return std::sqrt(winsorised_variance(own, of_totals.size()));
  };
  test.error = error_at(1);
  if (test.base_mean > 0 && test.new_mean > 0)
    test.log_error = error_at(test.new_mean / test.base_mean) / test.new_mean;
  return test;
}

double TrimmedRuns::variance_of_share(const Series& part) const {
  if (degrees() == 0) return 0;
  Series scaled = part;
  for (const std::size_t side : {kBase, kNew}) {
    const double usual = mean(totals_, side);
    for (const std::size_t run : kept_[side])
      scaled[side][run] *= is_positive_ ? usual / totals_[side][run] : 1;
  }
  const Series own = deviations(scaled);
  const double squares = is_paired_ ? squares_about_mean(residuals(scaled, 1)) / 2
                                    : squares_about_mean(own[kBase]) + squares_about_mean(own[kNew]);
  return squares / static_cast<double>(degrees());
}

}  // namespace PERFHIST_NAMESPACE::analysis
