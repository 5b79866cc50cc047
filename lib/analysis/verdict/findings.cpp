#include "analysis/verdict/findings.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "analysis/base/errors.hpp"
#include "analysis/verdict/attribution.hpp"
#include "analysis/verdict/function_tests.hpp"
#include "analysis/verdict/transfers.hpp"

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// Functions share their alpha mostly by the square of their size, because a gain of the minimum effect is
/// far outside a small function's noise, and hardly outside a large one's. The rest is shared evenly.
constexpr double kAlphaBySize = 2.0 / 3;
/// Transfers that explain less of a change than this do not make it a move.
constexpr double kMinMovedPart = 0.3;
/// Transfers into a function that reach this part of the minimum effect count however much else it gained.
constexpr double kNotableTransfer = 0.25;
/// If transfers explain more of a change than this, the rest is taken for noise.
constexpr double kWhollyMovedPart = 0.8;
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

class FunctionJudge {
 public:
  FunctionJudge(const RunTable& table, const TrimmedRuns& runs, const Levels& levels, Verdict& verdict)
      : table_(table),
        tester_(table, runs),
        levels_(levels),
        verdict_(verdict),
        min_effect_(std::abs(verdict.total.test.base_mean) * verdict.criteria.min_effect / 100),
        moved_(table.functions.size()),
        may_have_moved_(table.functions.size()),
        move_of_(table.functions.size()) {
    for (const RunTable::Function& function : table.functions) {
      tests_.push_back(tester_.absolute(function.periods));
      relative_tests_.push_back(tester_.relative(function.periods));
    }
  }

  std::vector<Interval> judge() {
    allocate_alpha();
    find_moves();
    for (std::size_t function = 0; function < tests_.size(); ++function) judge_function(function);
    std::ranges::sort(verdict_.findings, {}, [](const Finding& f) {
      return std::tuple(f.change, -std::abs(f.test.difference()), std::string_view(f.name.dso),
                        std::string_view(f.name.function), std::string_view(f.name.file));
    });
    for (const auto& [root, group] : groups_) {
      intervals_.push_back(group.move.interval);
      if (group.move.period >= min_effect_) verdict_.moves.push_back(group.move);
    }
    std::ranges::sort(verdict_.moves, {}, [](const Move& move) {
      return std::pair(-move.period, std::string_view(move.to[0].function));
    });
    return std::move(intervals_);
  }

 private:
  struct Group {
    Move move;
    TTest relative_net;
    double alpha = 0;
  };

  bool is_tested(const TTest& test) const {
    return std::max(std::abs(test.base_mean), std::abs(test.new_mean)) >= min_effect_;
  }
  bool is_significant(double adjusted_p) const {
    return levels_.is_decisive && 100 * adjusted_p <= verdict_.criteria.alpha;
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
                            : levels_.part_of_alpha *
                                  (kAlphaBySize * test.mean() * test.mean() / squares +
                                   (1 - kAlphaBySize) / static_cast<double>(verdict_.nr_tested)));
    }
  }

  /// Those that are certain, and never more than a function has gained.
  std::vector<Transfer> telling_transfers() {
    std::vector<Transfer> transfers = find_transfers(table_, relative_tests_, tester_.drift());
    std::vector<double> taken(tests_.size());
    for (const Transfer& each : transfers)
      (each.is_certain ? taken : may_have_moved_)[each.to] += each.period;
    // A small transfer into a large gain explains nothing, and would only add its source's variance.
    std::erase_if(transfers, [&](const Transfer& each) {
      const double gain = tests_[each.to].difference();
      return !each.is_certain || gain <= 0 ||
             taken[each.to] < std::min(kMinMovedPart * gain, kNotableTransfer * min_effect_);
    });
    for (Transfer& each : transfers)
      each.period *= std::min(tester_.drift(), tests_[each.to].difference() / taken[each.to]);
    return transfers;
  }

  /// Each connected component of the transfers, found by union-find, is one move, whose net change is tested.
  void find_moves() {
    std::iota(move_of_.begin(), move_of_.end(), 0);
    const auto root_of = [&](std::size_t function) {
      while (move_of_[function] != function) function = move_of_[function] = move_of_[move_of_[function]];
      return function;
    };
    for (const Transfer& transfer : telling_transfers()) {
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
      (gains ? group.move.to : group.move.from).push_back(table_.functions[function].name);
      group.move.period += gains ? moved_[function] : 0;
      group.alpha += alphas_[function];
      // What a function lost besides must not excuse the others' gain, unless it is small enough to be noise.
      const double part = moved_[function] / relative_tests_[function].difference();
      add_to(net, table_.functions[function].periods, gains || part > kWhollyMovedPart ? 1 : part);
    }
    group.move.net = tester_.absolute(net);
    group.move.interval = group.move.net.interval(levels_.tail);
    group.relative_net = tester_.relative(net);
    return group;
  }

  /// An intersection-union test: for a gain, the net change of its move must be significant too.
  double adjusted_p(std::size_t index, bool is_relative) const {
    const TTest& test = (is_relative ? relative_tests_ : tests_)[index];
    const auto adjusted = [&](const TTest& of, double alpha) {
      const double p = test.difference() > 0 ? of.p_greater() : 1 - of.p_greater();
      return alpha > p ? p / alpha : 1;
    };
    if (moved_[index] <= 0) return adjusted(test, alphas_[index]);
    const Group& group = groups_.at(move_of_[index]);
    return std::max(adjusted(test, alphas_[index]),
                    adjusted(is_relative ? group.relative_net : group.move.net, group.alpha));
  }

  Finding::Change change_of(std::size_t index) const {
    using enum Finding::Change;
    const double difference = tests_[index].difference(), net = difference - moved_[index];
    const auto counts = [&](double change) { return change >= min_effect_ && change > 0; };
    if (is_significant(adjusted_p(index, false)) && counts(std::abs(net))) {
      if (difference < 0) return kImprovement;
      const double unsure = may_have_moved_[index];
      return counts(net - unsure) && unsure < kWhollyMovedPart * net ? kRegression : kMayBeInlined;
    }
    if (is_significant(adjusted_p(index, true)) &&
        counts(relative_tests_[index].difference() - moved_[index]))
      return kOnlyRelative;
    return difference != 0 && moved_[index] / difference >= kMinMovedPart ? kMoved : kNoise;
  }

  void judge_function(std::size_t index) {
    const RunTable::Function& function = table_.functions[index];
    const TTest& test = tests_[index];
    if (!is_tested(test)) return;
    Finding finding{function.name,
                    test,
                    test.interval(levels_.tail),
                    mean_of(function.periods[kNew]),
                    moved_[index],
                    adjusted_p(index, false),
                    change_of(index)};
    if (finding.moved == 0) intervals_.push_back(finding.interval);
    const bool is_small = test.difference() == 0 || std::abs(test.difference()) < min_effect_;
    if (is_small && finding.change != Finding::Change::kOnlyRelative) return;
    if (verdict_.has_few_samples && finding.change >= Finding::Change::kMoved) return;
    if (function.name.function == "[unknown]" && !verdict_.has_few_samples)
      refuse_lost_symbols(table_, function);
    if (finding.change == Finding::Change::kRegression) find_path(table_, index, finding);
    verdict_.findings.push_back(std::move(finding));
  }

  const RunTable& table_;
  FunctionTests tester_;
  Levels levels_;
  Verdict& verdict_;
  double min_effect_;  // As a period.
  // These are by function.
  std::vector<TTest> tests_, relative_tests_;
  std::vector<double> alphas_, moved_, may_have_moved_;
  std::vector<std::size_t> move_of_;

  std::map<std::size_t, Group> groups_;
  std::vector<Interval> intervals_;
};

}  // namespace

std::vector<Interval> judge_functions(const RunTable& table, const TrimmedRuns& runs, const Levels& levels,
                                      Verdict& verdict) {
  return FunctionJudge(table, runs, levels, verdict).judge();
}

}  // namespace PERFHIST_NAMESPACE::analysis
