#include "analysis/timeline/anomalies.hpp"

#include <algorithm>
#include <map>

namespace PERFHIST_NAMESPACE::timeline {
namespace {

/// A long series as if it had been sampled less often. That is enough to find a spike, whose ends and figures
/// then come from all items.
struct Downsampled {
  Downsampled(const SeriesSet& set, std::uint32_t series) {
    constexpr std::size_t kTargetSize = 16384;  // Bounds the time of a scan.
    constexpr double kLongestStep = 800e3;      // In nanoseconds. The shortest spike still has some 20 items.
    const SeriesSet::Items all = set.items(series);
    const double least = set.activity().has_spans() || all.size() <= 2 * kTargetSize
                             ? 0
                             : std::min(kLongestStep * set.thread_rate(), set.amount_of(all) / kTargetSize);
    double amount = 0;
    for (const std::uint32_t index : all) {
      amount += static_cast<double>(set.item(index).period);
      if (amount < least) continue;
      items.push_back(index);
      amounts.push_back(std::exchange(amount, 0));
    }
  }

  std::vector<std::uint32_t> items;
  std::vector<double> amounts;  ///< Each includes the items that were left out before it.
};

/// Runs a `MaxSumScan` for every function at once, in one pass over a series.
class ExcessScan {
 public:
  explicit ExcessScan(const SeriesSet& set)
      : set_(set), slot_of_(set.activity().nr_functions(), kNone), totals_(slot_of_.size()) {
    std::uint32_t nr_slots = 0;
    for (std::uint32_t function = 0; function < totals_.size(); ++function) {
      if (static_cast<double>(set.activity().total_of(function)) >= kShortestSpike * set.thread_rate())
        slot_of_[function] = nr_slots++;
    }
    scans_.resize(nr_slots);
    best_.resize(nr_slots);
  }

  [[gnu::hot]] void scan(std::uint32_t series) {
    functions_.clear();
    const Activity& activity = set_.activity();
    const Downsampled samples(set_, series);
    set_.for_each_row(samples.items, [&](std::size_t at, const Activity::Row& row) {
      for (const std::uint32_t function : activity.functions_of(row)) {
        if (slot_of_[function] == kNone) continue;
        if (totals_[function] == 0) functions_.push_back(function);
        totals_[function] += samples.amounts[at];
      }
    });
    const auto usual_rate = [&](std::uint32_t function) { return totals_[function] / set_.duration(); };
    const auto keeper = [&](std::uint32_t function) {
      return [&, function](Segment segment) {
        TopSegments& best = best_[slot_of_[function]];
        if (!best.would_take(segment)) return;
        segment.series = series;
        segment.usual_rate = usual_rate(function);
        best.add(segment);
      };
    };
    for (const std::uint32_t function : functions_)
      scans_[slot_of_[function]] = MaxSumScan(threshold(usual_rate(function), series), set_.noise());
    set_.for_each_row(samples.items, [&](std::size_t at, const Activity::Row& row) {
      const Activity::Item& item = set_.item(samples.items[at]);
      const std::uint64_t start = item.time, end = activity.end_of(item);
      for (const std::uint32_t function : activity.functions_of(row)) {
        if (const std::uint32_t slot = slot_of_[function]; slot != kNone)
          scans_[slot].add(start, end, samples.amounts[at], keeper(function));
      }
    });
    for (const std::uint32_t function : functions_) {
      scans_[slot_of_[function]].finish(keeper(function));
      totals_[function] = 0;
    }
  }

  /// Of all the series that were scanned.
  std::vector<Anomaly> anomalies() const {
    std::vector<Anomaly> found;
    for (std::uint32_t function = 0; function < slot_of_.size(); ++function) {
      if (slot_of_[function] == kNone) continue;
      const std::span<const Segment> segments = best_[slot_of_[function]].outliers();
      if (are_periodic(segments, set_.duration())) continue;
      for (const Segment& segment : segments) {
        const double amount =
            segment.score + threshold(segment.usual_rate, segment.series) * segment.length();
        found.push_back({segment, function, amount});
      }
    }
    return found;
  }

 private:
  /// The CUSUM's reference value: midway between the usual rate and twice that. A function that has most of a
  /// thread cannot double, so for it this is midway to all of the thread.
  double threshold(double usual, std::uint32_t series) const {
    constexpr double kMinSlackDivisor = 10;  // With less slack than the rate over this, noise would add up.
    if (series == set_.combined()) return usual + usual / 2;
    return usual + std::clamp((set_.thread_rate() - usual) / 2, usual / kMinSlackDivisor, usual / 2);
  }

  const SeriesSet& set_;
  std::vector<std::uint32_t> slot_of_;  // By function. One whose total is too small for any spike has none.
  std::vector<double> totals_;          // By function, in the series that is being scanned.
  std::vector<std::uint32_t> functions_;
  std::vector<MaxSumScan> scans_;
  std::vector<TopSegments> best_;
};

/// A function's rate where most of its amount in `items` falls: a weighted quantile of a moving average.
double peak_rate(const SeriesSet& set, SeriesSet::Items items, double length) {
  constexpr double kItemsInWindow = 8;     // On average. Fewer would give a noisy rate.
  constexpr double kMaxWindowPart = 0.25;  // Of the segment, so that the window can tell its parts apart.
  constexpr double kQuantile = 0.75;       // Above the blurred ends, and below the chance peaks.
  const double window =
      set.activity().has_spans()
          ? kShortestSpike
          : std::max(kShortestSpike,
                     length * std::min(kMaxWindowPart, kItemsInWindow / static_cast<double>(items.size())));
  std::vector<std::pair<double, double>> rates;  // From each item on, with the item's amount.
  double total = 0, in_window = 0;
  for (std::size_t first = 0, end = 0; first < items.size(); ++first) {
    const Activity::Item& item = set.item(items[first]);
    for (; end < items.size() && static_cast<double>(set.item(items[end]).time - item.time) < window; ++end)
      in_window += static_cast<double>(set.item(items[end]).period);
    const auto reach = static_cast<double>(set.activity().end_of(set.item(items[end - 1])) - item.time);
    rates.emplace_back(in_window / std::max(window, reach), item.period);
    in_window -= rates.back().second;
    total += rates.back().second;
  }
  std::sort(rates.begin(), rates.end());
  for (double below = 0; const auto& [rate, amount] : rates) {
    below += amount;
    if (below >= kQuantile * total) return rate;
  }
  return 0;
}

/// Pieces with a gap shorter than their mean length are one spike that was interrupted.
std::vector<Segment> join_close(std::span<const Segment> pieces) {
  std::vector<Segment> joined;
  for (const Segment& piece : in_time_order(pieces)) {
    if (!joined.empty() && static_cast<double>(piece.start - joined.back().end) <
                               (joined.back().length() + piece.length()) / 2) {
      joined.back().end = piece.end;
    } else {
      joined.push_back(piece);
    }
  }
  return joined;
}

}  // namespace

std::vector<Anomaly> find_excesses(const SeriesSet& set, std::uint32_t first, std::uint32_t end) {
  ExcessScan scan(set);
  for (std::uint32_t series = first; series < end; ++series) scan.scan(series);
  return scan.anomalies();
}

// The scan sums the time that passes, less a multiple of the time that the samples stand for.
std::vector<Anomaly> find_stalls(const SeriesSet& set) {
  constexpr std::size_t kMinItems = 20;  // Fewer give no usual rate to compare with.
  constexpr double kMinSlowdown = 2;     // Sharing a CPU with another thread causes up to this much.
  std::map<StringId, TopSegments> by_name;
  for (std::uint32_t series = 0; series < set.size(); ++series) {
    const SeriesSet::Items items = set.items(series);
    if (items.size() < kMinItems || set.item(items.front()).time == set.item(items.back()).time) continue;
    const double usual = set.amount_of(items) /
                         static_cast<double>(set.item(items.back()).time - set.item(items.front()).time);
    TopSegments& best =
        by_name[series == set.combined() ? StringId{kNone} : set.activity().threads()[series].comm];
    const auto keep = [&](const Segment& segment) {
      best.add({segment.score, segment.start, segment.end, series, usual});
    };
    MaxSumScan scan(0, kShortestStall);
    for (std::size_t at = 1; at < items.size(); ++at) {
      const Activity::Item &before = set.item(items[at - 1]), &item = set.item(items[at]);
      scan.add(before.time, item.time,
               static_cast<double>(item.time - before.time) -
                   kMinSlowdown * static_cast<double>(item.period) / usual,
               keep);
    }
    scan.finish(keep);
  }
  std::vector<Anomaly> found;
  for (const auto& [name, best] : by_name) {
    if (are_periodic(best.outliers(), set.duration())) continue;
    for (const Segment& segment : best.outliers())
      found.push_back(
          {segment, kNone, (segment.length() - segment.score) * segment.usual_rate / kMinSlowdown});
  }
  return found;
}

std::vector<Anomaly> refine(const SeriesSet& set, const Anomaly& rough) {
  // The threshold's place between the usual and the peak rate. Under half, so that a dip ends no spike.
  constexpr double kThresholdPart = 0.35;
  // A piece that scores this many times less than the best is noise beside it.
  constexpr double kMaxScoreRatio = 8;
  // With more pieces, or less of the excess in them, it is a burst of many calls, which stays whole.
  constexpr std::size_t kMaxPieces = 4;
  constexpr double kMinExcessKept = 0.6;

  if (rough.is_stall()) return {rough};
  const std::vector<std::uint32_t> items = set.with_function(set.items(rough.segment), rough.function);
  const double usual = rough.segment.usual_rate;
  TopSegments best;
  const auto keep = [&](const Segment& piece) {
    best.add({piece.score, piece.start, piece.end, rough.segment.series, usual});
  };
  MaxSumScan scan(usual + kThresholdPart * (peak_rate(set, items, rough.segment.length()) - usual),
                  set.noise());
  for (const std::uint32_t index : items) {
    const Activity::Item& item = set.item(index);
    scan.add(item.time, set.activity().end_of(item), static_cast<double>(item.period), keep);
  }
  scan.finish(keep);

  std::vector<Anomaly> pieces;
  double excess = 0;
  for (const Segment& segment : join_close(best.within(kMaxScoreRatio))) {
    pieces.push_back({segment, rough.function, set.amount_of(set.items(segment), rough.function)});
    excess += pieces.back().excess();
  }
  const bool is_burst = pieces.size() > kMaxPieces || excess < kMinExcessKept * rough.excess();
  return is_burst ? std::vector{rough} : pieces;
}

}  // namespace PERFHIST_NAMESPACE::timeline
