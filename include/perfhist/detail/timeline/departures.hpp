// The stretches in which a function takes far more than it usually does, or a thread's samples stop.
#pragma once
#include <algorithm>
#include <map>
#include <vector>

#include "perfhist/detail/timeline/lanes.hpp"

namespace PERFHIST_NAMESPACE::detail {

struct Departure {
  double expected() const { return stretch.usual_rate * stretch.length(); }
  double strength() const { return surprise(amount, expected()); }

  Stretch stretch;
  std::uint32_t function = kNone;  ///< `kNone` if it is the lane's samples that are missing.
  double amount = 0;
};

/// A large lane's items as if they had been sampled less often, but at no less than 1 kHz. That is plenty to
/// find a spike, whose ends and figures then come from all items.
struct Thinned {
  Thinned(const Lanes& lanes, std::uint32_t lane) {
    constexpr std::size_t kEnough = 16384;
    const std::span<const std::uint32_t> all = lanes.items(lane);
    const double least = lanes.activity().has_spans() || all.size() <= 2 * kEnough
                             ? 0
                             : std::min(800e3 * lanes.pace(), lanes.amount_of(all) / kEnough);
    double amount = 0;
    for (const std::uint32_t index : all) {
      amount += static_cast<double>(lanes.item(index).period);
      if (amount < least) continue;
      items.push_back(index);
      amounts.push_back(std::exchange(amount, 0));
    }
  }

  std::vector<std::uint32_t> items;
  std::vector<double> amounts;  ///< Each includes the items that were left out before it.
};

/// A function's stretch counts only if it dwarfs that function's best at other times, in any thread. So
/// whatever a program does again and again is no spike, however unevenly it does it.
class ExcessScan {
 public:
  explicit ExcessScan(const Lanes& lanes)
      : lanes_(lanes), slot_of_(lanes.activity().nr_functions(), kNone), totals_(slot_of_.size()) {
    std::uint32_t nr_slots = 0;
    for (std::uint32_t function = 0; function < totals_.size(); ++function) {
      if (static_cast<double>(lanes.activity().total_of(function)) >= kShortestSpike * lanes.pace())
        slot_of_[function] = nr_slots++;
    }
    climbs_.resize(nr_slots);
  }

  /// Scans the lanes from `first` to before `end`, which are compared with each other.
  void find(std::uint32_t first, std::uint32_t end, std::vector<Departure>& found) {
    best_.assign(climbs_.size(), {});
    for (std::uint32_t lane = first; lane < end; ++lane) scan(lane);
    for (std::uint32_t function = 0; function < slot_of_.size(); ++function) {
      if (slot_of_[function] == kNone) continue;
      const std::span<const Stretch> stretches = best_[slot_of_[function]].outstanding();
      if (are_periodic(stretches, lanes_.duration())) continue;
      for (const Stretch& stretch : stretches) {
        const double amount = stretch.score + threshold(stretch.usual_rate, stretch.lane) * stretch.length();
        found.push_back({stretch, function, amount});
      }
    }
  }

 private:
  /// Half as much again as usual or, for a function that has most of a thread, halfway to all of it.
  double threshold(double usual, std::uint32_t lane) const {
    return usual + (lane == lanes_.all() ? usual / 2
                                         : std::clamp((lanes_.pace() - usual) / 2, usual / 10, usual / 2));
  }

  [[gnu::hot]] void scan(std::uint32_t lane) {
    functions_.clear();
    const Activity& activity = lanes_.activity();
    const Thinned thinned(lanes_, lane);
    lanes_.for_each_row(thinned.items, [&](std::size_t at, const Activity::Row& row) {
      for (const std::uint32_t function : activity.functions_of(row)) {
        if (slot_of_[function] == kNone) continue;
        if (totals_[function] == 0) functions_.push_back(function);
        totals_[function] += thinned.amounts[at];
      }
    });
    const auto usual_rate = [&](std::uint32_t function) { return totals_[function] / lanes_.duration(); };
    const auto keeper = [&](std::uint32_t function) {
      return [&, function](Stretch stretch) {
        BestStretches& best = best_[slot_of_[function]];
        if (!best.would_take(stretch)) return;
        stretch.lane = lane;
        stretch.usual_rate = usual_rate(function);
        best.add(stretch);
      };
    };
    for (const std::uint32_t function : functions_)
      climbs_[slot_of_[function]] = Climb(threshold(usual_rate(function), lane), lanes_.noise());
    lanes_.for_each_row(thinned.items, [&](std::size_t at, const Activity::Row& row) {
      const Activity::Item& item = lanes_.item(thinned.items[at]);
      const std::uint64_t start = item.time, end = activity.end_of(item);
      for (const std::uint32_t function : activity.functions_of(row)) {
        if (const std::uint32_t slot = slot_of_[function]; slot != kNone)
          climbs_[slot].add(start, end, thinned.amounts[at], keeper(function));
      }
    });
    for (const std::uint32_t function : functions_) {
      climbs_[slot_of_[function]].finish(keeper(function));
      totals_[function] = 0;
    }
  }

  const Lanes& lanes_;
  std::vector<std::uint32_t> slot_of_;  // By function. One whose total is too small for any spike has none.
  std::vector<double> totals_;          // By function, in the lane that is being scanned.
  std::vector<std::uint32_t> functions_;
  std::vector<Climb> climbs_;
  std::vector<BestStretches> best_;
};

/// Where a lane has under half of its usual samples. Threads of one name are compared with each other, as
/// those of a pool take turns to be idle.
inline void find_stalls(const Lanes& lanes, std::vector<Departure>& found) {
  std::map<StringId, BestStretches> by_name;
  for (std::uint32_t lane = 0; lane < lanes.size(); ++lane) {
    const std::span<const std::uint32_t> items = lanes.items(lane);
    if (items.size() < 20 || lanes.item(items.front()).time == lanes.item(items.back()).time) continue;
    const double usual = lanes.amount_of(items) /
                         static_cast<double>(lanes.item(items.back()).time - lanes.item(items.front()).time);
    BestStretches& best =
        by_name[lane == lanes.all() ? StringId{kNone} : lanes.activity().threads()[lane].comm];
    const auto keep = [&](const Stretch& stretch) {
      best.add({stretch.score, stretch.start, stretch.end, lane, usual});
    };
    Climb climb(0, kShortestStall);
    for (std::size_t at = 1; at < items.size(); ++at) {
      const Activity::Item &before = lanes.item(items[at - 1]), &item = lanes.item(items[at]);
      climb.add(before.time, item.time,
                static_cast<double>(item.time - before.time) - 2 * static_cast<double>(item.period) / usual,
                keep);
    }
    climb.finish(keep);
  }
  for (const auto& [name, best] : by_name) {
    if (are_periodic(best.outstanding(), lanes.duration())) continue;
    for (const Stretch& stretch : best.outstanding())
      found.push_back({stretch, kNone, (stretch.length() - stretch.score) * stretch.usual_rate / 2});
  }
}

/// A function's rate, where most of its amount in `items` falls.
inline double peak_rate(const Lanes& lanes, std::span<const std::uint32_t> items, double length) {
  const double window =
      lanes.activity().has_spans()
          ? kShortestSpike
          : std::max(kShortestSpike, length * std::min(0.25, 8 / static_cast<double>(items.size())));
  std::vector<std::pair<double, double>> rates;  // From each item on, with the item's amount.
  double total = 0, in_window = 0;
  for (std::size_t first = 0, end = 0; first < items.size(); ++first) {
    const Activity::Item& item = lanes.item(items[first]);
    for (; end < items.size() && static_cast<double>(lanes.item(items[end]).time - item.time) < window; ++end)
      in_window += static_cast<double>(lanes.item(items[end]).period);
    const auto reach = static_cast<double>(lanes.activity().end_of(lanes.item(items[end - 1])) - item.time);
    rates.emplace_back(in_window / std::max(window, reach), item.period);
    in_window -= rates.back().second;
    total += rates.back().second;
  }
  std::sort(rates.begin(), rates.end());
  for (double below = 0; const auto& [rate, amount] : rates) {
    below += amount;
    if (below >= 0.75 * total) return rate;
  }
  return 0;
}

/// The first scan's threshold is low, which blurs a stretch's ends and joins spikes that lie close. This
/// scans the stretch again, with a threshold that suits its own rate.
inline std::vector<Departure> sharpened(const Lanes& lanes, const Departure& rough) {
  if (rough.function == kNone) return {rough};
  const std::vector<std::uint32_t> items = lanes.with_function(lanes.items(rough.stretch), rough.function);
  const double usual = rough.stretch.usual_rate;
  BestStretches best;
  const auto keep = [&](const Stretch& piece) {
    best.add({piece.score, piece.start, piece.end, rough.stretch.lane, usual});
  };
  Climb climb(usual + 0.35 * (peak_rate(lanes, items, rough.stretch.length()) - usual), lanes.noise());
  for (const std::uint32_t index : items) {
    const Activity::Item& item = lanes.item(index);
    climb.add(item.time, lanes.activity().end_of(item), static_cast<double>(item.period), keep);
  }
  climb.finish(keep);

  // Pieces with a short gap between them are one spike that was interrupted.
  std::vector<Stretch> joined;
  for (const Stretch& piece : in_time_order(best.within(8))) {
    if (!joined.empty() && static_cast<double>(piece.start - joined.back().end) <
                               (joined.back().length() + piece.length()) / 2) {
      joined.back().end = piece.end;
    } else {
      joined.push_back(piece);
    }
  }
  std::vector<Departure> pieces;
  double excess = 0;
  for (const Stretch& stretch : joined) {
    const Departure& piece = pieces.emplace_back(
        Departure{stretch, rough.function, lanes.amount_of(lanes.items(stretch), rough.function)});
    excess += piece.amount - piece.expected();
  }
  // A burst of many calls stays whole.
  const bool is_burst = pieces.size() > 4 || excess < 0.6 * (rough.amount - rough.expected());
  return is_burst ? std::vector{rough} : pieces;
}

}  // namespace PERFHIST_NAMESPACE::detail
