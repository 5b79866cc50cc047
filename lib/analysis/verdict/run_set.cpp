#include "analysis/verdict/run_set.hpp"

#include <absl/cleanup/cleanup.h>

#include <algorithm>

#include "analysis/base/numbers.hpp"
#include "analysis/base/views.hpp"
#include "analysis/verdict/run_warnings.hpp"
#include "perfhist/merge.hpp"

namespace PERFHIST_NAMESPACE::analysis {

RunSet::RunSet(RunsOptions options) : options_(std::move(options)) {
  options_.view = view_by(std::move(options_.view), FrameKey::function);
  options_.view.by_name = options_.view.waits_in_callers = true;
}

void RunSet::add(const Profile& profile, std::size_t side) {
  if (profile.is_truncated)
    throw Failure(ErrorCode::truncated, profile.name + " is truncated, and would pass for a faster run");
  const ShownProfile run(profile, options_.event);
  // These can be made again, and would only add to the peak of memory.
  table_.reset();
  verdict_.reset();

  LineGains lines = lines_;
  absl::Cleanup undo = [this, before = reducer_.checkpoint()] { reducer_.roll_back(before); };
  reducer_.add(run, side, options_.view, [&](Evsel& event, const Hists& functions) {
    lines.add(event, functions, side, options_.view);
  });
  if (options_.new_evlist) add_to_sum(*run.evlist, side);  // It cannot be undone, so it comes last.
  std::move(undo).Cancel();
  lines_ = std::move(lines);
  audience_ = run.evlist->audience();
}

void RunSet::add_to_sum(const Evlist& run, std::size_t side) {
  if (std::optional<Evlist>& sum = sums_.at(side)) return must(merge(*sum, run));
  Evlist first = options_.new_evlist();
  must(merge(first, run));
  sums_.at(side) = std::move(first);
}

const RunTable& RunSet::table() { return table_ ? *table_ : table_.emplace(reducer_.table()); }

const Verdict& RunSet::verdict(const Criteria& criteria, const Warn& warn) {
  check_percentage(criteria.min_effect, "min_effect");
  check_percentage(criteria.alpha, "alpha");
  check_percentage(criteria.rule_out, "rule_out");
  const RunTable& runs = table();
  for (const std::string& warning : runs.pairing_warnings) warn(warning);
  if (!verdict_ || verdict_->criteria != criteria) {
    Verdict verdict = judge(runs, criteria);
    lines_.explain(verdict, runs);
    verdict_ = std::move(verdict);
  }
  warn_of_odd_runs(runs, audience_, warn);
  return *verdict_;
}

RunSet::Sums RunSet::sums() {
  const RunTable& runs = table();
  Sums sums{.view = options_.view};
  std::array<Events, 2> judged;
  for (const std::size_t side : {kBase, kNew}) {
    std::optional<Evlist>& sum = sums_.at(side);
    if (!sum) throw UsageError("for a page, set new_evlist in the options of create_runs");
    judged[side] = sums.sides.emplace_back(Profile{&*sum, runs.side_names[side]}).events;
    std::erase_if(judged[side],
                  [&](const Evsel* event) { return !runs.event_names[side].contains(event->name()); });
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
