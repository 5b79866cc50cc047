#include "analysis/verdict/verdict.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/base/errors.hpp"
#include "analysis/verdict/attribution.hpp"
#include "analysis/verdict/drift.hpp"
#include "analysis/verdict/transfers.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// The weights of a weighted Bonferroni correction, which sum to 1. Functions share theirs mostly by the
/// square of their size, because a gain of the minimum effect is far outside a small function's noise, and
/// hardly outside a large one's.
constexpr double kAlphaOfTotal = 0.4, kAlphaBySize = 0.5, kAlphaByCount = 0.1;
/// Transfers that explain less of a change than this do not make it a move.
constexpr double kMinMovedPart = 0.3;
/// Transfers into a function that reach this part of the minimum effect count however much else it gained.
constexpr double kNotableTransfer = 0.25;
/// A move does not list the functions that have less than the minimum effect over this.
constexpr double kUnlistedDivisor = 10;
/// If transfers explain more of a loss than this, the rest is taken for noise.
constexpr double kWhollyMovedPart = 0.8;
/// With margins of this part of the limit to rule out, an unchanged build passes about 4 times in 5.
constexpr double kMarginForPower = 0.7;
/// Keeps the estimate within a 32-bit integer.
constexpr double kMaxMoreRuns = 1e9;
/// A binary has no symbols if it has this many times more outside them than in them. Even a stripped one
/// keeps the names that it exports.
constexpr double kStrippedRatio = 10;

/// Throws if a binary has symbols on one side only, because each of its functions would look like a change.
void refuse_lost_symbols(const RunTable& table, const RunTable::Function& unknown) {
  Series sum = table.zeros();
  for (const RunTable::Function& function : table.functions) {
    if (function.name.dso == unknown.name.dso && &function != &unknown) add_to(sum, function.periods);
  }
  for (const std::size_t side : {kBase, kNew}) {
    if (mean_of(sum[side]) >= mean_of(unknown.periods[side]) / kStrippedRatio ||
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
        drift_(table),
        verdict_{table.event, table.unit, table.totals[kBase].size(), table.totals[kNew].size(),
                 0,           criteria,   table.lost_samples,         t_test(table.totals)},
        min_effect_(verdict_.total.base_mean * criteria.min_effect / 100),
        moved_(table.functions.size()),
        move_of_(table.functions.size()) {
    verdict_.has_drift = drift_.is_estimated();
    verdict_.drift = drift_.factor();
    for (const RunTable::Function& function : table.functions)
      tests_.push_back(drift_.moderated_test(function.periods));
  }

  Verdict judge() {
    allocate_alpha();
    find_moves();
    for (std::size_t function = 0; function < tests_.size(); ++function) judge_function(function);
    std::ranges::sort(verdict_.findings, {}, [](const Finding& f) {
      return std::tuple(f.change, -std::abs(f.test.difference()), std::string_view(f.name.dso),
                        std::string_view(f.name.function), std::string_view(f.name.file));
    });
    judge_total();
    for (const auto& [root, group] : groups_) {
      note_upper_bound(group.move.interval);
      if (group.move.period >= min_effect_) verdict_.moves.push_back(group.move);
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
    return std::max(std::abs(test.base_mean), std::abs(test.new_mean)) >= min_effect_;
  }
  bool is_significant(double adjusted_p) const {
    return verdict_.has_evidence() && 100 * adjusted_p <= verdict_.criteria.alpha;
  }

  void allocate_alpha() {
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

  /// Each connected component of the transfers, found by union-find, is one move, whose net change is tested.
  void find_moves() {
    std::vector<Transfer> transfers = find_transfers(table_, tests_, verdict_.drift);
    // A small transfer into a large gain explains nothing, and would only add its source's variance.
    std::vector<double> taken(tests_.size());
    for (const Transfer& transfer : transfers) taken[transfer.to] += transfer.period;
    std::erase_if(transfers, [&](const Transfer& transfer) {
      return taken[transfer.to] <
             std::min(kMinMovedPart * tests_[transfer.to].difference(), kNotableTransfer * min_effect_);
    });

    std::iota(move_of_.begin(), move_of_.end(), 0);
    const auto root_of = [&](std::size_t function) {
      while (move_of_[function] != function) function = move_of_[function] = move_of_[move_of_[function]];
      return function;
    };
    for (const Transfer& transfer : transfers) {
      moved_[transfer.from] -= transfer.period;
      moved_[transfer.to] += transfer.period;
      const std::size_t root = root_of(transfer.to);
      move_of_[root_of(transfer.from)] = root;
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
      if (names.empty() || std::abs(moved_[function]) >= min_effect_ / kUnlistedDivisor)
        names.push_back(table_.functions[function].name);
      group.move.period += gains ? moved_[function] : 0;
      group.alpha += alphas_[function];
      // What a function lost besides must not excuse the others' gain, unless it is small enough to be noise.
      const double part = moved_[function] / tests_[function].difference();
      add_to(net, table_.functions[function].periods, gains || part > kWhollyMovedPart ? 1 : part);
    }
    group.move.net = drift_.moderated_test(net);
    group.move.interval = interval_of(group.move.net);
    return group;
  }

  void judge_function(std::size_t index) {
    const RunTable::Function& function = table_.functions[index];
    const TTest& test = tests_[index];
    if (!is_tested(test)) return;
    // The scale factors have absorbed a part of its change, so its interval is scaled back up.
    const double difference = test.difference(), kept = 1 - drift_.weight_of(index);
    const Interval seen = interval_of(test);
    Finding finding{function.name,
                    test,
                    {seen.low / kept, seen.high / kept},
                    mean_of(function.periods[kNew]),
                    moved_[index]};
    if (finding.moved == 0) note_upper_bound(finding.interval);
    if (difference == 0 || std::abs(difference) < min_effect_) return;
    if (function.name.function == "[unknown]") refuse_lost_symbols(table_, function);

    const auto adjusted_p = [&](const TTest& of, double alpha) {
      return std::min(1.0, (difference > 0 ? of.p_greater() : 1 - of.p_greater()) / alpha);
    };
    finding.adjusted_p = adjusted_p(test, alphas_[index]);
    if (finding.moved >
        0) {  // An intersection-union test: the net change of its move must be significant too.
      const Group& group = groups_.at(move_of_[index]);
      finding.adjusted_p = std::max(finding.adjusted_p, adjusted_p(group.move.net, group.alpha));
    }
    if (is_significant(finding.adjusted_p) && std::abs(difference - finding.moved) >= min_effect_ &&
        difference != finding.moved) {
      finding.change = difference > 0 ? Finding::Change::kRegression : Finding::Change::kImprovement;
      if (difference > 0) find_path(table_, index, verdict_.drift, finding);
    } else if (finding.moved / difference >= kMinMovedPart) {
      finding.change = Finding::Change::kMoved;
    }
    verdict_.findings.push_back(std::move(finding));
  }

  void judge_total() {
    Series shown = table_.zeros();
    for (const RunTable::Function& function : table_.functions) add_to(shown, function.periods);
    const TTest& total = verdict_.shown_total = t_test(shown);
    note_upper_bound(interval_of(total));
    verdict_.total_p = std::min(1.0, total.p_greater() / kAlphaOfTotal);
    if (is_significant(verdict_.total_p) && total.difference() >= min_effect_ && total.difference() > 0)
      verdict_.total_regression = attribute_total(table_, verdict_);
  }

  void note_upper_bound(const Interval& interval) {
    verdict_.largest_possible = std::max(verdict_.largest_possible, interval.high);
    widest_margin_ = std::max(widest_margin_, (interval.high - interval.low) / 2);
  }

  /// A sample size calculation: a margin shrinks with the square root of the number of runs.
  void count_more_runs() {
    const double limit = verdict_.criteria.rule_out;
    if (limit == 0 || verdict_.percent(verdict_.largest_possible) < limit) return;
    const double excess = verdict_.percent(widest_margin_) / (kMarginForPower * limit),
                 has = verdict_.total.nr_runs;
    verdict_.nr_more_runs =
        static_cast<std::size_t>(std::clamp(std::ceil(has * excess * excess - has), 1.0, kMaxMoreRuns));
  }

  const RunTable& table_;
  Drift drift_;
  Verdict verdict_;
  double min_effect_;  // As a period.
  double widest_margin_ = 0;
  // These four are by function.
  std::vector<TTest> tests_;
  std::vector<double> alphas_, moved_;
  std::vector<std::size_t> move_of_;
  std::map<std::size_t, Group> groups_;
};

}  // namespace

Outcome Verdict::outcome() const {
  if (total_regression || std::ranges::count(findings, Finding::Change::kRegression, &Finding::change) > 0)
    return Outcome::regression;
  return has_evidence() && nr_more_runs == 0 ? Outcome::no_regression : Outcome::too_little_evidence;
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
