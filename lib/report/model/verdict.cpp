#include "report/model/verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "report/model/comparison.hpp"

namespace PERFHIST_NAMESPACE::report {
namespace {

/// Tests what `figure(run)` gives for each run.
TTest test_runs(const Verdict& verdict, const std::function<std::int64_t(std::uint32_t run)>& figure) {
  std::vector<double> values(verdict.nr_base_runs + verdict.nr_new_runs);
  for (std::uint32_t run = 0; run < values.size(); ++run) values[run] = static_cast<double>(figure(run));
  return t_test(std::span(values).first(verdict.nr_base_runs), std::span(values).last(verdict.nr_new_runs));
}

/// Throws if a binary has symbols on one side only, because each of its functions would look like a change.
void refuse_lost_symbols(const Finding& unknown, const Verdict& verdict, const Diff<Hists>& diff) {
  TTest named;
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry) {
    const auto [hists, index] = diff.source(entry);
    if (hists.key(index, 0).text != unknown.dso || hists.key(index, 1).text == unknown.function) continue;
    const TTest test = test_runs(verdict, [&](std::uint32_t run) { return diff.value(entry, run).period; });
    named.base_mean += test.base_mean;
    named.new_mean += test.new_mean;
  }
  const bool in_base =
      named.base_mean < unknown.test.base_mean / 10 && named.new_mean > unknown.test.new_mean;
  const bool in_new = named.new_mean < unknown.test.new_mean / 10 && named.base_mean > unknown.test.base_mean;
  if (!in_base && !in_new) return;
  throw Failure(PH_ERR_NOT_KEPT,
                unknown.dso + " has no symbols in the " + (in_base ? "base" : "new") +
                    " runs, so its functions cannot be paired; keep each build's binary, or export "
                    "each run as pprof before you rebuild");
}

/// Among the call paths that end in the finding's function, finds the one whose mean period grew most.
void find_path(Finding& finding, const Verdict& verdict, std::span<Profile> runs, const EventSet& events,
               ph_view_opts view) {
  constexpr std::uint32_t kMostPaths = 10'000;
  std::vector<ph_filter> filters(view.filters, view.filters + view.nr_filters);
  if (finding.function != "[unknown]")
    filters = narrowed(filters,
                       {.sz = sizeof(ph_filter), .text = finding.function.c_str(), .kind = PH_FILTER_SYMBOL});
  view.filters = filters.data();
  view.nr_filters = filters.size();

  std::vector<EvlistStreams> owners;
  std::vector<EvselStreams> sides;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    sides.push_back(owners.emplace_back(runs[run].evlist, kMostPaths, view).entry(events[run].index));
  }
  const Diff<EvselStreams> diff(std::move(sides), ph_evsel_streams__create_diff);
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry) {
    double gain = 0;
    for (std::uint32_t run = 0; run < runs.size(); ++run) {
      const auto period = static_cast<double>(diff.value(entry, run).period);
      gain += run < verdict.nr_base_runs ? -period / static_cast<double>(verdict.nr_base_runs)
                                         : period / static_cast<double>(verdict.nr_new_runs);
    }
    const auto [streams, index] = diff.source(entry);
    const ph_frame leaf = shown_by_name(streams.frame(index, 0));
    if (gain <= finding.path_gain || leaf.dso != finding.dso || leaf.function != finding.function) continue;
    finding.path_gain = gain;
    finding.path.clear();
    for (std::uint32_t depth = streams.stream(index).nr_frames; depth-- > 0;) {
      const ph_frame frame = shown_by_name(streams.frame(index, depth));
      finding.path.push_back({frame.function, frame.dso});
    }
  }
}

}  // namespace

bool Verdict::has_regression() const {
  return std::ranges::count(findings, Finding::Change::kRegression, &Finding::change) > 0;
}

Verdict judge(std::span<Profile> runs, const EventSet& events, std::size_t nr_base_runs,
              const ViewSettings& settings, const Criteria& criteria) {
  for (const Profile& run : runs) {
    if (run.is_truncated)
      throw Failure(PH_ERR_TRUNCATED, run.name + " is truncated, and would pass for a faster run");
  }
  if (std::ranges::any_of(events, [](const Event& event) { return event.info.scale != 1; }))
    throw Failure(PH_ERR_INVALID, "a verdict needs whole runs, not evlists that have decayed");
  Verdict verdict{
      events[0].info.name,  events[0].info.unit, nr_base_runs, runs.size() - nr_base_runs, 0, criteria,
      lost_samples_of(runs)};
  const ph_view_opts view = settings.opts(PH_BY_FUNCTION, recorded_by(events));
  std::vector<Hists> sides;
  for (const Event& event : events)
    sides.emplace_back(event.evsel,
                       ph_hists_opts{.sz = sizeof(ph_hists_opts), .sort = "dso,symbol", .view = &view});
  const Diff<Hists> diff(std::move(sides), ph_hists__create_diff, nullptr);
  verdict.total = test_runs(verdict, [&](std::uint32_t run) { return diff.side(run).info().base; });

  const double least = verdict.total.base_mean * criteria.least_effect / 100;
  for (std::uint32_t entry = 0; entry < diff.size(); ++entry) {
    const TTest test = test_runs(verdict, [&](std::uint32_t run) { return diff.value(entry, run).period; });
    if (std::max(std::abs(test.base_mean), std::abs(test.new_mean)) >= least) ++verdict.nr_tested;
    if (test.difference() == 0 || std::abs(test.difference()) < least) continue;
    const auto [hists, index] = diff.source(entry);
    verdict.findings.push_back({hists.key(index, 0).text, hists.key(index, 1).text, test});
  }
  if (diff.size() == 0) throw Failure(PH_ERR_NOT_KEPT, "the filters leave no function to compare");

  for (Finding& finding : verdict.findings) {
    if (finding.function == "[unknown]") refuse_lost_symbols(finding, verdict, diff);
    const bool gained = finding.test.difference() > 0;
    const double p = gained ? finding.test.p_greater : 1 - finding.test.p_greater;
    finding.adjusted_p = std::min(1.0, p * static_cast<double>(std::max<std::size_t>(1, verdict.nr_tested)));
    if (!verdict.has_evidence() || 100 * finding.adjusted_p > criteria.alpha) continue;
    finding.change = gained ? Finding::Change::kRegression : Finding::Change::kImprovement;
    if (gained) find_path(finding, verdict, runs, events, view);
  }
  const auto rank = [](const Finding& f) {
    return std::tuple(f.change, -std::abs(f.test.difference()), std::string_view(f.dso),
                      std::string_view(f.function));
  };
  std::ranges::sort(verdict.findings, {}, rank);
  return verdict;
}

const char* change_name(const Verdict& verdict, const Finding& finding) {
  constexpr std::array kChanges = {"regression", "improvement", "noise"};
  return verdict.has_evidence() ? kChanges.at(static_cast<std::size_t>(finding.change)) : "unknown";
}

}  // namespace PERFHIST_NAMESPACE::report
