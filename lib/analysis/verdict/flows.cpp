#include "analysis/verdict/flows.hpp"

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::analysis {
namespace {

/// Any function has some neighbour that lost by chance, so only clear changes give time.
constexpr double kClearChance = 0.01;
/// A function that has found a partner looks for another only while this much of its change is left.
constexpr double kWorthAnother = 0.3;
constexpr std::uint32_t kNoHost = UINT32_MAX;

class FlowFinder {
 public:
  FlowFinder(const RunTable& table, std::span<const TTest> tests, double pace) : table_(table) {
    for (std::size_t index = 0; index < tests.size(); ++index) {
      const Series& periods = table.functions[index].periods;
      const double p = tests[index].p_greater(), change = tests[index].difference();
      const bool is_on_one_side = is_only_on(periods, kBase) || is_only_on(periods, kNew);
      parties_.push_back(
          {change, std::abs(change), is_on_one_side, is_on_one_side || std::min(p, 1 - p) < kClearChance});
    }
    find_hosts(pace);
  }

  // The surest kinds of partner come first.
  std::vector<Flow> find() {
    const auto vanished = [](const Party& party) { return party.is_on_one_side && party.change < 0; };
    const auto appeared = [](const Party& party) {
      return party.is_on_one_side && !party.is_renamed && party.change > 0;
    };
    const auto by_host = [&](std::size_t index) { return std::to_string(parties_[index].main_host); };
    const auto by_object = [&](std::size_t index) { return table_.functions[index].name.dso; };
    const auto by_name = [&](std::size_t index) { return table_.functions[index].name.function; };
    // One name in another object is the same function, which has then neither vanished nor appeared.
    pair_within(by_name, vanished, appeared, kWorthAnother);
    for (const Flow& flow : flows_)
      parties_[flow.from].is_on_one_side = parties_[flow.to].is_on_one_side = false;
    pair_renumbered();
    pair_within(by_host, vanished, appeared, kWorthAnother);
    // What a renamed function has gained or lost besides concerns only its own callers and callees.
    for (const Flow& flow : flows_) parties_[flow.from].is_renamed = parties_[flow.to].is_renamed = true;
    follow_calls();
    const auto is_untouched = [](const Party& party) { return party.left == std::abs(party.change); };
    pair_within([](std::size_t) { return std::string(); },
                [&](const Party& party) { return vanished(party) && is_untouched(party); },
                [&](const Party& party) { return appeared(party) && is_untouched(party); }, kWorthAnother);

    const auto is_unclaimed = [&](const Party& party) {
      return vanished(party) && !party.is_renamed && party.left > -party.change / 2;
    };
    const auto gained = [](const Party& party) {
      return party.is_clear && !party.is_renamed && party.change > 0;
    };
    // A tail call, or a leaf with no frame pointer, hides a function's caller and makes the two siblings.
    // With no callchains, all in one object are siblings.
    const auto by_family = [&](std::size_t index) {
      return has_callers_ ? by_host(index) : by_object(index);
    };
    pair_within(by_family, is_unclaimed, gained, 0);
    // All that shows where a new function was inlined before is a loss of about its size.
    std::map<std::string, double> unexplained;
    for (std::size_t index = 0; index < parties_.size(); ++index)
      unexplained[by_family(index)] += appeared(parties_[index]) ? parties_[index].left : 0;
    const auto fits = [&](const Party& party) {
      return party.is_clear && !party.is_on_one_side && party.change < 0 &&
             party.left <= 1.5 * unexplained[by_family(static_cast<std::size_t>(&party - parties_.data()))];
    };
    pair_within(by_family, fits, appeared, 0);
    return flows_;
  }

 private:
  struct Party {
    double change, left;  // The second is the magnitude that no flow explains yet.
    bool is_on_one_side, is_clear;
    /// By host: how its Self changed under that frame. A host is the nearest caller that both builds have.
    std::map<std::uint32_t, double> hosts = {};
    std::uint32_t main_host = kNoHost;
    bool is_renamed = false;
  };

  /// A rare function is missing from a side by chance, so it must be in most runs of the other.
  static bool is_only_on(const Series& periods, std::size_t side) {
    const auto nr_with = [&](std::size_t of) {
      return std::ranges::count_if(periods[of], [](double period) { return period != 0; });
    };
    return nr_with(1 - side) == 0 && 4 * nr_with(side) >= 3 * std::ssize(periods[side]);
  }

  void find_hosts(double pace) {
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
        const auto host = std::find_if(callers.rbegin(), callers.rend(), [&](std::uint32_t frame) {
          return is_on[frame][kBase] && is_on[frame][kNew] && frame != table_.functions[path.function].frame;
        });
        if (host != callers.rend())
          parties_[path.function].hosts[*host] += side == kNew ? path.period / pace : -path.period;
      }
    }
    for (Party& party : parties_) {
      const auto main =
          std::ranges::max_element(party.hosts, {}, [](const auto& host) { return std::abs(host.second); });
      if (main != party.hosts.end()) party.main_host = main->first;
    }
  }

  void give(std::size_t from, std::size_t to, double most) {
    const double period = std::min({parties_[from].left, parties_[to].left, most});
    if (period <= 0 || parties_[from].change >= 0 || parties_[to].change <= 0) return;
    parties_[from].left -= period;
    parties_[to].left -= period;
    flows_.push_back({from, to, period});
  }

  /// GCC counts the namesakes of a program, so two can swap their numbers. Their callers give that away.
  void pair_renumbered() {
    const auto by_name_and_host = [&](std::size_t index) {
      const RunTable::Function& function = table_.functions[index];
      const bool may_swap =
          function.name.file.starts_with(".lto_priv.") && parties_[index].main_host != kNoHost;
      return may_swap ? std::to_string(function.frame) + " " + std::to_string(parties_[index].main_host)
                      : std::to_string(index);
    };
    pair_within(
        by_name_and_host, [](const Party& party) { return party.is_clear && party.change < 0; },
        [](const Party& party) { return party.is_clear && party.change > 0; }, kWorthAnother);
  }

  /// No more can go between a function and its host than its Self under that host has changed.
  void follow_calls() {
    std::multimap<std::uint32_t, std::size_t> by_frame;
    for (std::size_t index = 0; index < parties_.size(); ++index)
      by_frame.emplace(table_.functions[index].frame, index);
    // The largest changes go first, and unclear ones not at all, so that noise does not use up a host's
    // change.
    std::multimap<double, std::size_t, std::greater<>> callees;
    for (std::size_t index = 0; index < parties_.size(); ++index) {
      if (parties_[index].is_clear) callees.emplace(parties_[index].left, index);
    }
    for (const auto& [size, callee] : callees) {
      const Party& party = parties_[callee];
      for (const auto& [frame, change] : party.hosts) {
        for (auto [host, end] = by_frame.equal_range(frame); host != end; ++host) {
          give(callee, host->second, -change);
          // A new function is clear however small, but the same amount can drown in its host's noise.
          const Party& source = parties_[host->second];
          if (source.is_clear || (party.is_on_one_side && source.left >= kWorthAnother / 2 * party.left))
            give(host->second, callee, change);
        }
      }
    }
  }

  /// Within each group, the largest giver first finds the taker that is nearest to it in size.
  void pair_within(const auto& group_of, const auto& gives, const auto& takes, double least_left) {
    const auto is_open = [&](std::size_t index) {
      return parties_[index].left > least_left * std::abs(parties_[index].change);
    };
    std::multimap<double, std::size_t, std::greater<>> givers;
    std::map<std::string, std::multimap<double, std::size_t>> takers;
    for (std::size_t index = 0; index < parties_.size(); ++index) {
      if (gives(parties_[index]) && is_open(index)) givers.emplace(parties_[index].left, index);
      if (takes(parties_[index]) && is_open(index))
        takers[group_of(index)].emplace(parties_[index].left, index);
    }
    for (const auto& [size, giver] : givers) {
      for (auto& group = takers[group_of(giver)]; is_open(giver) && !group.empty();) {
        const double left = parties_[giver].left;
        auto nearest = group.lower_bound(left);
        if (nearest == group.end() ||
            (nearest != group.begin() && left - std::prev(nearest)->first < nearest->first - left))
          --nearest;
        const std::size_t taker = nearest->second;
        group.erase(nearest);
        give(giver, taker, left);
        if (is_open(taker)) group.emplace(parties_[taker].left, taker);
      }
    }
  }

  const RunTable& table_;
  std::vector<Party> parties_;  // By function.
  std::vector<Flow> flows_;
  bool has_callers_ = false;
};

}  // namespace

std::vector<Flow> find_flows(const RunTable& table, std::span<const TTest> tests, double pace) {
  return FlowFinder(table, tests, pace).find();
}

}  // namespace PERFHIST_NAMESPACE::analysis
