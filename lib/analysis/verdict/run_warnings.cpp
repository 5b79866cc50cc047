#include "analysis/verdict/run_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::analysis {

void warn_of_odd_runs(const RunTable& table, Audience audience, const Warn& warn) {
  // Slow runs are trimmed, but noise seldom takes a run's total this many times below the median.
  constexpr double kOutlierFactor = 2;
  // A smaller object than the total over this may well be new or gone, and not renamed.
  constexpr double kLargeObjectDivisor = 5;
  constexpr std::array kSides = {"base", "new"};
  std::map<std::string_view, std::array<double, 2>> objects;
  for (const RunTable::Function& function : table.functions) {
    for (const std::size_t side : {kBase, kNew})
      objects[function.name.dso][side] += mean_of(function.periods[side]);
  }
  for (const std::size_t side : {kBase, kNew}) {
    std::vector<double> sorted = table.totals[side];
    std::ranges::sort(sorted);
    const double median = sorted[sorted.size() / 2];
    for (std::size_t run = 0; run < sorted.size() && median > 0; ++run) {
      const double ratio = table.totals[side][run] / median;
      if (ratio > 1 / kOutlierFactor || table.has_costs()) continue;
      warn(
          fmt::format("{} run {} has {:.0f}% of the usual total, so it seems to have done less work; "
                      "record it again",
                      kSides.at(side), table.run_numbers[side][run] + 1, 100 * ratio));
    }
    for (const auto& [dso, means] : objects) {
      if (means[1 - side] != 0 || means[side] <= mean_of(sorted) / kLargeObjectDivisor) continue;
      warn(fmt::format("{} is {:.0f}% of the {} runs and not in the others; if it has another name there, {}",
                       dso, 100 * means[side] / mean_of(sorted), kSides.at(side),
                       audience == Audience::command ? "use --rename" : "give it one in the view's aliases"));
    }
  }
}

}  // namespace PERFHIST_NAMESPACE::analysis
