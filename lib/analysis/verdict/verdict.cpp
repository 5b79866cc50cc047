#include "analysis/verdict/verdict.hpp"

#include <algorithm>

#include "analysis/base/errors.hpp"
#include "analysis/verdict/attribution.hpp"
#include "analysis/verdict/findings.hpp"
#include "analysis/verdict/looks.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// The weight of the totals in a weighted Bonferroni correction. The functions have the rest.
constexpr double kAlphaOfTotals = 0.4;
constexpr double kTailOf95Percent = 0.025;
/// With margins of this part of the limit to rule out, an unchanged build passes about 4 times in 5.
constexpr double kMarginForPower = 0.7;
/// Keeps the estimate within a 32-bit integer.
constexpr double kMaxMoreRuns = 1e9;
/// For each run. Fewer cannot bound a change in any reasonable time.
constexpr double kFewSamples = 50;

class Judge {
 public:
  Judge(const RunTable& table, const Criteria& criteria)
      : table_(table),
        runs_(table.totals, table.is_interleaved),
        nr_runs_(std::min(table.nr_runs(kBase), table.nr_runs(kNew))),
        look_(look_at(nr_runs_, criteria.stopping)),
        // The costs are those of the whole run, which filters say is not the question.
        judges_costs_(table.has_costs() && !table.has_filters),
        verdict_{.event = table.event,
                 .unit = table.unit,
                 .nr_base_runs = table.nr_runs(kBase),
                 .nr_new_runs = table.nr_runs(kNew),
                 .nr_unsound_runs = table.nr_unsound_runs,
                 .kept_runs = {runs_.kept(kBase), runs_.kept(kNew)},
                 .is_paired = runs_.is_paired(),
                 .criteria = criteria,
                 .lost_samples = table.lost_samples,
                 .is_user_only = table.is_user_only,
                 .judges_costs = judges_costs_,
                 .has_few_samples = judges_costs_ && table.samples_cpu && table.mean_count < kFewSamples,
                 .doubt = nr_runs_ < kMinRuns        ? Doubt::kFewRuns
                          : table.has_unsound_runs   ? Doubt::kUnsoundRuns
                          : nr_runs_ < look_.nr_runs ? Doubt::kBetweenLooks
                                                     : Doubt::kNone} {}

  Verdict judge() {
    judge_samples();
    if (table_.has_costs()) judge_costs();
    if (verdict_.doubt == Doubt::kNone) verdict_.doubt = find_doubt();
    verdict_.nr_more_runs = count_more_runs();
    return std::move(verdict_);
  }

 private:
  double tail() const { return kTailOf95Percent * look_.part; }

  Whole judge_whole(const TTest& test, const TTest& base, bool is_decisive) const {
    const double part_of_alpha = look_.part * kAlphaOfTotals / (judges_costs_ ? 3 : 1);
    Whole whole{test, test.interval(tail()), std::min(1.0, test.p_greater() / part_of_alpha)};
    whole.is_regression = is_decisive && 100 * whole.adjusted_p <= verdict_.criteria.alpha &&
                          test.difference() > 0 &&
                          test.difference() >= std::abs(base.base_mean) * verdict_.criteria.min_effect / 100;
    return whole;
  }

  void judge_samples() {
    const bool is_decisive = verdict_.doubt == Doubt::kNone;
    Series shown = table_.zeros();
    for (const RunTable::Function& function : table_.functions) add_to(shown, function.periods);
    const TTest total = runs_.test(table_.totals);
    verdict_.total = judge_whole(total, total, false);
    verdict_.shown_total = judge_whole(runs_.test(shown), total, is_decisive);
    const std::vector<Interval> intervals =
        judge_functions(table_, runs_, {look_.part * (1 - kAlphaOfTotals), tail(), is_decisive}, verdict_);
    if (verdict_.shown_total.is_regression)
      verdict_.total_regression = attribute_total(table_, runs_, verdict_);
    if (verdict_.has_few_samples) return;
    for (const Interval& interval : intervals) note(interval, total);
    note(verdict_.shown_total.interval, total);
    note_plain_means(shown, mean_of(table_.totals[kBase]));
  }

  void judge_costs() {
    const auto judged = [&](const Series& costs, bool counts) {
      const TTest test = TrimmedRuns(costs, true).test(costs);
      const Whole whole =
          judge_whole(test, test, counts && verdict_.has_enough_runs() && nr_runs_ >= look_.nr_runs);
      if (counts) note(whole.interval, test), note_plain_means(costs, mean_of(costs[kBase]));
      return whole;
    };
    verdict_.elapsed = judged(table_.elapsed, judges_costs_);
    if (std::ranges::max(table_.cpu_times[kBase]) > 0)
      verdict_.cpu_time = judged(table_.cpu_times, judges_costs_);
    if (std::ranges::min(table_.peak_bytes[kBase]) > 0)
      verdict_.peak_bytes = judged(table_.peak_bytes, false);
  }

  void note(const Interval& interval, const TTest& base) {
    verdict_.largest_possible =
        std::max(verdict_.largest_possible, Verdict::percent_of_base(interval.high, base));
    widest_margin_ =
        std::max(widest_margin_, Verdict::percent_of_base(interval.high - interval.low, base) / 2);
  }

  /// A build that is slow only now and then would hide among the trimmed runs.
  void note_plain_means(const Series& series, double base) {
    const double gain = mean_of(series[kNew]) - mean_of(series[kBase]);
    has_slow_runs_ |= gain > 0 && 100 * gain >= verdict_.criteria.rule_out * std::abs(base);
  }

  Doubt find_doubt() const {
    const auto has = [&](Finding::Change change) {
      return std::ranges::count(verdict_.findings, change, &Finding::change) > 0;
    };
    const bool has_limit = verdict_.criteria.rule_out != 0;
    if (has(Finding::Change::kMayBeInlined)) return Doubt::kMayBeInlined;
    if (has_limit && verdict_.largest_possible >= verdict_.criteria.rule_out) return Doubt::kNotRuledOut;
    if (has(Finding::Change::kOnlyRelative)) return Doubt::kOnlyRelative;
    return has_limit && has_slow_runs_ ? Doubt::kSlowRuns : Doubt::kNone;
  }

  std::size_t count_more_runs() const {
    switch (verdict_.doubt) {
      case Doubt::kNone:
      case Doubt::kMayBeInlined: return 0;
      case Doubt::kFewRuns: return std::max(kMinRuns, look_.nr_runs) - nr_runs_;
      case Doubt::kUnsoundRuns: return kMinRuns;
      case Doubt::kBetweenLooks: return look_.nr_runs - nr_runs_;
      case Doubt::kOnlyRelative:
      case Doubt::kSlowRuns: return nr_runs_;
      case Doubt::kNotRuledOut: break;
    }
    // A sample size calculation: a margin shrinks with the square root of the number of runs, and with t.
    const auto has = static_cast<double>(nr_runs_);
    const auto width_at = [&](double count) {
      constexpr double kManyDegrees = 100;
      const double degrees = static_cast<double>(verdict_.total.test.degrees) * count / has;
      return TTest{.error = 1 / std::sqrt(count),
                   .degrees = static_cast<std::size_t>(std::clamp(degrees, 1.0, kManyDegrees))}
          .interval(tail())
          .high;
    };
    const double wanted = width_at(has) * kMarginForPower * verdict_.criteria.rule_out / widest_margin_;
    double count = has + 1;
    while (count < kMaxMoreRuns && width_at(count) > wanted) count = std::ceil(count * 1.1);
    return static_cast<std::size_t>(count - has);
  }

  const RunTable& table_;
  TrimmedRuns runs_;
  std::size_t nr_runs_;  // Of the side with fewer.
  Look look_;
  bool judges_costs_;
  Verdict verdict_;
  double widest_margin_ = 0;  // In percent.
  bool has_slow_runs_ = false;
};

}  // namespace

double Verdict::gain_of_waiting() const {
  if (!elapsed || !elapsed->is_regression) return 0;
  double gain = elapsed->test.difference();
  if (cpu_time && cpu_time->test.difference() > 0) {
    // On a busy machine, more work also waits longer for a CPU.
    constexpr double kBusiest = 4;
    const double stretch = cpu_time->is_regression ? elapsed->test.base_mean / cpu_time->test.base_mean : 1;
    gain -= cpu_time->test.difference() * std::clamp(stretch, 1.0, kBusiest);
  }
  return gain > elapsed->test.difference() / 2 ? gain : 0;
}

Outcome Verdict::outcome() const {
  if (total_regression || (elapsed && elapsed->is_regression) || (cpu_time && cpu_time->is_regression) ||
      std::ranges::count(findings, Finding::Change::kRegression, &Finding::change) > 0)
    return Outcome::regression;
  return doubt == Doubt::kNone ? Outcome::no_regression : Outcome::too_little_evidence;
}

Verdict judge(const RunTable& table, const Criteria& criteria) {
  if (table.functions.empty() && (!table.has_costs() || table.has_filters))
    throw Failure(ErrorCode::not_kept, "the filters leave no function to compare");
  return Judge(table, criteria).judge();
}

const char* change_name(const Verdict& verdict, const Finding& finding) {
  constexpr std::array kChanges = {"regression", "unknown", "unknown", "improvement", "moved", "noise"};
  const bool is_judged = verdict.has_evidence() && verdict.doubt != Doubt::kBetweenLooks;
  return is_judged ? kChanges.at(static_cast<std::size_t>(finding.change)) : "unknown";
}

}  // namespace PERFHIST_NAMESPACE::analysis
