#include "analysis/verdict/transfers.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "perfhist/detail/store/script_name.hpp"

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
/// A small helper may be inlined everywhere, and only its largest changes are matched.
constexpr std::size_t kMostHolders = 256;

constexpr std::uint32_t kNoCaller = UINT32_MAX;

/// How one function's Self differs between the builds. Its callers here are the nearest that both builds
/// have.
struct SelfChange {
  bool has_vanished() const { return is_on_one_side && difference < 0; }
  bool has_appeared() const { return is_on_one_side && !is_renamed && difference > 0; }
  bool is_significant_gain() const { return is_significant && difference > 0; }
  bool is_significant_loss() const { return is_significant && difference < 0; }
  /// Whether code may have been inlined into it or out of it, with no debug information to show that.
  bool is_opaque() const {
    return function->is_rebuilt && function->by_source[difference > 0 ? kNew : kBase].empty();
  }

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
  TransferFinder(const RunTable& table, std::span<const TTest> tests, double drift)
      : table_(table), drift_(drift) {
    for (std::size_t index = 0; index < tests.size(); ++index) {
      const RunTable::Function& function = table.functions[index];
      const double p = tests[index].p_greater(), difference = tests[index].difference();
      const bool is_on_one_side = is_only_on(function.periods, kBase) || is_only_on(function.periods, kNew);
      changes_.push_back({&function, difference, std::abs(difference), is_on_one_side,
                          is_on_one_side || std::min(p, 1 - p) < kSignificantP});
    }
    find_callers();
  }

  // The surest kinds of match come first.
  std::vector<Transfer> find() {
    match_shifted();
    match_across_objects();
    match_renumbered();
    mark_as_renamed(0);
    match_inlined();
    match_renamed();
    match_along_calls();
    is_certain_ = false;
    match_siblings();
    return std::move(transfers_);
  }

 private:
  void find_callers() {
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
        if (caller != callers.rend()) changes_[path.function].by_caller[*caller] += path.gain(side, drift_);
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

  /// A script's functions of one name, or of none, go by their lines. Once an edit has shifted those, a line
  /// may be another function's.
  void match_shifted() {
    const auto script_of = [](const SelfChange& change) {
      const FunctionName& name = change.function->name;
      const std::string_view whole = name.function,
                             head = whole.substr(0, whole.size() - (whole.ends_with(')') ? 1 : 0));
      const bool has_line =
          detail::without_position(head) != head || detail::without_position(name.file) != name.file;
      return has_line ? detail::without_position(head) : std::string_view();
    };
    std::set<std::string_view> shifted;
    for (const SelfChange& change : changes_) {
      if (change.is_on_one_side && !script_of(change).empty()) shifted.insert(script_of(change));
    }
    match_within(
        script_of,
        [&](const SelfChange& change) {
          return change.difference < 0 && shifted.contains(script_of(change));
        },
        &SelfChange::is_significant_gain, 0);
  }

  /// Debug information says whose code each function holds. Code that has left one function has moved to
  /// another, if either held it in only one build. No callchain is needed.
  void match_inlined() {
    struct Holder {
      std::size_t function;
      double change;
      bool is_on_one_side;
    };
    std::map<std::uint32_t, std::vector<Holder>> holders;  // By the function that the code is of.
    for (std::size_t index = 0; index < changes_.size(); ++index) {
      const RunTable::Function& function = table_.functions[index];
      std::map<std::uint32_t, std::array<double, 2>> sources;
      for (const std::size_t side : {kBase, kNew}) {
        for (const auto& [source, period] : function.by_source[side]) sources[source][side] = period;
      }
      for (const auto& [source, means] : sources) {
        const double change = means[kNew] / drift_ - means[kBase];
        if (change * changes_[index].difference > 0)
          holders[source].push_back({index, change, means[kBase] == 0 || means[kNew] == 0});
      }
    }
    for (auto& [source, all] : holders) {
      std::ranges::sort(all, {},
                        [](const Holder& each) { return std::pair(-std::abs(each.change), each.function); });
      all.resize(std::min(all.size(), kMostHolders));
      for (Holder& from : all) {
        for (Holder& to : all) {
          if (from.change >= 0 || to.change <= 0 || (!from.is_on_one_side && !to.is_on_one_side)) continue;
          const double moved = transfer(from.function, to.function, std::min(-from.change, to.change));
          from.change += moved;
          to.change -= moved;
        }
      }
    }
  }

  /// What a renamed function has gained or lost besides concerns only its own callers and callees.
  void match_renamed() {
    const std::size_t first = transfers_.size();
    match_within(&SelfChange::main_caller, &SelfChange::has_vanished, &SelfChange::has_appeared,
                 kMinUnmatchedPart);
    mark_as_renamed(first);
  }

  void mark_as_renamed(std::size_t first_transfer) {
    for (const Transfer& each : std::span(transfers_).subspan(first_transfer))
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

  /// A tail call, or a leaf with no frame pointer, hides a function's caller and makes the two look like
  /// siblings. With no callchains, all functions of one object count as siblings. Such a match is only a
  /// guess, which debug information makes needless.
  void match_siblings() {
    using Parent = std::pair<std::uint32_t, std::string_view>;  // A caller or an object.
    const auto parent_of = [&](const SelfChange& change) {
      return has_callers_ ? Parent(change.main_caller, {}) : Parent(kNoCaller, change.function->name.dso);
    };
    const auto was_inlined = [](const SelfChange& change) {
      return change.has_vanished() && !change.is_renamed && change.is_opaque() &&
             change.unmatched > kMinPartForSibling * -change.difference;
    };
    const auto gained = [](const SelfChange& change) {
      return change.is_significant_gain() && !change.is_renamed && change.is_opaque();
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
    const auto appeared = [](const SelfChange& change) {
      return change.has_appeared() && change.is_opaque();
    };
    match_within(parent_of, lost_as_much, appeared, 0);

    // A compiler may also inline a function at only some of its calls.
    const auto lost = [&](const SelfChange& change) {
      return table_.is_of_binaries && change.is_significant_loss() && !change.is_renamed &&
             change.is_opaque();
    };
    match_within(
        [&](const SelfChange& change) { return Parent(change.main_caller, change.function->name.dso); }, lost,
        gained, 0);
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

  /// Returns how much it has moved.
  double transfer(std::size_t from, std::size_t to, double most) {
    const double period = std::min({changes_[from].unmatched, changes_[to].unmatched, most});
    if (period <= 0 || changes_[from].difference >= 0 || changes_[to].difference <= 0) return 0;
    changes_[from].unmatched -= period;
    changes_[to].unmatched -= period;
    transfers_.push_back({from, to, period, is_certain_});
    return period;
  }

  const RunTable& table_;
  double drift_;
  std::vector<SelfChange> changes_;  // By function.
  std::vector<Transfer> transfers_;
  bool has_callers_ = false, is_certain_ = true;
};

}  // namespace

std::vector<Transfer> find_transfers(const RunTable& table, std::span<const TTest> tests, double drift) {
  return TransferFinder(table, tests, drift).find();
}

}  // namespace PERFHIST_NAMESPACE::analysis
