#include "analysis/verdict/function_tests.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// With fewer reference functions, a change of one could not be told from drift.
constexpr std::size_t kMinReferences = 5;
/// Smaller functions have too few samples to serve as references.
constexpr double kMinReferenceShare = 0.002;
/// Caps a reference's share, so that no one function decides the drift.
constexpr double kMaxReferenceShare = 0.1;
/// Caps the prior's degrees of freedom, as the prior is itself estimated from few functions.
constexpr double kMaxPriorDegrees = 10;
/// The p-value below which the references have really changed.
constexpr double kRealChangeP = 0.01;
/// A median has about this many times the variance of a mean.
constexpr double kMedianVariance = 1.6;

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

/// Shrinks the variance of a test towards `prior`, but only upwards. A test that is noisier than the prior
/// keeps its own variance, and gains fewer degrees of freedom.
TTest moderated(TTest test, double prior, double prior_degrees) {
  if (prior <= 0 || prior_degrees <= 0 || test.degrees == 0) return test;
  const double own = test.error * test.error, degrees = static_cast<double>(test.degrees);
  const double variance = std::max(own, (degrees * own + prior_degrees * prior) / (degrees + prior_degrees));
  test.degrees += static_cast<std::size_t>(prior_degrees * prior / std::max(prior, own));
  test.log_error = own > 0 ? test.log_error * std::sqrt(variance / own) : INFINITY;
  test.error = std::sqrt(variance);
  return test;
}

}  // namespace

FunctionTests::FunctionTests(const RunTable& table, const TrimmedRuns& runs)
    : runs_(runs), total_(runs.test(table.totals)) {
  std::vector<const Series*> references;
  for (const RunTable::Function& function : table.functions) {
    if (std::min(runs.mean(function.periods, kBase), runs.mean(function.periods, kNew)) >
        kMinReferenceShare * std::abs(total_.mean()))
      references.push_back(&function.periods);
  }
  if (references.size() < kMinReferences || total_.degrees < 2 || !std::isfinite(total_.log_error)) return;
  fit_prior(references);
  find_drift(references);
}

// By the moments of the variances' logarithms. Poisson sampling makes a variance proportional to its mean, so
// the prior is of that ratio, the dispersion. The closer the dispersions are, the more degrees of freedom it
// adds.
void FunctionTests::fit_prior(std::span<const Series* const> references) {
  std::vector<std::pair<double, double>> logs;
  for (const Series* periods : references) {
    const double mean = (runs_.mean(*periods, kBase) + runs_.mean(*periods, kNew)) / 2;
    if (const double variance = runs_.variance_of_share(*periods); variance > 0)
      logs.emplace_back(std::log(variance / mean), 1);
  }
  if (logs.size() < kMinReferences) return;
  const double median = weighted_median(logs), degrees = static_cast<double>(runs_.degrees());
  double spread = 0;
  for (const auto& [log, weight] : logs)
    spread += (log - median) * (log - median) / static_cast<double>(logs.size());
  // The median of a sample variance is below the true one by this factor (Wilson and Hilferty).
  dispersion_ = std::exp(median) / std::pow(1 - 2 / (9 * degrees), 3);
  // Sampling alone gives its logarithm a variance of about 2 / (degrees - 1). The rest is the prior's.
  prior_degrees_ = 2 / std::max(spread - 2 / (degrees - 1), 2 / kMaxPriorDegrees);
}

void FunctionTests::find_drift(std::span<const Series* const> references) {
  std::vector<std::pair<double, double>> ratios;
  for (const Series* periods : references) {
    const double base = runs_.mean(*periods, kBase);
    ratios.emplace_back(runs_.mean(*periods, kNew) / base,
                        std::min(base / total_.base_mean, kMaxReferenceShare));
  }
  const double ratio = weighted_median(std::move(ratios));
  const double p = TTest{1, ratio, total_.log_error, total_.log_error, total_.degrees}.p_greater();
  has_drift_ = std::min(p, 1 - p) > kRealChangeP;
  drift_ = has_drift_ ? ratio : 1;
}

double FunctionTests::sampling_variance(double base_mean, double new_mean) const {
  return dispersion_ * (std::abs(base_mean) / static_cast<double>(runs_.kept(kBase).size()) +
                        std::abs(new_mean) / static_cast<double>(runs_.kept(kNew).size()));
}

// The other functions say nothing more about the machine's part of the variance, so the prior counts only as
// far as sampling is the cause.
TTest FunctionTests::absolute(const Series& periods) const {
  const TTest own = runs_.test(periods);
  const double sampling = sampling_variance(own.base_mean, own.new_mean);
  if (sampling == 0) return own;
  const double prior = sampling + std::abs(own.base_mean * own.new_mean) * std::pow(total_.log_error, 2);
  return moderated(own, prior, prior_degrees_ * std::pow(sampling / prior, 2));
}

TTest FunctionTests::relative(const Series& periods) const {
  if (!has_drift_) return absolute(periods);
  TTest test{runs_.mean(periods, kBase), runs_.mean(periods, kNew) / drift_};
  const double of_runs =
      1 / static_cast<double>(runs_.kept(kBase).size()) + 1 / static_cast<double>(runs_.kept(kNew).size());
  // A share moves by less than its function does, as the function is in the total too.
  const double rest = std::max(1 - test.mean() / total_.mean(), kMinReferenceShare);
  test.error = std::sqrt(runs_.variance_of_share(periods) * of_runs) / rest;
  test.degrees = runs_.degrees();
  test = moderated(test, sampling_variance(test.base_mean, test.new_mean), prior_degrees_);
  const double of_drift = (kMedianVariance - 1) * dispersion_ * of_runs / (rest * total_.mean());
  test.error = std::hypot(test.error, test.mean() * std::sqrt(of_drift));
  return test;
}

}  // namespace PERFHIST_NAMESPACE::analysis
