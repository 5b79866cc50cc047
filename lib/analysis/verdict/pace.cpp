#include "analysis/verdict/pace.hpp"

#include <algorithm>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

constexpr std::size_t kLeastBulk = 5;
constexpr double kLeastShare = 0.002;  // Smaller functions have too few samples to tell a pace.
constexpr double kLargestWeight = 0.2;
constexpr double kMostBorrowedFreedom = 10;
constexpr double kErrorsToDisagree = 3, kErrorsToSuspect = 1.5;
constexpr double kMostScatter = 2;  // In standard deviations.
/// A bulk that is wrongly taken for slower only hides a gain. One wrongly taken for faster makes false ones.
constexpr double kLeastChanceOfSlower = 0.005, kLeastChanceOfFaster = 0.015;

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

Pace::Pace(const RunTable& table) {
  if (find(table)) {
    is_known_ = true;
    return;
  }
  by_run_ = {std::vector(table.totals[kBase].size(), 1.0), std::vector(table.totals[kNew].size(), 1.0)};
  weights_.assign(table.functions.size(), 0);
  borrowed_freedom_ = 0;
}

bool Pace::find(const RunTable& table) {
  double whole = 0, largest = 0;
  for (const RunTable::Function& function : table.functions) {
    whole += std::abs(pooled_mean(function.periods));
    largest = std::max(largest, pooled_mean(function.periods));
  }
  // Beside one function that is most of the profile, a change of all the rest would pass for its own.
  if (largest > whole / 2 || t_test(table.totals).freedom == 0) return false;
  std::vector<std::size_t> candidates;
  double listed = 0;
  for (std::size_t index = 0; index < table.functions.size(); ++index) {
    const Series& periods = table.functions[index].periods;
    if (pooled_mean(periods) < kLeastShare * whole) continue;
    if (std::min(mean_of(periods[kBase]), mean_of(periods[kNew])) <= 0) continue;
    candidates.push_back(index);
    listed += pooled_mean(periods);
  }
  if (!follow(table, candidates)) return false;
  std::vector<std::size_t> bulk = agreeing(table, candidates);

  // One function may change as it likes. If a quarter of the others do too, it is not known which moved.
  double agreed = 0, largest_change = 0;
  for (const std::size_t index : candidates) {
    const double mean = pooled_mean(table.functions[index].periods);
    std::ranges::binary_search(bulk, index) ? agreed += mean
                                            : largest_change = std::max(largest_change, mean);
  }
  if (agreed < 0.75 * (listed - largest_change) || !follow(table, bulk)) return false;
  // A heavy function that may have changed would lose a part of its change to the pace.
  const auto pull = [&](std::size_t index) {
    const double errors = errors_apart(table.functions[index].periods);
    return errors > kErrorsToSuspect ? weights_[index] * errors : 0;
  };
  if (const auto suspect = std::ranges::max_element(bulk, {}, pull);
      pull(*suspect) > 0 && bulk.size() > kLeastBulk) {
    bulk.erase(suspect);
    if (!follow(table, bulk)) return false;
  }
  if (is_scattered(table, candidates)) return false;
  // If the sides differ by more than runs of one side do, the bulk has really changed.
  const double p = t_test(by_run_).p_greater();
  return p > kLeastChanceOfSlower && 1 - p > kLeastChanceOfFaster;
}

bool Pace::follow(const RunTable& table, std::span<const std::size_t> bulk) {
  if (bulk.size() < kLeastBulk) return false;
  double sum = 0, sum_of_weights = 0;
  for (const std::size_t index : bulk) sum += pooled_mean(table.functions[index].periods);
  weights_.assign(table.functions.size(), 0);
  for (const std::size_t index : bulk)
    sum_of_weights += weights_[index] =
        std::min(pooled_mean(table.functions[index].periods) / sum, kLargestWeight);
  by_run_ = table.zeros();
  for (const std::size_t index : bulk) {
    const Series& periods = table.functions[index].periods;
    add_to(by_run_, periods, (weights_[index] /= sum_of_weights) / pooled_mean(periods));
  }
  const double of_base = mean_of(by_run_[kBase]);
  for (std::vector<double>& side : by_run_) {
    if (std::ranges::min(side) <= 0) return false;
    for (double& pace : side) pace /= of_base;
  }
  learn_variance(table, bulk);
  return true;
}

// Counting alone would give each function a variance in proportion to its period. The more the functions keep
// to one such proportion, the more freedom it lends.
void Pace::learn_variance(const RunTable& table, std::span<const std::size_t> bulk) {
  std::vector<std::pair<double, double>> logs;
  for (const std::size_t index : bulk) {
    const TTest own = own_test(table.functions[index].periods);
    if (own.variance > 0) logs.emplace_back(std::log(own.variance / own.mean()), 1);
  }
  borrowed_freedom_ = 0;
  const auto freedom = static_cast<double>(t_test(table.totals).freedom);
  if (logs.size() < kLeastBulk || freedom < 2) return;
  const double middle = weighted_median(logs);
  double spread = 0;
  for (const auto& [log, weight] : logs)
    spread += (log - middle) * (log - middle) / static_cast<double>(logs.size());
  // With f degrees of freedom, the log of an estimated variance varies by about 2 / (f - 1), and its median
  // is low by the cube below.
  variance_per_period_ = std::exp(middle) / std::pow(1 - 2 / (9 * freedom), 3);
  borrowed_freedom_ = 2 / std::max(spread - 2 / (freedom - 1), 2 / kMostBorrowedFreedom);
}

double Pace::errors_apart(const Series& periods) const {
  const TTest own = test(periods);
  return own.error() > 0 ? std::abs(own.difference()) / own.error() : 0;
}

// Whether, but for the one that stands out most, the functions differ between the sides by more than their
// noise. That is how it looks when many have changed and some have not. Large functions show it best.
bool Pace::is_scattered(const RunTable& table, std::span<const std::size_t> candidates) const {
  double excess = 0, squares = 0;
  std::pair<double, double> largest;  // Its excess, and its weight.
  for (const std::size_t index : candidates) {
    const Series& periods = table.functions[index].periods;
    const double weight = pooled_mean(periods);
    const double own = weight * (std::pow(std::min(errors_apart(periods), kErrorsToDisagree), 2) - 1);
    excess += own;
    squares += weight * weight;
    largest = std::max(largest, {own, weight});
  }
  return excess - largest.first > kMostScatter * std::sqrt(2 * (squares - largest.second * largest.second));
}

std::vector<std::size_t> Pace::agreeing(const RunTable& table,
                                        std::span<const std::size_t> candidates) const {
  std::vector<std::pair<double, double>> ratios;
  for (const std::size_t index : candidates) {
    const TTest own = own_test(table.functions[index].periods);
    ratios.emplace_back(own.new_mean / own.base_mean, weights_[index]);
  }
  const double usual = weighted_median(ratios);
  std::vector<std::size_t> bulk;
  for (const std::size_t index : candidates) {
    const TTest own = test(table.functions[index].periods);
    // The last term allows for rounding, where runs are the same to the sample.
    if (std::abs(own.new_mean - usual * own.base_mean) <= kErrorsToDisagree * own.error() + 1e-9 * own.mean())
      bulk.push_back(index);
  }
  return bulk;
}

// A side's mean is its sum over the sum of its paces, so that the means of functions add up as their periods
// do.
TTest Pace::own_test(const Series& periods) const {
  Series paced = periods;
  for (const std::size_t side : {kBase, kNew}) {
    for (std::size_t run = 0; run < paced[side].size(); ++run) paced[side][run] /= by_run_[side][run];
  }
  TTest test = t_test(paced);
  test.base_mean = mean_of(periods[kBase]);
  test.new_mean = mean_of(periods[kNew]) / of_new_runs();
  return test;
}

// A function that seems noisier than the rest is believed, and borrows less.
TTest Pace::test(const Series& periods) const {
  TTest test = own_test(periods);
  const double usual = variance_per_period_ * std::abs(test.mean());
  const auto freedom = static_cast<double>(test.freedom);
  if (borrowed_freedom_ > 0 && usual > 0) {
    test.freedom += static_cast<std::size_t>(borrowed_freedom_ * usual / std::max(usual, test.variance));
    test.variance = std::max(
        test.variance, (freedom * test.variance + borrowed_freedom_ * usual) / (freedom + borrowed_freedom_));
  }
  return test;
}

}  // namespace PERFHIST_NAMESPACE::analysis
