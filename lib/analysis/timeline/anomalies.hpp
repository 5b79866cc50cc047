// The segments in which a function takes far more than it usually does, or a thread's samples stop.
#pragma once
#include <cmath>
#include <vector>

#include "analysis/timeline/series.hpp"

namespace PERFHIST_NAMESPACE::timeline {

/// The log-likelihood ratio of a Poisson count: how unlikely `amount` is where `expected` is the mean.
inline double poisson_llr(double amount, double expected) {
  if (expected <= 0) return 0;
  return (amount > 0 ? amount * std::log(amount / expected) : 0) - (amount - expected);
}

struct Anomaly {
  bool is_stall() const { return function == kNone; }
  double expected() const { return segment.usual_rate * segment.length(); }
  double excess() const { return amount - expected(); }
  double strength() const { return poisson_llr(amount, expected()); }

  Segment segment;
  std::uint32_t function = kNone;  ///< `kNone` if it is the series' samples that are missing.
  double amount = 0;
};

/// Scans each function in the series from `first` to before `end`. A segment counts only if it is an outlier
/// among that function's best, in any of those series. So whatever a program does again and again is no
/// spike, however unevenly it does it.
std::vector<Anomaly> find_excesses(const SeriesSet& set, std::uint32_t first, std::uint32_t end);

/// Finds where a series has under half of its usual samples. Threads of one name are compared with each
/// other, as those of a pool take turns to be idle.
std::vector<Anomaly> find_stalls(const SeriesSet& set);

/// The first scan's threshold is low, which blurs a segment's ends and joins spikes that lie close. This
/// scans the segment again, with a threshold that suits its own rate.
std::vector<Anomaly> refine(const SeriesSet& set, const Anomaly& rough);

}  // namespace PERFHIST_NAMESPACE::timeline
