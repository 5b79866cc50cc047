#include "analysis/verdict/whereabouts.hpp"

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// A place holds the gain if it has this part of it, and this much more of it than of the base.
constexpr double kMostOfTheGain = 0.7, kLeastExcess = 0.25;

using Means = std::array<double, 2>;

std::vector<Means> totals_by_frame(const RunTable& table) {
  std::vector<Means> totals(table.frames.size());
  std::vector<const RunTable::Path*> latest(table.frames.size());
  for (const std::size_t side : {kBase, kNew}) {
    for (const RunTable::Path& path : table.paths[side]) {
      for (const std::uint32_t frame : path.frames) {
        if (std::exchange(latest[frame], &path) != &path) totals[frame][side] += path.period;
      }
    }
  }
  return totals;
}

}  // namespace

Whereabouts find_whereabouts(const RunTable& table, const Verdict& verdict) {
  using Kind = Whereabouts::Kind;
  const TTest& total = verdict.shown_total;
  Whereabouts best;
  double best_excess = kLeastExcess;
  // Of two that are as good, the first stays.
  const auto consider = [&](Kind kind, const FunctionName& name, const Means& means) {
    const double part = (means[kNew] - means[kBase]) / total.difference();
    const double excess = std::min(part, 1.0) - (total.base_mean != 0 ? means[kBase] / total.base_mean : 0);
    // A caller that is new may only have been inlined before.
    if (part < kMostOfTheGain || excess <= best_excess || (kind == Kind::kCaller && means[kBase] == 0))
      return;
    best = {kind, name};
    best_excess = excess + 0.01;
  };

  std::map<std::string_view, Means> objects;
  double even = 0;  // The part of the base that gained about as much as the whole.
  for (const RunTable::Function& function : table.functions) {
    const Means means{mean_of(function.periods[kBase]), mean_of(function.periods[kNew])};
    for (const std::size_t side : {kBase, kNew}) objects[function.name.dso][side] += means[side];
    const double fair_gain = total.difference() * means[kBase] / total.base_mean;
    if (std::abs(means[kNew] - means[kBase] - fair_gain) <= fair_gain / 2) even += means[kBase];
  }
  for (const auto& [dso, means] : objects) consider(Kind::kObject, {{}, std::string(dso)}, means);
  const std::vector<Means> callers = totals_by_frame(table);
  for (std::size_t frame = 0; frame < callers.size(); ++frame)
    consider(Kind::kCaller, table.frames[frame], callers[frame]);

  constexpr std::size_t kFew = 3;
  double named = 0;
  for (const Finding& finding : std::span(verdict.findings).first(std::min(kFew, verdict.findings.size())))
    named += finding.change == Finding::Change::kRegression ? finding.test.difference() - finding.moved : 0;
  if (named >= kMostOfTheGain * total.difference()) return {Kind::kFunctions};
  if (best.kind != Kind::kMany) return best;
  return {even >= 2 * total.base_mean / 3 ? Kind::kEven : Kind::kMany};
}

void find_path(const RunTable& table, std::size_t function, double pace, Finding& finding) {
  std::map<std::vector<std::uint32_t>, double> gains;
  for (const std::size_t side : {kBase, kNew}) {
    for (const RunTable::Path& path : table.paths[side]) {
      if (path.function == function) gains[path.frames] += side == kNew ? path.period / pace : -path.period;
    }
  }
  const auto most = std::ranges::max_element(gains, {}, [](const auto& path) { return path.second; });
  if (most == gains.end() || most->second <= 0) {
    finding.path_gain = finding.test.difference();
    finding.path = {finding.name};
    return;
  }
  finding.path_gain = most->second;
  for (const std::uint32_t frame : most->first) finding.path.push_back(table.frames[frame]);
}

}  // namespace PERFHIST_NAMESPACE::analysis
