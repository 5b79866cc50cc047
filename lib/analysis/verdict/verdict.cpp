#include "analysis/verdict/verdict.hpp"

#include <algorithm>
#include <map>

#include "analysis/verdict/flows.hpp"
#include "analysis/verdict/pace.hpp"
#include "analysis/verdict/whereabouts.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// The parts of alpha. Functions share theirs mostly by the square of their size, because a gain of the least
/// effect stands far out of a small function's noise, and hardly out of a large one's.
constexpr double kAlphaOfTotal = 0.4, kAlphaBySize = 0.5, kAlphaByCount = 0.1;

/// Throws if a binary has symbols on one side only, because each of its functions would look like a change.
void refuse_lost_symbols(const RunTable& table, const RunTable::Function& unknown) {
  Series sum = table.zeros();
  for (const RunTable::Function& function : table.functions) {
    if (function.name.dso == unknown.name.dso && &function != &unknown) add_to(sum, function.periods);
  }
  for (const std::size_t side : {kBase, kNew}) {
    if (mean_of(sum[side]) >= mean_of(unknown.periods[side]) / 10 ||
        mean_of(sum[1 - side]) <= mean_of(unknown.periods[1 - side]))
      continue;
    throw Failure(ErrorCode::not_kept,
                  unknown.name.dso + " has no symbols in the " + (side == kBase ? "base" : "new") +
                      " runs, so its functions cannot be paired; keep each build's binary, or export "
                      "each run as pprof before you rebuild");
  }
}

class Judge {
 public:
  Judge(const RunTable& table, const Criteria& criteria)
      : table_(table),
        pace_(table),
        verdict_{table.event, table.unit, table.totals[kBase].size(), table.totals[kNew].size(),
                 0,           criteria,   table.lost_samples,         t_test(table.totals)},
        least_(verdict_.total.base_mean * criteria.least_effect / 100),
        moved_(table.functions.size()),
        move_of_(table.functions.size()) {
    verdict_.is_paced = pace_.is_known();
    verdict_.pace = pace_.of_new_runs();
    for (const RunTable::Function& function : table.functions) tests_.push_back(pace_.test(function.periods));
  }

  Verdict judge() {
    share_alpha();
    find_moves();
    for (std::size_t function = 0; function < tests_.size(); ++function) judge_function(function);
    std::ranges::sort(verdict_.findings, {}, [](const Finding& f) {
      return std::tuple(f.change, -std::abs(f.test.difference()), std::string_view(f.name.dso),
                        std::string_view(f.name.function), std::string_view(f.name.file));
    });
    judge_total();
    for (const auto& [root, group] : groups_) {
      note_possible(group.move.interval);
      if (group.move.period >= least_) verdict_.moves.push_back(group.move);
    }
    std::ranges::sort(verdict_.moves, {}, [](const Move& move) {
      return std::pair(-move.period, std::string_view(move.to[0].function));
    });
    count_more_runs();
    return std::move(verdict_);
  }

 private:
  struct Group {
    Move move;
    double alpha = 0;
  };

  bool is_tested(const TTest& test) const {
    return std::max(std::abs(test.base_mean), std::abs(test.new_mean)) >= least_;
  }
  bool is_significant(double adjusted_p) const {
    return verdict_.has_evidence() && 100 * adjusted_p <= verdict_.criteria.alpha;
  }

  void share_alpha() {
    double squares = 0;
    for (const TTest& test : tests_) {
      if (!is_tested(test)) continue;
      ++verdict_.nr_tested;
      squares += test.mean() * test.mean();
    }
    for (const TTest& test : tests_) {
      alphas_.push_back(!is_tested(test) || squares == 0
                            ? 0
                            : kAlphaBySize * test.mean() * test.mean() / squares +
                                  kAlphaByCount / static_cast<double>(verdict_.nr_tested));
    }
  }

  /// Functions that flows connect make one move, whose net change is tested.
  void find_moves() {
    std::vector<Flow> flows = find_flows(table_, tests_, verdict_.pace);
    // A trickle into a large gain explains nothing, and would only bring in its source's noise.
    std::vector<double> taken(tests_.size());
    for (const Flow& flow : flows) taken[flow.to] += flow.period;
    std::erase_if(flows, [&](const Flow& flow) {
      return taken[flow.to] < std::min(0.3 * tests_[flow.to].difference(), least_ / 4);
    });

    std::iota(move_of_.begin(), move_of_.end(), 0);
    const auto root_of = [&](std::size_t function) {
      while (move_of_[function] != function) function = move_of_[function] = move_of_[move_of_[function]];
      return function;
    };
    for (const Flow& flow : flows) {
      moved_[flow.from] -= flow.period;
      moved_[flow.to] += flow.period;
      const std::size_t root = root_of(flow.to);
      move_of_[root_of(flow.from)] = root;
    }
    std::map<std::size_t, std::vector<std::size_t>> members;
    for (std::size_t function = 0; function < tests_.size(); ++function) {
      if (moved_[function] != 0) members[move_of_[function] = root_of(function)].push_back(function);
    }
    for (auto& [root, functions] : members) groups_.emplace(root, group_of(functions));
  }

  Group group_of(std::vector<std::size_t>& functions) const {
    std::ranges::sort(functions, {},
                      [&](std::size_t function) { return std::pair(-std::abs(moved_[function]), function); });
    Group group;
    Series net = table_.zeros();
    for (const std::size_t function : functions) {
      const bool gains = moved_[function] > 0;
      std::vector<FunctionName>& names = gains ? group.move.to : group.move.from;
      if (names.empty() || std::abs(moved_[function]) >= least_ / 10)
        names.push_back(table_.functions[function].name);
      group.move.period += gains ? moved_[function] : 0;
      group.alpha += alphas_[function];
      // What a function lost besides must not excuse the others' gain, unless it is small enough to be noise.
      const double part = moved_[function] / tests_[function].difference();
      add_to(net, table_.functions[function].periods, gains || part > 0.8 ? 1 : part);
    }
    group.move.net = pace_.test(net);
    group.move.interval = interval_of(group.move.net);
    return group;
  }

  void judge_function(std::size_t index) {
    const RunTable::Function& function = table_.functions[index];
    const TTest& test = tests_[index];
    if (!is_tested(test)) return;
    const double difference = test.difference(), kept = 1 - pace_.weight_of(index);
    const Interval seen = interval_of(test);
    Finding finding{function.name,
                    test,
                    {seen.low / kept, seen.high / kept},
                    mean_of(function.periods[kNew]),
                    moved_[index]};
    if (finding.moved == 0) note_possible(finding.interval);
    if (difference == 0 || std::abs(difference) < least_) return;
    if (function.name.function == "[unknown]") refuse_lost_symbols(table_, function);

    const auto adjusted_p = [&](const TTest& of, double alpha) {
      return std::min(1.0, (difference > 0 ? of.p_greater() : 1 - of.p_greater()) / alpha);
    };
    finding.adjusted_p = adjusted_p(test, alphas_[index]);
    if (finding.moved > 0) {
      const Group& group = groups_.at(move_of_[index]);
      finding.adjusted_p = std::max(finding.adjusted_p, adjusted_p(group.move.net, group.alpha));
    }
    if (is_significant(finding.adjusted_p) && std::abs(difference - finding.moved) >= least_ &&
        difference != finding.moved) {
      finding.change = difference > 0 ? Finding::Change::kRegression : Finding::Change::kImprovement;
      if (difference > 0) find_path(table_, index, verdict_.pace, finding);
    } else if (finding.moved / difference >= 0.3) {
      finding.change = Finding::Change::kMoved;
    }
    verdict_.findings.push_back(std::move(finding));
  }

  void judge_total() {
    Series shown = table_.zeros();
    for (const RunTable::Function& function : table_.functions) add_to(shown, function.periods);
    const TTest& total = verdict_.shown_total = t_test(shown);
    note_possible(interval_of(total));
    verdict_.total_p = std::min(1.0, total.p_greater() / kAlphaOfTotal);
    if (is_significant(verdict_.total_p) && total.difference() >= least_ && total.difference() > 0)
      verdict_.total_regression = find_whereabouts(table_, verdict_);
  }

  void note_possible(const Interval& interval) {
    verdict_.largest_possible = std::max(verdict_.largest_possible, interval.high);
    widest_margin_ = std::max(widest_margin_, (interval.high - interval.low) / 2);
  }

  // A margin shrinks with the root of the runs. At 0.7 of the limit, an unchanged build passes 4 times in 5.
  void count_more_runs() {
    const double limit = verdict_.criteria.rule_out;
    if (limit == 0 || verdict_.percent(verdict_.largest_possible) < limit) return;
    const double excess = verdict_.percent(widest_margin_) / (0.7 * limit), has = verdict_.total.nr_runs;
    verdict_.nr_more_runs =
        static_cast<std::size_t>(std::clamp(std::ceil(has * excess * excess - has), 1.0, 1e9));
  }

  const RunTable& table_;
  Pace pace_;
  Verdict verdict_;
  double least_;
  double widest_margin_ = 0;
  // These four are by function.
  std::vector<TTest> tests_;
  std::vector<double> alphas_, moved_;
  std::vector<std::size_t> move_of_;
  std::map<std::size_t, Group> groups_;
};

}  // namespace

ph_verdict Verdict::outcome() const {
  if (total_regression || std::ranges::count(findings, Finding::Change::kRegression, &Finding::change) > 0)
    return PH_VERDICT_REGRESSION;
  return has_evidence() && nr_more_runs == 0 ? PH_VERDICT_NO_REGRESSION : PH_VERDICT_TOO_LITTLE_EVIDENCE;
}

Verdict judge(const RunTable& table, const Criteria& criteria) {
  if (table.functions.empty()) throw Failure(ErrorCode::not_kept, "the filters leave no function to compare");
  return Judge(table, criteria).judge();
}

const char* change_name(const Verdict& verdict, const Finding& finding) {
  constexpr std::array kChanges = {"regression", "improvement", "moved", "noise"};
  return verdict.has_evidence() ? kChanges.at(static_cast<std::size_t>(finding.change)) : "unknown";
}

}  // namespace PERFHIST_NAMESPACE::analysis
