#include "analysis/timeline/spike_cause.hpp"

#include <algorithm>
#include <map>
#include <tuple>

namespace PERFHIST_NAMESPACE::timeline {
namespace {

/// Of the frames that are nearly as unusual as any, the outermost is where the program took another turn. If
/// that is the root, all of the stack is unusual, and the innermost of the program's own tells most.
std::uint32_t cause_among(const Activity& activity, const std::vector<std::uint32_t>& path,
                          const std::vector<double>& llrs) {
  constexpr double kNearlyAsUnusual = 0.9;  // A caller and its only callee differ by a few samples.
  const double least = kNearlyAsUnusual * *std::ranges::max_element(llrs);
  const bool is_root_unusual = llrs.back() >= least;
  const auto merit = [&](std::uint32_t at) {
    const KeyValue value = activity.value_of(path[at]);
    return std::tuple(llrs[at] >= least, !value.unknown, value.mode != Mode::kernel,
                      is_root_unusual ? ~at : at);
  };
  std::uint32_t cause = 0;
  for (std::uint32_t at = 1; at < path.size(); ++at) {
    if (merit(at) > merit(cause)) cause = at;
  }
  return cause;
}

}  // namespace

void find_cause(const SeriesSet& set, FoundSpike& spike) {
  struct PathSum {
    std::uint32_t row;  // One that has the path.
    double amount = 0;
  };
  const Activity& activity = set.activity();
  std::map<std::uint32_t, double> by_row;
  for (const std::uint32_t index : set.items(spike.segment))
    by_row[set.item(index).row] += static_cast<double>(set.item(index).period);
  std::vector<double> amounts(activity.nr_functions());
  std::map<std::vector<std::uint32_t>, PathSum> paths;
  for (const auto& [id, amount] : by_row) {
    const Activity::Row& row = activity.rows()[id];
    const std::span<const std::uint32_t> functions = activity.functions_of(row);
    for (const std::uint32_t function : functions) amounts[function] += amount;
    if (row.state != spike.state || std::ranges::find(functions, spike.function) == functions.end()) continue;
    std::vector<std::uint32_t> path;
    for (const LocationId location : row.path) path.push_back(activity.function_at(location));
    paths.try_emplace(std::move(path), PathSum{id}).first->second.amount += amount;
  }
  const auto& [path, hottest] = *std::ranges::max_element(paths, [&](const auto& a, const auto& b) {
    if (a.second.amount != b.second.amount) return a.second.amount < b.second.amount;
    return std::ranges::lexicographical_compare(
        b.first, a.first, [&](std::uint32_t x, std::uint32_t y) { return activity.comes_before(x, y); });
  });

  const std::vector<double> totals = set.totals_by_function(spike.segment.series);
  const auto usual_rate = [&](std::uint32_t function) {
    return (totals[function] - amounts[function]) / (set.duration() - spike.segment.length());
  };
  // A pseudocount of the spike over this keeps a small callee that is seen nowhere else from winning.
  constexpr double kPseudocountDivisor = 2000;
  std::vector<double> llrs;
  for (const std::uint32_t function : path) {
    const double expected =
        usual_rate(function) * spike.segment.length() + spike.amount / kPseudocountDivisor;
    llrs.push_back(amounts[function] > expected ? poisson_llr(amounts[function], expected) : 0);
  }
  spike.path = activity.rows()[hottest.row].path;
  spike.cause = cause_among(activity, path, llrs);
  spike.function = path[spike.cause];
  spike.amount = amounts[spike.function];
  spike.segment.usual_rate = usual_rate(spike.function);
}

}  // namespace PERFHIST_NAMESPACE::timeline
