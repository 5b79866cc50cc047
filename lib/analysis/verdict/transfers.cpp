#include "analysis/verdict/transfers.hpp"

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// Any function has some neighbour that lost by chance, so a change must be significant at this level.
constexpr double kSignificantP = 0.01;
/// Once less of a function's change is unmatched, the rest is likely noise, and seeks no further partner.
constexpr double kMinUnmatchedPart = 0.3;
/// A vanished function is matched with a mere sibling only if surer partners left more of it than this.
constexpr double kMinPartForSibling = 0.5;
/// A caller whose loss is not significant must have lost this part of a new callee's gain, to be its source.
constexpr double kMinPartOfNewCallee = 0.15;
/// A loss of more than this many times what new siblings gained has some other cause than those.
constexpr double kMaxLossOverGain = 1.5;
/// A rare function is missing from a side by chance, so it must be in this part of the other side's runs.
constexpr double kMinPartOfRuns = 0.75;

constexpr std::uint32_t kNoCaller = UINT32_MAX;

/// How one function's Self differs between the builds. Its callers here are the nearest that both builds
/// have.
struct SelfChange {
  bool has_vanished() const { return is_on_one_side && difference < 0; }
  bool has_appeared() const { return is_on_one_side && !is_renamed && difference > 0; }
  bool is_significant_gain() const { return is_significant && difference > 0; }
  bool is_significant_loss() const { return is_significant && difference < 0; }
  bool is_wholly_unmatched() const { return unmatched == std::abs(difference); }

  const RunTable::Function* function;
  double difference;
  double unmatched;  ///< The magnitude that no transfer explains yet.
  bool is_on_one_side, is_significant;
  std::map<std::uint32_t, double> by_caller = {};  ///< The difference under each frame.
  std::uint32_t main_caller = kNoCaller;           ///< The one with the largest.
  bool is_renamed = false;
};

bool is_only_on(const Series& periods, std::size_t side) {
  const auto nr_with = [&](std::size_t of) {
    return static_cast<double>(std::ranges::count_if(periods[of], [](double period) { return period != 0; }));
  };
  return nr_with(1 - side) == 0 &&
         nr_with(side) >= kMinPartOfRuns * static_cast<double>(periods[side].size());
}

class TransferFinder {
 public:
  TransferFinder(const RunTable& table, std::span<const TTest> tests, double drift) : table_(table) {
    for (std::size_t index = 0; index < tests.size(); ++index) {
      const RunTable::Function& function = table.functions[index];
      const double p = tests[index].p_greater(), difference = tests[index].difference();
      const bool is_on_one_side = is_only_on(function.periods, kBase) || is_only_on(function.periods, kNew);
      changes_.push_back({&function, difference, std::abs(difference), is_on_one_side,
                          is_on_one_side || std::min(p, 1 - p) < kSignificantP});
    }
    find_callers(drift);
  }

  // The surest kinds of match come first.
  std::vector<Transfer> find() {
    match_across_objects();
    match_renumbered();
    match_renamed();
    match_along_calls();
    match_leftovers();
    match_siblings();
    return std::move(transfers_);
  }

 private:
  void find_callers(double drift) {
    std::vector<std::array<bool, 2>> is_on(table_.frames.size());
    for (const std::size_t side : {kBase, kNew}) {
      for (const RunTable::Path& path : table_.paths[side]) {
        for (const std::uint32_t frame : path.frames) is_on[frame][side] = true;
        has_callers_ |= !path.callers().empty();
      }
    }
    for (const std::size_t side : {kBase, kNew}) {
      for (const RunTable::Path& path : table_.paths[side]) {
        const std::span<const std::uint32_t> callers = path.callers();
        const auto caller = std::find_if(callers.rbegin(), callers.rend(), [&](std::uint32_t frame) {
          return is_on[frame][kBase] && is_on[frame][kNew] && frame != table_.functions[path.function].frame;
        });
        if (caller != callers.rend()) changes_[path.function].by_caller[*caller] += path.gain(side, drift);
      }
    }
    for (SelfChange& change : changes_) {
      const auto main = std::ranges::max_element(change.by_caller, {},
                                                 [](const auto& each) { return std::abs(each.second); });
      if (main != change.by_caller.end()) change.main_caller = main->first;
    }
  }

  /// One name in another object is the same function, which has then neither vanished nor appeared.
  void match_across_objects() {
    const auto name_of = [](const SelfChange& change) {
      return std::string_view(change.function->name.function);
    };
    match_within(name_of, &SelfChange::has_vanished, &SelfChange::has_appeared, kMinUnmatchedPart);
    for (const Transfer& each : transfers_)
      changes_[each.from].is_on_one_side = changes_[each.to].is_on_one_side = false;
  }

  /// GCC numbers the functions of one name in a program, so two can swap numbers. Their callers show that.
  void match_renumbered() {
    const auto name_and_caller_of = [&](const SelfChange& change) {
      const bool may_swap =
          change.function->name.file.starts_with(".lto_priv.") && change.main_caller != kNoCaller;
      return may_swap ? std::pair<std::size_t, std::uint32_t>(change.function->frame, change.main_caller)
                      : std::pair(static_cast<std::size_t>(&change - changes_.data()), kNoCaller);
    };
    match_within(name_and_caller_of, &SelfChange::is_significant_loss, &SelfChange::is_significant_gain,
                 kMinUnmatchedPart);
  }

  /// What a renamed function has gained or lost besides concerns only its own callers and callees.
  void match_renamed() {
    match_within(&SelfChange::main_caller, &SelfChange::has_vanished, &SelfChange::has_appeared,
                 kMinUnmatchedPart);
    for (const Transfer& each : transfers_)
      changes_[each.from].is_renamed = changes_[each.to].is_renamed = true;
  }

  /// Inlining. No more can go between a function and its caller than its Self under that caller has changed.
  void match_along_calls() {
    std::multimap<std::uint32_t, std::size_t> by_frame;
    // The largest changes go first, and only significant ones, so that noise does not use up a caller's.
    std::multimap<double, std::size_t, std::greater<>> callees;
    for (std::size_t index = 0; index < changes_.size(); ++index) {
      by_frame.emplace(table_.functions[index].frame, index);
      if (changes_[index].is_significant) callees.emplace(changes_[index].unmatched, index);
    }
    for (const auto& [size, callee] : callees) {
      const SelfChange& change = changes_[callee];
      for (const auto& [frame, difference] : change.by_caller) {
        for (auto [caller, end] = by_frame.equal_range(frame); caller != end; ++caller) {
          transfer(callee, caller->second, -difference);
          // A new function is significant however small, but the same amount can be within its caller's
          // noise.
          const SelfChange& source = changes_[caller->second];
          if (source.is_significant ||
              (change.is_on_one_side && source.unmatched >= kMinPartOfNewCallee * change.unmatched))
            transfer(caller->second, callee, difference);
        }
      }
    }
  }

  /// Functions that vanished and appeared with nothing else to explain them pair by size alone.
  void match_leftovers() {
    match_within(
        [](const SelfChange&) { return 0; },
        [](const SelfChange& change) { return change.has_vanished() && change.is_wholly_unmatched(); },
        [](const SelfChange& change) { return change.has_appeared() && change.is_wholly_unmatched(); },
        kMinUnmatchedPart);
  }

  /// A tail call, or a leaf with no frame pointer, hides a function's caller and makes the two look like
  /// siblings. With no callchains, all functions of one object count as siblings.
  void match_siblings() {
    using Parent = std::pair<std::uint32_t, std::string_view>;  // A caller or an object.
    const auto parent_of = [&](const SelfChange& change) {
      return has_callers_ ? Parent(change.main_caller, {}) : Parent(kNoCaller, change.function->name.dso);
    };
    const auto was_inlined = [](const SelfChange& change) {
      return change.has_vanished() && !change.is_renamed &&
             change.unmatched > kMinPartForSibling * -change.difference;
    };
    const auto gained = [](const SelfChange& change) {
      return change.is_significant_gain() && !change.is_renamed;
    };
    match_within(parent_of, was_inlined, gained, 0);

    // All that shows where a new function was inlined before is a loss of about its size.
    std::map<Parent, double> new_time;
    for (const SelfChange& change : changes_)
      new_time[parent_of(change)] += change.has_appeared() ? change.unmatched : 0;
    const auto lost_as_much = [&](const SelfChange& change) {
      return change.is_significant_loss() && !change.is_on_one_side &&
             change.unmatched <= kMaxLossOverGain * new_time[parent_of(change)];
    };
    match_within(parent_of, lost_as_much, &SelfChange::has_appeared, 0);
  }

  /// Among functions of one key, each source, largest first, is matched with the target nearest to it in
  /// size. A function takes part while more than `min_part` of its change is unmatched.
  template <typename KeyOf>
  void match_within(const KeyOf& key_of, const auto& is_source, const auto& is_target, double min_part) {
    using Key = std::remove_cvref_t<std::invoke_result_t<KeyOf, const SelfChange&>>;
    const auto is_open = [&](std::size_t index) {
      return changes_[index].unmatched > min_part * std::abs(changes_[index].difference);
    };
    std::multimap<double, std::size_t, std::greater<>> sources;
    std::map<Key, std::multimap<double, std::size_t>> targets;
    for (std::size_t index = 0; index < changes_.size(); ++index) {
      const SelfChange& change = changes_[index];
      if (!is_open(index)) continue;
      if (std::invoke(is_source, change)) sources.emplace(change.unmatched, index);
      if (std::invoke(is_target, change))
        targets[std::invoke(key_of, change)].emplace(change.unmatched, index);
    }
    for (const auto& [size, source] : sources) {
      for (auto& group = targets[std::invoke(key_of, changes_[source])]; is_open(source) && !group.empty();) {
        const double left = changes_[source].unmatched;
        auto nearest = group.lower_bound(left);
        if (nearest == group.end() ||
            (nearest != group.begin() && left - std::prev(nearest)->first < nearest->first - left))
          --nearest;
        const std::size_t target = nearest->second;
        group.erase(nearest);
        transfer(source, target, left);
        if (is_open(target)) group.emplace(changes_[target].unmatched, target);
      }
    }
  }

  void transfer(std::size_t from, std::size_t to, double most) {
    const double period = std::min({changes_[from].unmatched, changes_[to].unmatched, most});
    if (period <= 0 || changes_[from].difference >= 0 || changes_[to].difference <= 0) return;
    changes_[from].unmatched -= period;
    changes_[to].unmatched -= period;
    transfers_.push_back({from, to, period});
  }

  const RunTable& table_;
  std::vector<SelfChange> changes_;  // By function.
  std::vector<Transfer> transfers_;
  bool has_callers_ = false;
};

}  // namespace

std::vector<Transfer> find_transfers(const RunTable& table, std::span<const TTest> tests, double drift) {
  return TransferFinder(table, tests, drift).find();
}

}  // namespace PERFHIST_NAMESPACE::analysis
