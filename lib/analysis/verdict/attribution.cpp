#include "analysis/verdict/attribution.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// An object, a caller or a few functions explain a gain if they have this part of it.
constexpr double kMostOfTheGain = 0.7;
/// Its share of the gain must exceed its share of the base by this, or `main` would explain every gain.
constexpr double kMinExcess = 0.25;
/// A later candidate must be better by this, so that noise does not decide between two that are as good.
constexpr double kTieMargin = 0.01;
/// With more regressions than this, their names no longer say where the gain is.
constexpr std::size_t kFewFunctions = 3;
/// A gain is even if functions with this part of the base each gained their proportional share of it, to
/// within the second part of that share.
constexpr double kEvenPart = 2.0 / 3, kEvenTolerance = 0.5;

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

Attribution attribute_total(const RunTable& table, const TrimmedRuns& runs, const Verdict& verdict) {
  using Kind = Attribution::Kind;
  const TTest& total = verdict.shown_total.test;
  Attribution best;
  double best_excess = kMinExcess;

  const auto consider = [&](Kind kind, const FunctionName& name, const Means& means) {
    const double part = (means[kNew] - means[kBase]) / total.difference();
    const double excess = std::min(part, 1.0) - (total.base_mean != 0 ? means[kBase] / total.base_mean : 0);
    // A caller that is new may only have been inlined before.
    if (part < kMostOfTheGain || excess <= best_excess || (kind == Kind::kCaller && means[kBase] == 0))
      return;
    best = {kind, name};
    best_excess = excess + kTieMargin;
  };

  std::map<std::string_view, Means> objects;
  double even = 0;  // The part of the base that gained about as much as the whole.
  for (const RunTable::Function& function : table.functions) {
    const Means means{runs.mean(function.periods, kBase), runs.mean(function.periods, kNew)};
    for (const std::size_t side : {kBase, kNew}) objects[function.name.dso][side] += means[side];
    const double fair_gain = total.difference() * means[kBase] / total.base_mean;
    if (std::abs(means[kNew] - means[kBase] - fair_gain) <= kEvenTolerance * fair_gain) even += means[kBase];
  }
  for (const auto& [dso, means] : objects) consider(Kind::kObject, {{}, std::string(dso)}, means);
  const std::vector<Means> callers = totals_by_frame(table);
  for (std::size_t frame = 0; frame < callers.size(); ++frame)
    consider(Kind::kCaller, table.frames[frame], callers[frame]);

  double named = 0;
  for (const Finding& finding :
       std::span(verdict.findings).first(std::min(kFewFunctions, verdict.findings.size())))
    named += finding.change == Finding::Change::kRegression ? finding.test.difference() - finding.moved : 0;
  if (named >= kMostOfTheGain * total.difference()) return {Kind::kFunctions};
  if (best.kind != Kind::kMany) return best;
  return {even >= kEvenPart * total.base_mean ? Kind::kEven : Kind::kMany};
}

void find_path(const RunTable& table, std::size_t function, Finding& finding) {
  std::map<std::vector<std::uint32_t>, double> gains;
  for (const std::size_t side : {kBase, kNew}) {
    for (const RunTable::Path& path : table.paths[side]) {
      if (path.function == function) gains[path.frames] += path.gain(side, 1);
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
