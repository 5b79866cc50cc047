#include "analysis/verdict/run_set.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "analysis/base/numbers.hpp"
#include "analysis/base/views.hpp"
#include "analysis/verdict/looks.hpp"
#include "analysis/verdict/run_warnings.hpp"

namespace PERFHIST_NAMESPACE::analysis {

RunSet::RunSet(RunsOptions options) : options_(std::move(options)) {
  options_.view = view_by(std::move(options_.view), FrameKey::function);
  options_.view.by_name = options_.view.waits_in_callers = true;
}

void RunSet::add(const Profile& profile, std::size_t side, const RunCosts& costs) {
  if (profile.view) throw UsageError("a verdict takes the view of the options, and none of a run's own");
  ShownProfile run(profile, options_.event);
  if (run.is_truncated)
    throw Failure(ErrorCode::truncated, profile.name + " is truncated, and would pass for a faster run");
  // A program that mostly sleeps may have no sample, and its costs still tell.
  if (run.events.empty() && costs.elapsed != 0 && run.evlist->nr_evsels() != 0)
    run.events.push_back(&run.evlist->evsel(0));
  // These can be made again, and would only add to the peak of memory.
  table_.reset();
  verdict_.reset();

  LineGains lines;
  absl::Cleanup undo = [this, before = reducer_.checkpoint()] { reducer_.roll_back(before); };
  reducer_.add(run, side, costs, options_.view, [&](Evsel& event, const Hists& functions) {
    lines.add(event, functions, side, options_.view);
  });
  lines_.reserve(lines_.size() + 1);
  if (options_.new_evlist) {  // It cannot be undone, so it comes last.
    std::optional<RunSums>& sums = sums_.at(side);
    if (!sums || reducer_.nr_runs(side) == 1) sums.emplace(options_.new_evlist(), options_.new_evlist());
    sums.value().add(*run.evlist);
  }
  std::move(undo).Cancel();
  if (!lines.empty()) lines_.push_back(std::move(lines));
  audience_ = run.evlist->audience();
}

void RunSet::add_waits(const Profile& profile, std::size_t side) {
  waits_.add(ShownProfile(profile), side, options_.view);
  verdict_.reset();
}

const RunTable& RunSet::table() {
  if (!table_) table_.emplace(reducer_.table()).has_filters = !options_.view.filters.empty();
  return table_.value();
}

const Verdict& RunSet::verdict(const Criteria& criteria) {
  check_percentage(criteria.min_effect, "min_effect");
  check_percentage(criteria.alpha, "alpha");
  check_percentage(criteria.rule_out, "rule_out");
  if (!verdict_ || verdict_->criteria != criteria) {
    Verdict verdict = judge(table(), criteria);
    LineGains::explain(lines_, verdict, table());
    waits_.explain(verdict);
    verdict_ = std::move(verdict);
  }
  return *verdict_;
}

Judgement RunSet::judgement(const Criteria& criteria) {
  const std::size_t nr_runs = std::min(reducer_.nr_runs(kBase), reducer_.nr_runs(kNew));
  if (const Look look = look_at(nr_runs, criteria.stopping); look.nr_runs > nr_runs)
    return {Outcome::too_little_evidence, look.nr_runs - nr_runs};
  const Verdict& found = verdict(criteria);
  return {found.outcome(), found.outcome() == Outcome::too_little_evidence ? found.nr_more_runs : 0,
          found.gain_of_waiting() != 0 && !waits_.has_both_sides()};
}

void RunSet::warn_of_runs(const Warn& warn) {
  for (const std::string& warning : table().warnings) warn(warning);
  warn_of_odd_runs(table(), audience_, warn);
}

RunSet::Sums RunSet::sums(const Verdict& verdict) {
  const RunTable& runs = table();
  Sums sums{.view = options_.view};
  std::array<Events, 2> judged;
  for (const std::size_t side : {kBase, kNew}) {
    std::optional<RunSums>& sum = sums_.at(side);
    if (!sum) throw UsageError("for a page, set new_evlist in the options of create_runs");
    std::vector<std::size_t> numbers;
    for (const std::size_t run : verdict.kept_runs[side]) numbers.push_back(runs.run_numbers[side][run]);
    judged[side] = sum->sum(numbers, runs.event_names[side], runs.unit);
    sums.sides.emplace_back(Profile{&sum->evlist(), runs.side_names[side]});
  }
  // The kinds of core of a hybrid CPU stay apart.
  for (Evsel* before : judged[kBase]) {
    for (Evsel* after : judged[kNew]) {
      if (before->name() == after->name()) sums.events.push_back({before, after});
    }
  }
  if (sums.events.empty()) sums.events.push_back({judged[kBase].at(0), judged[kNew].at(0)});
  std::ranges::sort(sums.events, std::greater(), [](const EventSet& set) {
    return std::pair(set[kNew]->total().period, set[kNew]->index());
  });
  pair_frames(sums.view, sums.events[0]);
  return sums;
}

}  // namespace PERFHIST_NAMESPACE::analysis
