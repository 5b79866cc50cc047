#include "analysis/verdict/doubts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::analysis {

void tell_doubts(const RunTable& table, const Warn& warn) {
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
      if (ratio > 0.5 && ratio < 2) continue;
      warn(
          fmt::format("{} run {} has {:.0f}% of the usual total, and so much noise can hide a regression; "
                      "record it again",
                      kSides.at(side), run + 1, 100 * ratio));
    }
    for (const auto& [dso, means] : objects) {
      if (means[1 - side] != 0 || means[side] <= mean_of(sorted) / 5) continue;
      warn(fmt::format(
          "{} is {:.0f}% of the {} runs and not in the others; if it has another name there, use --rename",
          dso, 100 * means[side] / mean_of(sorted), kSides.at(side)));
    }
  }
}

}  // namespace PERFHIST_NAMESPACE::analysis
