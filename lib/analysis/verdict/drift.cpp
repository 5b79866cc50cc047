#include "analysis/verdict/drift.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// With fewer reference functions, a change of one could not be told from drift.
constexpr std::size_t kMinReferences = 5;
/// Smaller functions have too few samples to serve as references.
constexpr double kMinReferenceShare = 0.002;
/// Caps a reference's weight, so that no one function decides the scale factors.
constexpr double kMaxReferenceWeight = 0.2;
/// Beside a function with more of the profile, a change of all the rest would be taken for its own.
constexpr double kDominantShare = 0.5;
/// If less of the candidates' time changed by one ratio, it is unknown which of them really changed.
constexpr double kMinAgreeingShare = 0.75;
/// Caps the prior's degrees of freedom, as the prior is itself estimated from few functions.
constexpr double kMaxPriorDegrees = 10;
/// In standard errors. Chance seldom gives the first, and a small real change often gives the second.
constexpr double kOutlierT = 3, kSuspectT = 1.5;
/// In standard deviations of the statistic, which chance exceeds a few times in 100.
constexpr double kMaxHeterogeneity = 2;
/// The p-values below which the references have really changed. A slowdown that is mistaken for drift only
/// hides a gain, but a speed-up makes false ones, so the second is less strict.
constexpr double kSlowdownP = 0.005, kSpeedUpP = 0.015;
/// Allows for rounding where runs are the same to the sample, and so have no standard error.
constexpr double kRelativeEpsilon = 1e-9;

double pooled_mean(const Series& periods) { return (mean_of(periods[kBase]) + mean_of(periods[kNew])) / 2; }

/// Each item is a value and its weight.
double weighted_median(std::vector<std::pair<double, double>> items) {
  std::ranges::sort(items);
  double left = 0;
  for (const auto& [value, weight] : items) left += weight / 2;
  for (const auto& [value, weight] : items) {
    left -= weight;
    if (left <= 0) return value;
  }
  return items.back().first;
}

}  // namespace

Drift::Drift(const RunTable& table) {
  if (estimate(table)) {
    is_estimated_ = true;
    return;
  }
  scales_ = {std::vector(table.totals[kBase].size(), 1.0), std::vector(table.totals[kNew].size(), 1.0)};
  weights_.assign(table.functions.size(), 0);
  prior_degrees_ = 0;
}

// Fits the scale factors to all large functions, drops the outliers, and fits again. Returns false if the
// result cannot be trusted.
bool Drift::estimate(const RunTable& table) {
  double whole = 0, largest = 0;
  for (const RunTable::Function& function : table.functions) {
    whole += std::abs(pooled_mean(function.periods));
    largest = std::max(largest, pooled_mean(function.periods));
  }
  if (largest > kDominantShare * whole || t_test(table.totals).degrees == 0) return false;
  std::vector<std::size_t> candidates;
  double listed = 0;
  for (std::size_t index = 0; index < table.functions.size(); ++index) {
    const Series& periods = table.functions[index].periods;
    if (pooled_mean(periods) < kMinReferenceShare * whole) continue;
    if (std::min(mean_of(periods[kBase]), mean_of(periods[kNew])) <= 0) continue;
    candidates.push_back(index);
    listed += pooled_mean(periods);
  }
  if (!fit_scales(table, candidates)) return false;
  std::vector<std::size_t> references = without_outliers(table, candidates);

  // The largest outlier does not count against the rest, as one changed function is the usual case.
  double agreed = 0, largest_outlier = 0;
  for (const std::size_t index : candidates) {
    const double mean = pooled_mean(table.functions[index].periods);
    std::ranges::binary_search(references, index) ? agreed += mean
                                                  : largest_outlier = std::max(largest_outlier, mean);
  }
  if (agreed < kMinAgreeingShare * (listed - largest_outlier) || !fit_scales(table, references)) return false;

  // Drops the most influential reference that may have changed, as the fit would absorb part of its change.
  const auto influence = [&](std::size_t index) {
    const double t = abs_t(table.functions[index].periods);
    return t > kSuspectT ? weights_[index] * t : 0;
  };
  if (const auto suspect = std::ranges::max_element(references, {}, influence);
      influence(*suspect) > 0 && references.size() > kMinReferences) {
    references.erase(suspect);
    if (!fit_scales(table, references)) return false;
  }
  if (is_heterogeneous(table, candidates)) return false;
  // If the sides' factors differ by more than those within a side do, the references have really changed.
  const double p = t_test(scales_).p_greater();
  return p > kSlowdownP && 1 - p > kSpeedUpP;
}

// A run's scale factor is the weighted mean, over the references, of their period in it over their usual one.
bool Drift::fit_scales(const RunTable& table, Functions references) {
  if (references.size() < kMinReferences) return false;
  double sum = 0, sum_of_weights = 0;
  for (const std::size_t index : references) sum += pooled_mean(table.functions[index].periods);
  weights_.assign(table.functions.size(), 0);
  for (const std::size_t index : references) {
    weights_[index] = std::min(pooled_mean(table.functions[index].periods) / sum, kMaxReferenceWeight);
    sum_of_weights += weights_[index];
  }
  scales_ = table.zeros();
  for (const std::size_t index : references) {
    const Series& periods = table.functions[index].periods;
    weights_[index] /= sum_of_weights;
    add_to(scales_, periods, weights_[index] / pooled_mean(periods));
  }
  const double of_base = mean_of(scales_[kBase]);
  for (std::vector<double>& side : scales_) {
    if (std::ranges::min(side) <= 0) return false;
    for (double& scale : side) scale /= of_base;
  }
  fit_prior(table, references);
  return true;
}

// Estimates a prior for the functions' variances from the references (empirical Bayes), by the moments of
// their logarithms. Poisson sampling makes a variance proportional to its mean, so the prior is of that
// ratio, the dispersion. The closer the dispersions are, the more degrees of freedom the prior adds.
void Drift::fit_prior(const RunTable& table, Functions references) {
  std::vector<std::pair<double, double>> logs;
  for (const std::size_t index : references) {
    const TTest own = normalised_test(table.functions[index].periods);
    if (own.variance > 0) logs.emplace_back(std::log(own.variance / own.mean()), 1);
  }
  prior_degrees_ = 0;
  const auto degrees = static_cast<double>(t_test(table.totals).degrees);
  if (logs.size() < kMinReferences || degrees < 2) return;
  const double median = weighted_median(logs);
  double spread = 0;
  for (const auto& [log, weight] : logs)
    spread += (log - median) * (log - median) / static_cast<double>(logs.size());
  // The median of a sample variance is below the true one by this factor (Wilson and Hilferty).
  prior_dispersion_ = std::exp(median) / std::pow(1 - 2 / (9 * degrees), 3);
  // Sampling alone gives its logarithm a variance of about 2 / (degrees - 1). The rest is the prior's.
  prior_degrees_ = 2 / std::max(spread - 2 / (degrees - 1), 2 / kMaxPriorDegrees);
}

double Drift::abs_t(const Series& periods) const {
  const TTest test = moderated_test(periods);
  return test.standard_error() > 0 ? std::abs(test.difference()) / test.standard_error() : 0;
}

// Whether the functions differ between the sides by more than their noise, as they do when many have changed
// and some have not. It is a chi-squared test in its normal approximation, on the squares of winsorised t
// statistics. They are weighted by size, as large functions show it best, and the largest term is left out.
bool Drift::is_heterogeneous(const RunTable& table, Functions candidates) const {
  double excess = 0, squares = 0;
  std::pair<double, double> largest;  // Its excess, and its weight.
  for (const std::size_t index : candidates) {
    const Series& periods = table.functions[index].periods;
    const double weight = pooled_mean(periods);
    const double own = weight * (std::pow(std::min(abs_t(periods), kOutlierT), 2) - 1);
    excess += own;
    squares += weight * weight;
    largest = std::max(largest, {own, weight});
  }
  return excess - largest.first >
         kMaxHeterogeneity * std::sqrt(2 * (squares - largest.second * largest.second));
}

// The candidates whose ratio of new to base is near the weighted median of all their ratios.
std::vector<std::size_t> Drift::without_outliers(const RunTable& table, Functions candidates) const {
  std::vector<std::pair<double, double>> ratios;
  for (const std::size_t index : candidates) {
    const TTest own = normalised_test(table.functions[index].periods);
    ratios.emplace_back(own.new_mean / own.base_mean, weights_[index]);
  }
  const double median = weighted_median(ratios);
  std::vector<std::size_t> kept;
  for (const std::size_t index : candidates) {
    const TTest own = moderated_test(table.functions[index].periods);
    if (std::abs(own.new_mean - median * own.base_mean) <=
        kOutlierT * own.standard_error() + kRelativeEpsilon * own.mean())
      kept.push_back(index);
  }
  return kept;
}

// A side's mean is a ratio estimator, the sum of its periods over the sum of its scale factors, so that the
// means of functions add up as their periods do.
TTest Drift::normalised_test(const Series& periods) const {
  Series normalised = periods;
  for (const std::size_t side : {kBase, kNew}) {
    for (std::size_t run = 0; run < normalised[side].size(); ++run)
      normalised[side][run] /= scales_[side][run];
  }
  TTest test = t_test(normalised);
  test.base_mean = mean_of(periods[kBase]);
  test.new_mean = mean_of(periods[kNew]) / factor();
  return test;
}

// The shrinkage only raises a variance. A function that is noisier than the prior keeps its own variance, and
// gains fewer degrees of freedom.
TTest Drift::moderated_test(const Series& periods) const {
  TTest test = normalised_test(periods);
  const double prior = prior_dispersion_ * std::abs(test.mean());
  const auto degrees = static_cast<double>(test.degrees);
  if (prior_degrees_ > 0 && prior > 0) {
    test.degrees += static_cast<std::size_t>(prior_degrees_ * prior / std::max(prior, test.variance));
    test.variance = std::max(test.variance,
                             (degrees * test.variance + prior_degrees_ * prior) / (degrees + prior_degrees_));
  }
  return test;
}

}  // namespace PERFHIST_NAMESPACE::analysis
